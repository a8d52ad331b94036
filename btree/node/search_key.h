#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "btree/node/node.h"

namespace ortet::btree {

// A caller's key, in the forms that a search reads without a branch or a read past its end.
class SearchKey {
 public:
  SearchKey() = default;
  [[gnu::always_inline]] explicit SearchKey(std::string_view key) { Set(key); }
  SearchKey(const SearchKey&) = delete;
  SearchKey& operator=(const SearchKey&) = delete;

  [[gnu::always_inline]] void Set(std::string_view key) {
    size_ = key.size();
    if (size_ >= sizeof(uint64_t)) {
      data_ = key.data();
      last_word_ = size_ - sizeof(uint64_t);
      CopyLeadingBytes();
      return;
    }
    uint64_t word = 0;
    if (size_ >= 4) {
      const size_t tail = size_ - 4;
      word = Load<uint32_t>(key.data()) | uint64_t{Load<uint32_t>(key.data() + tail)} << (8 * tail);
    } else {
      for (size_t i = 0; i < size_; ++i) word |= uint64_t{static_cast<uint8_t>(key[i])} << (8 * i);
    }
    Store(padded_.data(), word);
    data_ = padded_.data();
    last_word_ = 0;
  }

  size_t size() const { return size_; }
  std::string_view view() const { return {data_, size_}; }

  // The first kMaxShortKey bytes, with kCopySlack readable bytes after them.
  const char* padded() const { return padded_.data(); }

  // The 4 bytes from `position` <= size(), as a slot holds them. They are read from the caller's
  // bytes, since a load from the fresh copy could have to wait for its stores.
  uint32_t HeadAt(size_t position) const {
    const size_t start = std::min(position, last_word_);
    const size_t half_shift = 4 * (position - start);  // The whole shift may be 64.
    return std::byteswap<uint32_t>(Load<uint64_t>(data_ + start) >> half_shift >> half_shift);
  }

 private:
  // Given a bound on the size, the compiler would make memmove a string instruction, which is slow.
  [[gnu::always_inline]] void CopyLeadingBytes() {
    constexpr size_t kBlock = 32;
    if (size_ <= kBlock) return Copy(padded_.data(), view());
    const size_t last = std::min(size_, kMaxShortKey) - kBlock;
    for (size_t at = 0; at < last + kBlock; at += kBlock) {
      const size_t start = std::min(at, last);
      std::memcpy(padded_.data() + start, data_ + start, kBlock);
    }
  }

  const char* data_;
  size_t size_;
  size_t last_word_;
  std::array<char, kMaxShortKey + kCopySlack> padded_;
};

}  // namespace ortet::btree
