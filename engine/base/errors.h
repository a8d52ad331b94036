// Inside the library, every failure is thrown as an Error. Guard makes a status of it, once, at the
// public entry point.
#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "pager/base/error.h"

namespace ortet::internal {

using pager::CaughtError;
using pager::Error;

// For an error raised before anything has changed, so that the transaction stays usable.
[[noreturn, gnu::cold]] inline void Refuse(
    std::string message, absl::StatusCode code = absl::StatusCode::kInvalidArgument) {
  throw Error::Refusal(code, std::move(message));
}

// Calls `action`, and returns its result or its error.
template <typename Action, typename T = std::invoke_result_t<Action>>
std::conditional_t<std::is_void_v<T>, absl::Status, absl::StatusOr<T>> Guard(Action action) {
  try {
    if constexpr (std::is_void_v<T>) {
      action();
      return absl::OkStatus();
    } else {
      return action();
    }
  } catch (...) {
    return CaughtError().status();
  }
}

}  // namespace ortet::internal
