// What the macros of status_macros.h expand to.
#pragma once

#include <utility>

#include "absl/status/statusor.h"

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
