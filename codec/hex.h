#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"

namespace ortet::internal {

inline std::string ToHex(std::string_view bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

// Unset unless the text is pairs of hexadecimal digits, which Abseil does not check.
inline std::optional<std::string> FromHex(std::string_view text) {
  if (text.size() % 2 != 0 || !std::ranges::all_of(text, absl::ascii_isxdigit)) return std::nullopt;
  return absl::HexStringToBytes({text.data(), text.size()});
}

}  // namespace ortet::internal
