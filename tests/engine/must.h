#pragma once

#include <source_location>
#include <stdexcept>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace ortet::test {

// What Must throws. GoogleTest reports it as a failure; a test that injects faults catches it.
class StatusError : public std::runtime_error {
 public:
  StatusError(const absl::Status& status, std::source_location where)
      : std::runtime_error(std::string(where.file_name())
                               .append(":")
                               .append(std::to_string(where.line()))
                               .append(": ")
                               .append(status.ToString())),
        code_(status.code()) {}

  absl::StatusCode code() const { return code_; }

 private:
  absl::StatusCode code_;
};

inline void Must(const absl::Status& status,
                 std::source_location where = std::source_location::current()) {
  if (!status.ok()) throw StatusError(status, where);
}

template <typename T>
T Must(absl::StatusOr<T> result, std::source_location where = std::source_location::current()) {
  Must(result.status(), where);
  return *std::move(result);
}

}  // namespace ortet::test
