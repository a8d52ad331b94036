// Numbers as they are stored in nodes.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "pager/error.h"
#include "pager/page.h"

namespace ortet::btree {

template <typename T>
T Load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
void Store(char* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

using pager::BytesOf;

// Whether the first `size` < 8 bytes are the same. All 8 are read.
inline bool WordsStartAlike(const char* a, const char* b, size_t size) {
  return ((Load<uint64_t>(a) ^ Load<uint64_t>(b)) & ~(UINT64_MAX << 8 * size)) == 0;
}

inline constexpr size_t kCacheLine = 64;

template <size_t kLines>
[[gnu::always_inline]] inline void Prefetch(const void* start) {
  for (size_t i = 0; i < kLines; ++i) {
    __builtin_prefetch(static_cast<const char*>(start) + i * kCacheLine);
  }
}

// Copies in whole blocks, which for short runs is several times faster than memcpy. Both sides
// need kCopySlack spare bytes.
inline constexpr size_t kCopySlack = 32;
inline void CopyBlocks(char* to, const char* from, size_t size) {
  constexpr size_t kBlock = 16;
  size_t done = 0;
  do {
    std::memcpy(to + done, from + done, kBlock);
    done += kBlock;
  } while (done < size);
}

template <size_t kSize>
void CopyEnds(char* to, std::string_view from) {
  const size_t tail = from.size() - kSize;
  const auto first = Load<std::array<char, kSize>>(from.data());
  const auto last = Load<std::array<char, kSize>>(from.data() + tail);
  Store(to, first);
  Store(to + tail, last);
}

// memmove, without the call for the short runs that most keys and cells are.
[[gnu::always_inline]] inline void Copy(char* to, std::string_view from) {
  const size_t size = from.size();
  if (size > 16) {
    size <= 32 ? CopyEnds<16>(to, from) : void(std::memmove(to, from.data(), size));
  } else if (size >= 8) {
    CopyEnds<8>(to, from);
  } else if (size >= 4) {
    CopyEnds<4>(to, from);
  } else if (size != 0) {
    const std::array bytes = {from[0], from[size / 2], from[size - 1]};
    to[0] = bytes[0];
    to[size / 2] = bytes[1];
    to[size - 1] = bytes[2];
  }
}

// A varint has seven bits a byte, lowest first; the top bit says that more follow.
inline constexpr size_t kMaxVarintSize = 10;

inline size_t VarintSize(uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

inline char* PutVarint(char* to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
  *to++ = static_cast<char>(value);
  return to;
}

[[noreturn]] inline void ThrowMalformed(std::string_view what) {
  throw pager::Error(absl::StatusCode::kDataLoss, "the file is damaged: " + std::string(what));
}

// These consume the front of `input`, and throw DataLoss if it runs out.
inline uint64_t TakeVarint(std::string_view& input) {
  if (!input.empty() && static_cast<uint8_t>(input[0]) < 0x80) [[likely]] {
    const uint64_t value = static_cast<uint8_t>(input[0]);
    input.remove_prefix(1);
    return value;
  }
  uint64_t value = 0;
  for (size_t i = 0; i < input.size() && i < kMaxVarintSize; ++i) {
    const auto byte = static_cast<uint8_t>(input[i]);
    value |= uint64_t{byte & 0x7fU} << (7 * i);
    if (byte < 0x80) {
      input.remove_prefix(i + 1);
      return value;
    }
  }
  ThrowMalformed("a number is cut short");
}

inline std::string_view TakeBytes(std::string_view& input, uint64_t size) {
  if (size > input.size()) ThrowMalformed("a field is cut short");
  const std::string_view bytes(input.data(), size);
  input.remove_prefix(size);
  return bytes;
}

inline std::string_view TakeSized(std::string_view& input) {
  const uint64_t size = TakeVarint(input);
  return TakeBytes(input, size);
}

template <typename T>
T Take(std::string_view& input) {
  return Load<T>(TakeBytes(input, sizeof(T)).data());
}

inline void AppendVarint(std::string& output, uint64_t value) {
  char buffer[kMaxVarintSize];
  output.append(buffer, PutVarint(buffer, value) - buffer);
}

inline void AppendSized(std::string& output, std::string_view bytes) {
  AppendVarint(output, bytes.size());
  output.append(bytes);
}

}  // namespace ortet::btree
