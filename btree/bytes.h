// Numbers as they are stored in nodes.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "pager/error.h"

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

template <typename T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Copies in whole blocks, which for short runs is several times faster than memcpy. Both sides
// need kCopySlack spare bytes.
inline constexpr size_t kCopySlack = 16;
inline void CopyBlocks(char* to, const char* from, size_t size) {
  size_t done = 0;
  do {
    std::memcpy(to + done, from + done, kCopySlack);
    done += kCopySlack;
  } while (done < size);
}

// A varint has seven bits a byte, lowest first; the top bit says that more follow.
inline constexpr size_t kMaxVarintSize = 10;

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
