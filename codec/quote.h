// Users' text in messages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "ortet/column.h"

namespace ortet::internal {

// In quotes, with control characters and invalid bytes escaped, and cut after `most` bytes.
inline std::string Quote(std::string_view text, size_t most = 255) {
  const std::string shown(text.substr(0, most));
  // Abseil's UTF-8 escape would let the C1 control characters through.
  const bool has_c1 = std::ranges::adjacent_find(shown, [](uint8_t first, uint8_t second) {
                        return first == 0xC2 && second < 0xA0;
                      }) != shown.end();
  const auto escape = has_c1 || !IsUtf8(shown) ? absl::CHexEscape : absl::Utf8SafeCHexEscape;
  return escape(shown).insert(0, 1, '"').append(text.size() > most ? "...\"" : "\"");
}

// InvalidArgument: the start of `text`, and then `what`.
inline absl::Status BadText(std::string_view text, std::string_view what) {
  constexpr size_t kShown = 60;
  return absl::InvalidArgumentError(Quote(text, kShown).append(" ").append(what));
}

}  // namespace ortet::internal
