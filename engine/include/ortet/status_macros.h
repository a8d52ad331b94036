// Early returns, for functions that return absl::Status or absl::StatusOr.
//
//   ORTET_ASSIGN_OR_RETURN(auto users, txn.OpenTable("users"));
//   ORTET_RETURN_IF_ERROR(users.Put("ada", "Lovelace"));
#pragma once

#include <utility>

#include "absl/status/statusor.h"

// Takes a Status, or a StatusOr whose value is not wanted.
#define ORTET_RETURN_IF_ERROR(...)                                                                \
  do {                                                                                            \
    if (absl::Status ortet_status = ::ortet::internal::StatusOf(__VA_ARGS__); !ortet_status.ok()) \
      return ortet_status;                                                                        \
  } while (false)

// Expands to several statements, so that `target` may be a declaration.
#define ORTET_ASSIGN_OR_RETURN(target, ...) \
  ORTET_INTERNAL_ASSIGN(ORTET_INTERNAL_NAME(__COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ORTET_INTERNAL_ASSIGN(result, target, ...)     \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define ORTET_INTERNAL_NAME(number) ORTET_INTERNAL_JOIN(ortet_result_, number)
#define ORTET_INTERNAL_JOIN(left, right) left##right

namespace ortet::internal {

inline absl::Status StatusOf(absl::Status status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

}  // namespace ortet::internal
