#include "ortet/utf8.h"

#include <utf8proc.h>

#include <cstdint>
#include <cstring>

namespace ortet {

bool IsUtf8(std::string_view bytes) {
  const auto* next = reinterpret_cast<const uint8_t*>(bytes.data());
  const uint8_t* const end = next + bytes.size();
  while (next != end) {
    // Most text is ASCII, which passes a word at a time.
    for (uint64_t word; end - next >= 8; next += 8) {
      std::memcpy(&word, next, 8);
      if (word & 0x8080808080808080) break;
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
