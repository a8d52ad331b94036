#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "btree/bytes.h"

namespace ortet::btree {

// A caller's key, read a word at a time without a branch and without reading past its end.
class SearchKey {
 public:
  SearchKey() = default;
  explicit SearchKey(std::string_view key) { Set(key); }
  SearchKey(const SearchKey&) = delete;
  SearchKey& operator=(const SearchKey&) = delete;

  void Set(std::string_view key) {
    size_ = key.size();
    if (size_ >= sizeof padded_) {
      data_ = key.data();
      last_word_ = size_ - sizeof padded_;
      return;
    }
    uint64_t word = 0;
    if (size_ >= 4) {
      const size_t tail = size_ - 4;
      word = Load<uint32_t>(key.data()) | uint64_t{Load<uint32_t>(key.data() + tail)} << (8 * tail);
    } else {
      for (size_t i = 0; i < size_; ++i) word |= uint64_t{static_cast<uint8_t>(key[i])} << (8 * i);
    }
    padded_ = word;
    data_ = reinterpret_cast<const char*>(&padded_);
    last_word_ = 0;
  }

  size_t size() const { return size_; }
  std::string_view view() const { return {data_, size_}; }

  // The 4 bytes from `position` <= size(), as a slot holds them.
  uint32_t HeadAt(size_t position) const { return WordAt(position) >> 32; }

  // Orders `size` bytes of the key, from `position`, against bytes in a node.
  int CompareBytes(size_t position, const char* stored, size_t size) const {
    for (size_t done = 0; done < size; done += 8) {
      const size_t excess_bits = 8 * (8 - std::min<size_t>(size - done, 8));
      const uint64_t ours = WordAt(position + done) >> excess_bits;
      const uint64_t theirs = __builtin_bswap64(Load<uint64_t>(stored + done)) >> excess_bits;
      if (ours != theirs) return ours < theirs ? -1 : 1;
    }
    return 0;
  }

  // Zero if the key starts with the node's prefix; otherwise how it orders against all its keys.
  int ComparePrefix(std::string_view prefix) const {
    const int order = CompareBytes(0, prefix.data(), std::min(size_, prefix.size()));
    return order == 0 && size_ < prefix.size() ? -1 : order;
  }

 private:
  uint64_t WordAt(size_t position) const {
    const size_t start = std::min(position, last_word_);
    const size_t half_shift = 4 * (position - start);  // The whole shift may be 64.
    return __builtin_bswap64(Load<uint64_t>(data_ + start)) << half_shift << half_shift;
  }

  const char* data_;
  size_t size_;
  size_t last_word_;
  uint64_t padded_;
};

}  // namespace ortet::btree
