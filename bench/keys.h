// The shapes of key that the benchmark stores.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "boost/endian/conversion.hpp"

namespace ortet::bench {

enum class Shape { kDense, kSparse, kRandom, kUrl, kWords, kTuple, kLong, kVeryLong };

inline constexpr std::array<std::string_view, 8> kShapeNames = {
    "dense", "sparse", "random", "url", "words", "tuple", "long", "very_long"};

inline bool IsInteger(Shape shape) { return shape == Shape::kDense || shape == Shape::kSparse; }

// An integer key is 8 bytes, big-endian and below 2^63, so that every engine orders it alike.
inline uint64_t IntegerOf(std::string_view key) {
  return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(key.data()));
}

inline std::string_view BytesOf(const uint64_t& word) {
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

// A key and the number of its row, from which the row's value follows.
struct Entry {
  std::string_view key;
  uint32_t row;
};

// Keys packed in the order of their use, so that fetching the next one misses no cache.
class KeyList {
 public:
  void Add(const Entry& entry) {
    slots_.push_back({bytes_.size(), static_cast<uint32_t>(entry.key.size()), entry.row});
    bytes_.append(entry.key);
  }

  Entry operator[](size_t i) const {
    const Slot& slot = slots_[i];
    return {{bytes_.data() + slot.offset, slot.size}, slot.row};
  }

  size_t size() const { return slots_.size(); }
  size_t key_bytes() const { return bytes_.size(); }

 private:
  struct Slot {
    size_t offset;
    uint32_t size;
    uint32_t row;
  };

  std::string bytes_;
  std::vector<Slot> slots_;
};

// Distinct keys in ascending order, the same in every run.
KeyList MakeKeys(Shape shape, size_t count);

}  // namespace ortet::bench
