// Turns the exceptions of the layers below into statuses.
#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "pager/error.h"

namespace ortet::internal {

// An error raised before anything has changed, so the transaction stays usable.
class Refusal : public pager::Error {
 public:
  using Error::Error;
};

[[noreturn, gnu::cold]] inline void Refuse(
    std::string message, absl::StatusCode code = absl::StatusCode::kInvalidArgument) {
  throw Refusal(code, std::move(message));
}

[[noreturn, gnu::cold, gnu::noinline]] inline void Throw(const absl::Status& status) {
  throw pager::Error(status.code(), std::string(status.message()));
}

// For code that stands on the public API: its errors become exceptions again.
inline void Must(const absl::Status& status) {
  if (!status.ok()) Throw(status);
}

template <typename T>
T Must(absl::StatusOr<T>&& result) {
  Must(result.status());
  return *std::move(result);
}

using pager::CaughtStatus;

template <typename T>
using Result = std::conditional_t<std::is_void_v<T>, absl::Status, absl::StatusOr<T>>;

// `caught` is called in the catch block, and returns the status.
template <typename Action, typename Caught>
Result<std::invoke_result_t<Action>> Guard(Action action, Caught caught) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Action>>) {
      action();
      return absl::OkStatus();
    } else {
      return action();
    }
  } catch (...) {
    return caught();
  }
}

template <typename Action>
auto Guard(Action action) {
  return Guard(std::move(action), [] { return CaughtStatus(); });
}

}  // namespace ortet::internal
