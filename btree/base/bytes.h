// Numbers as they are stored in nodes.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "btree/base/memory.h"
#include "pager/base/error.h"

namespace ortet::btree {

// A varint has seven bits a byte, lowest first; the top bit says that more follow.
inline constexpr size_t kMaxVarintSize = 10;

inline size_t VarintSize(uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

inline char* PutVarint(char* to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
  *to++ = static_cast<char>(value);
  return to;
}

inline char* PutSized(char* to, std::string_view bytes) {
  to = PutVarint(to, bytes.size());
  Copy(to, bytes);
  return to + bytes.size();
}

[[noreturn]] inline void ThrowMalformed(std::string_view cause) {
  throw pager::Error::Damage(std::nullopt, cause);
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
  return TakeBytes(input, TakeVarint(input));
}

template <typename T>
T Take(std::string_view& input) {
  return Load<T>(TakeBytes(input, sizeof(T)).data());
}

inline void AppendVarint(std::string& output, uint64_t value) {
  char buffer[kMaxVarintSize];
  output.append(buffer, PutVarint(buffer, value));
}

inline void AppendSized(std::string& output, std::string_view bytes) {
  AppendVarint(output, bytes.size());
  output.append(bytes);
}

}  // namespace ortet::btree
