#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "codec/quote.h"

namespace ortet::internal {

// InvalidArgument: the start of `text`, and then `what`.
inline absl::Status BadText(std::string_view text, std::string_view what) {
  constexpr size_t kShown = 60;
  return absl::InvalidArgumentError(Quote(text, kShown).append(" ").append(what));
}

}  // namespace ortet::internal
