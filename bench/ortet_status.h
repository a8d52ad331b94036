// Turns Ortet's errors into failures of the sample.
#pragma once

#include <utility>

#include "absl/status/statusor.h"
#include "bench/check.h"

namespace ortet::bench {

inline void Check(const absl::Status& status) {
  if (!status.ok()) [[unlikely]]
    Fail(status.ToString());
}

template <typename T>
T Must(absl::StatusOr<T>&& result) {
  Check(result.status());
  return *std::move(result);
}

}  // namespace ortet::bench
