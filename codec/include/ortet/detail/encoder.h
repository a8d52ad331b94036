// Writes the elements of a tuple. docs/keys.md has the format.
// Each Write function fills exactly the bytes that its Size function counts, and returns their end.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "ortet/column.h"

namespace ortet::internal {

static_assert(std::endian::native == std::endian::little);

// An element's first byte.
enum TypeCode : uint8_t {
  kNullCode = 0x00,
  kBytesCode = 0x01,
  kStringCode = 0x02,
  kTupleCode = 0x05,
  kNegativeBigIntCode = 0x0B,
  kZeroCode = 0x14,
  kPositiveBigIntCode = 0x1D,
  kFloatCode = 0x20,
  kDoubleCode = 0x21,
  kFalseCode = 0x26,
  kTrueCode = 0x27,
  kUuidCode = 0x30,
  kDescendingCode = 0x40,
  kDecimalCode = 0x41,
  kSmallIntCode = 0x80,  // Only in a value's column: plus an integer below 128.
};

// Follows a zero byte that does not end a string or a nested tuple.
inline constexpr uint8_t kEscape = 0xFF;

// Where an element stands, which decides its form.
struct Place {
  Layout layout = Layout::kKey;
  bool nested = false;

  // A value's own columns have shorter forms, which do not sort.
  constexpr bool compact() const { return layout == Layout::kValue && !nested; }
  constexpr Place inside() const { return {layout, true}; }
};

// Holds any of C++'s signed and unsigned integers. Zero is not negative.
struct Int {
  bool negative = false;
  uint64_t magnitude = 0;

  template <typename T>
  static constexpr Int Of(T value) {
    if constexpr (std::is_signed_v<T>) {
      if (value < 0) return {true, 0 - static_cast<uint64_t>(value)};
    }
    return {false, static_cast<uint64_t>(value)};
  }

  constexpr bool small() const { return !negative && magnitude < 128; }
};

inline char* WriteBytes(char* out, std::string_view bytes) {
  return std::copy(bytes.begin(), bytes.end(), out);
}

inline void Complement(std::span<char> bytes) {
  for (char& byte : bytes) byte = static_cast<char>(~byte);
}

// Writes the low `size` bytes, 0 to 8, with overlapping stores: a loop's exit would mispredict.
inline char* WriteBigEndian(char* out, uint64_t bits, size_t size) {
  if (size >= 4) {
    const uint32_t high = __builtin_bswap32(static_cast<uint32_t>(bits >> (8 * size - 32)));
    const uint32_t low = __builtin_bswap32(static_cast<uint32_t>(bits));
    std::memcpy(out, &high, 4);
    std::memcpy(out + size - 4, &low, 4);
  } else if (size > 0) {
    out[0] = static_cast<char>(bits >> (8 * size - 8));
    out[size / 2] = static_cast<char>(bits >> (8 * (size - 1 - size / 2)));
    out[size - 1] = static_cast<char>(bits);
  }
  return out + size;
}

inline size_t NullSize(Place place) { return place.nested ? 2 : 1; }

inline char* WriteNull(char* out, Place place) {
  *out++ = kNullCode;
  if (place.nested) *out++ = static_cast<char>(kEscape);
  return out;
}

inline size_t IntSize(Int value, Place place) {
  if (place.compact() && value.small()) return 1;
  return 1 + (71 - static_cast<size_t>(std::countl_zero(value.magnitude))) / 8;
}

inline char* WriteInt(char* out, Int value, Place place) {
  if (place.compact() && value.small()) {
    *out = static_cast<char>(kSmallIntCode + value.magnitude);
    return out + 1;
  }
  const size_t size = IntSize(value, {}) - 1;
  *out = static_cast<char>(value.negative ? kZeroCode - size : kZeroCode + size);
  return WriteBigEndian(out + 1, value.negative ? ~value.magnitude : value.magnitude, size);
}

template <typename Float>
struct FloatFormat {
  using Bits = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;
  static constexpr TypeCode kCode = sizeof(Float) == 4 ? kFloatCode : kDoubleCode;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Float) - 1);

  // Maps every NaN to one, and in a key -0.0 to 0.0. It tests bits, so -ffast-math cannot undo it.
  static Bits Canonical(Bits bits, Layout layout) {
    using Limits = std::numeric_limits<Float>;
    if ((bits & ~kSign) > std::bit_cast<Bits>(Limits::infinity())) {
      return std::bit_cast<Bits>(Limits::quiet_NaN());
    }
    return layout == Layout::kKey && bits == kSign ? 0 : bits;
  }
};

template <typename Float>
char* WriteFloat(char* out, Float value, Place place) {
  using Format = FloatFormat<Float>;
  const auto bits = Format::Canonical(std::bit_cast<typename Format::Bits>(value), place.layout);
  *out = Format::kCode;
  return WriteBigEndian(out + 1, bits & Format::kSign ? ~bits : bits | Format::kSign, sizeof bits);
}

inline size_t StringSize(std::string_view text, Place place) {
  if (place.compact()) return (std::bit_width(text.size() + 1) + size_t{6}) / 7 + text.size();
  size_t size = text.size() + 2;
  for (size_t at = 0; (at = text.find('\0', at)) != text.npos; ++at) ++size;
  return size;
}

// Copies text of 4 to 16 bytes as four overlapping words, and returns whether none of it is zero.
// Calling the library, to search and then to copy, would cost as much as the rest of a key.
inline bool CopyShortText(char* out, std::string_view text) {
  const size_t last = text.size() - 4;
  const size_t inner = text.size() / 8 * 4;
  uint32_t zeros = 0;
  for (const size_t at : {size_t{0}, inner, last - inner, last}) {
    uint32_t word;
    std::memcpy(&word, text.data() + at, 4);
    std::memcpy(out + at, &word, 4);
    zeros |= (word - 0x01010101) & ~word & 0x80808080;
  }
  return zeros == 0;
}

inline char* WriteString(char* out, TypeCode code, std::string_view text, Place place) {
  if (place.compact()) {
    size_t length = text.size() + 1;  // Zero would mean null.
    for (; length >= 0x80; length >>= 7) *out++ = static_cast<char>(length | 0x80);
    *out++ = static_cast<char>(length);
    return WriteBytes(out, text);
  }
  *out++ = static_cast<char>(code);
  if (text.size() >= 4 && text.size() <= 16 && CopyShortText(out, text)) {
    out[text.size()] = 0;
    return out + text.size() + 1;
  }
  for (size_t zero; (zero = text.find('\0')) != text.npos; text.remove_prefix(zero + 1)) {
    out = WriteBytes(out, text.substr(0, zero + 1));
    *out++ = static_cast<char>(kEscape);
  }
  out = WriteBytes(out, text);
  *out = 0;
  return out + 1;
}

// In a value, a second zero keeps the end apart from a following column that starts with kEscape.
inline size_t TupleEndSize(Place place) { return place.compact() ? 2 : 1; }

inline char* WriteTupleEnd(char* out, Place place) {
  return std::fill_n(out, TupleEndSize(place), '\0');
}

// Whether the type's elements end in a zero byte, and so need another before they are complemented.
constexpr bool IsTerminated(ColumnType type) {
  return type == ColumnType::kString || type == ColumnType::kBytes || type == ColumnType::kTuple;
}

// Makes a descending column of the element in [column + 1, end), which may be null.
inline char* FinishDescending(char* column, char* end, bool terminated_type) {
  if (terminated_type && column[1] != kNullCode) *end++ = 0;
  *column = kDescendingCode;
  Complement({column + 1, end});
  return end;
}

// The same for the column that starts at `start` and ends the key.
inline void FinishDescending(std::string& key, size_t start) {
  const char code = key[start + 1];
  if (code == kBytesCode || code == kStringCode || code == kTupleCode) key.push_back(0);
  FinishDescending(&key[start], key.data() + key.size(), false);
}

}  // namespace ortet::internal
