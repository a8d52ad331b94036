// A command that cannot go on throws Failure; main prints it and exits with its status.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace ortet::tools {

enum class ExitStatus {
  kDone = 0,
  kNotFound = 1,  // A key or a name.
  kBadInput = 2,  // Or bad usage.
  kDamaged = 3,   // Or not an Ortet file.
  kSystem = 4,    // A missing file, an I/O error, or busy past the timeout.
};

class Failure : public std::exception {
 public:
  Failure(ExitStatus status, std::string message) : status_(status), message_(std::move(message)) {}

  ExitStatus status() const { return status_; }
  const std::string& message() const { return message_; }
  const char* what() const noexcept override { return message_.c_str(); }

  // The same failure, as "<place>: <message>".
  Failure At(std::string_view place) const;

 private:
  ExitStatus status_;
  std::string message_;
};

Failure BadInput(std::string message);

// "<action>: <what errno says>".
Failure SystemFailure(std::string_view action);

// NotFound counts as a missing file: commands look up keys and names themselves.
Failure FailureOf(const absl::Status& status);

// For a catch block: whatever was caught, as a Failure.
Failure CaughtFailure();

inline void Must(const absl::Status& status) {
  if (!status.ok()) throw FailureOf(status);
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

}  // namespace ortet::tools
