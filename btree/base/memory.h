// Reading, writing, copying and prefetching bytes at any alignment.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "pager/base/page.h"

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

inline void AddTo(char* sum, uint64_t amount) { Store(sum, Load<uint64_t>(sum) + amount); }

using pager::BytesOf;

// Whether the first `size` < 8 bytes are the same. All 8 are read.
inline bool WordsStartAlike(const char* a, const char* b, size_t size) {
  return ((Load<uint64_t>(a) ^ Load<uint64_t>(b)) & ~(UINT64_MAX << 8 * size)) == 0;
}

// The first 4 bytes, padded with zeros, as a number that sorts as they do.
inline uint32_t LeadingBytes(std::string_view bytes) {
  if (bytes.size() >= sizeof(uint32_t)) return std::byteswap(Load<uint32_t>(bytes.data()));
  uint32_t number = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    number |= uint32_t{static_cast<uint8_t>(bytes[i])} << (24 - 8 * i);
  }
  return number;
}

inline size_t SharedPrefixSize(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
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
    if (size <= 32) return CopyEnds<16>(to, from);
    std::memmove(to, from.data(), size);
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

}  // namespace ortet::btree
