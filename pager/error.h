// Below the public API, failures travel as this exception, so the hot paths carry no status. The
// engine turns it back into a status at each entry point.
#pragma once

#include <exception>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "pager/page.h"

namespace ortet::pager {

class Error : public std::exception {
 public:
  Error(absl::StatusCode code, std::string message) : code_(code), message_(std::move(message)) {}

  absl::StatusCode code() const { return code_; }
  const char* what() const noexcept override { return message_.c_str(); }

  // A fresh status each time: one shared between threads trips ThreadSanitizer.
  absl::Status status() const { return {code_, message_}; }

 private:
  absl::StatusCode code_;
  std::string message_;
};

inline Error WriteTimeout() {
  return {absl::StatusCode::kDeadlineExceeded, "timed out waiting for the writer's turn"};
}

[[noreturn, gnu::cold]] inline void ThrowClosed() {
  throw Error(absl::StatusCode::kFailedPrecondition, "the database has been closed");
}

// For a catch block. An exception that is not ours goes on its way.
[[gnu::cold]] absl::Status CaughtStatus();

// "page 12 is damaged: <what>", which the second throws as DataLoss.
std::string DamageMessage(PageNumber page, std::string_view what);
[[noreturn]] void ThrowDamage(PageNumber page, std::string_view what);

// Throws what errno says: "cannot <action> <path>: <reason>".
[[noreturn]] void ThrowErrno(std::string_view action, const std::filesystem::path& path);

}  // namespace ortet::pager
