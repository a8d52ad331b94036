// The one exception in which failures travel below the public API, so that hot paths carry no
// status.
#pragma once

#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "pager/base/page.h"

namespace ortet::pager {

class Error : public std::exception {
 public:
  Error(absl::StatusCode code, std::string message) : code_(code), message_(std::move(message)) {}

  // Raised before anything has changed, so a transaction stays usable.
  static Error Refusal(absl::StatusCode code, std::string message);

  // DataLoss. Code that does not know the page leaves it to a caller, through BlamePage.
  static Error Damage(std::optional<PageNumber> page, std::string_view cause);

  // These fill in a field that is still unknown, and the message with it.
  void BlamePage(PageNumber page);
  void BlameObject(std::string quoted_name);

  absl::StatusCode code() const { return code_; }
  bool is_damage() const { return code_ == absl::StatusCode::kDataLoss; }
  bool is_refusal() const { return is_refusal_; }
  std::optional<PageNumber> page() const { return page_; }
  const std::string& object() const { return object_; }
  const char* what() const noexcept override { return message_.c_str(); }

  // A fresh status each time: one shared between threads trips ThreadSanitizer.
  absl::Status status() const { return {code_, message_}; }

 private:
  absl::StatusCode code_;
  bool is_refusal_ = false;
  std::optional<PageNumber> page_;
  std::string object_;
  std::string cause_;  // Of damage.
  std::string message_;
};

inline Error WriteTimeout() {
  return {absl::StatusCode::kDeadlineExceeded, "timed out waiting for the writer's turn"};
}

[[noreturn, gnu::cold]] inline void ThrowClosed() {
  throw Error(absl::StatusCode::kFailedPrecondition, "the database has been closed");
}

// For a catch block. An exception that is not ours goes on its way.
[[gnu::cold]] Error CaughtError();

[[noreturn]] void ThrowDamage(PageNumber page, std::string_view cause);

// Throws what errno says: "cannot <action> <path>: <reason>".
[[noreturn]] void ThrowErrno(std::string_view action, const std::filesystem::path& path);

}  // namespace ortet::pager
