#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "ortet/column.h"

namespace ortet::internal {

// For messages: in quotes, with control characters and invalid bytes escaped, and cut after `most`.
inline std::string Quote(std::string_view text, size_t most = 255) {
  const std::string shown(text.substr(0, most));
  // Abseil's UTF-8 escape would let the C1 control characters through.
  const bool has_c1 = std::ranges::adjacent_find(shown, [](uint8_t first, uint8_t second) {
                        return first == 0xC2 && second < 0xA0;
                      }) != shown.end();
  const auto escape = has_c1 || !IsUtf8(shown) ? absl::CHexEscape : absl::Utf8SafeCHexEscape;
  return escape(shown).insert(0, 1, '"').append(text.size() > most ? "...\"" : "\"");
}

}  // namespace ortet::internal
