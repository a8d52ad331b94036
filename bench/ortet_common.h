// Where Ortet's rows are kept, and how its errors become failures of the sample.
#pragma once

#include <filesystem>
#include <utility>

#include "absl/status/statusor.h"
#include "bench/check.h"

namespace ortet::bench {

inline constexpr char kTableName[] = "rows";

inline std::filesystem::path OrtetFile(const std::filesystem::path& directory) {
  return directory / "data.ortet";
}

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
