#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"

namespace ortet::internal {

// InvalidArgument: `text`, shortened and escaped, and then `what`.
inline absl::Status BadText(std::string_view text, std::string_view what) {
  constexpr size_t kShown = 60;
  return absl::InvalidArgumentError(
      absl::StrFormat(R"("%s%s" %s)", absl::CHexEscape(std::string(text.substr(0, kShown))),
                      text.size() > kShown ? "..." : "", std::string(what)));
}

}  // namespace ortet::internal
