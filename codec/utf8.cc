#include <utf8proc.h>

#include <cstdint>
#include <cstring>

#include "ortet/column.h"

namespace ortet {
namespace {

constexpr uint64_t kHighBits = 0x8080808080808080;

// Whether continuation bytes stand just where the lead bytes need them, in 8 bytes that start at a
// character. This rejects nearly all binary data without the mispredicted branches of decoding.
bool LeadsAndContinuationsAgree(uint64_t word) {
  const uint64_t leads = word & word << 1 & kHighBits;
  const uint64_t long_leads = leads & word << 2;
  const uint64_t continuations = word & ~leads & kHighBits;
  return continuations == (leads << 8 | long_leads << 16 | (long_leads & word << 3) << 24);
}

}  // namespace

bool IsUtf8(std::string_view bytes) {
  const auto* next = reinterpret_cast<const uint8_t*>(bytes.data());
  const uint8_t* const end = next + bytes.size();
  while (next != end) {
    // Most text is ASCII, which passes a word at a time.
    for (uint64_t word; end - next >= 8; next += 8) {
      std::memcpy(&word, next, 8);
      if ((word & kHighBits) == 0) continue;
      if (!LeadsAndContinuationsAgree(word)) return false;
      break;
    }
    while (next != end && *next < 0x80) ++next;
    while (next != end && *next >= 0x80) {
      utf8proc_int32_t character;
      const utf8proc_ssize_t size = utf8proc_iterate(next, end - next, &character);
      if (size < 0) return false;
      next += size;
    }
  }
  return true;
}

}  // namespace ortet
