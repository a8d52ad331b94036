#include <algorithm>
#include <array>
#include <string>

#include "codec/hex.h"
#include "codec/quote.h"
#include "ortet/column.h"

namespace ortet {
namespace {

constexpr size_t kTextSize = 36;
constexpr std::array<size_t, 4> kHyphens = {8, 13, 18, 23};

}  // namespace

absl::StatusOr<Uuid> Uuid::Parse(std::string_view text) {
  Uuid uuid;
  if (text.size() == kTextSize &&
      std::ranges::all_of(kHyphens, [&](size_t at) { return text[at] == '-'; })) {
    std::string hex(text);
    std::erase(hex, '-');
    if (const auto bytes = internal::FromHex(hex); bytes && bytes->size() == uuid.bytes.size()) {
      std::ranges::copy(*bytes, uuid.bytes.begin());
      return uuid;
    }
  }
  return internal::BadText(text, "is not a UUID such as 123e4567-e89b-12d3-a456-426614174000");
}

std::string Uuid::ToString() const {
  std::string text = internal::ToHex({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  for (const size_t at : kHyphens) text.insert(at, 1, '-');
  return text;
}

}  // namespace ortet
