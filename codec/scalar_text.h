#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ortet/column.h"
#include "ortet/detail/encoder.h"

namespace ortet::internal {

// Parses a scalar's text, as tuple_text.h describes it, and appends the element to `out`.
absl::Status AppendScalar(std::string& out, ColumnType type, std::string_view text, Place place);

}  // namespace ortet::internal
