// The rows that every engine is given, and the digests that prove what it gave back.
#pragma once

#include <array>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "bench/keys.h"

namespace ortet::bench {

enum class Access { kUniform, kZipfian };

inline constexpr std::array<std::string_view, 2> kAccessNames = {"uniform", "zipfian"};

struct DataSpec {
  Shape shape = Shape::kSparse;
  size_t value_size = 8;  // 8, or at least 16.
  size_t rows = 0;
  bool sorted_load = false;  // Quicker to set up than random inserts, and leaves pages full.

  friend bool operator==(const DataSpec&, const DataSpec&) = default;
};

// Reads every byte of a value. A value's version falls outside the 32 bits that are kept.
inline uint32_t Touch(std::string_view value) {
  const auto word = [&](size_t offset) {
    uint64_t bits;
    std::memcpy(&bits, value.data() + offset, sizeof bits);
    return bits;
  };
  if (value.size() == 8) return word(0);
  if (value.size() < 16) return 0;
  uint64_t sum = word(value.size() - 8);
  for (size_t offset = 0; offset + 8 < value.size(); offset += 8) sum += word(offset);
  return sum;
}

// Makes a row's value: its number and a version, then filler.
class Values {
 public:
  explicit Values(size_t size, uint32_t version = 0);

  // Valid until the next call.
  std::string_view For(uint32_t row) {
    const uint64_t stamp = version_ | row;
    std::memcpy(buffer_.data(), &stamp, sizeof stamp);
    return buffer_;
  }

 private:
  std::string buffer_;
  uint64_t version_;
};

// Sums up a sequence of results, their order included, in a few cycles each.
class Digest {
 public:
  void Add(uint32_t touched) { state_ = state_ * 3 + touched + 1; }

  // Both ends of the key count alike, so an integer key may come in either byte order.
  void Add(std::string_view key, uint32_t touched) {
    Add(touched + key.size() + static_cast<uint8_t>(key.front()) +
        static_cast<uint8_t>(key.back()));
  }

  friend bool operator==(const Digest&, const Digest&) = default;

 private:
  uint32_t state_ = 0;
};

// Lists are made on first use and then shared, so that every engine gets the same keys.
class Dataset {
 public:
  explicit Dataset(const DataSpec& spec);

  const DataSpec& spec() const { return spec_; }
  size_t rows() const { return spec_.rows; }
  size_t payload_bytes() const { return sorted_.key_bytes() + rows() * spec_.value_size; }

  // Every row. A row's number is its position here.
  const KeyList& sorted() const { return sorted_; }

  // Rows drawn with replacement. Zipfian draws are YCSB's: exponent 0.99, hot keys scattered.
  const KeyList& Probes(size_t count, Access access);

  // Up to `count` distinct rows, in random order.
  const KeyList& Shuffled(size_t count);

  // Up to `count` distinct keys that are not rows, in random order. They lie between the rows,
  // except that dense integers leave room only at the end.
  const KeyList& Absent(size_t count);

  // What Touch gives for a row's value.
  uint32_t Touched(uint32_t row) const { return touched_first_ + row; }

  // Of the values of these keys, and of scanning every row.
  Digest ValueDigest(const KeyList& keys) const;
  Digest ScanDigest(bool backward) const;

 private:
  DataSpec spec_;
  uint32_t touched_first_;
  KeyList sorted_;
  KeyList spare_;
  std::map<std::pair<size_t, Access>, KeyList> probes_;
  std::map<size_t, KeyList> shuffled_;
  std::map<size_t, KeyList> absent_;
};

// For index workloads a row is an id: its integer key. The id belongs to one of 16 hot keys.
inline constexpr std::array<std::string_view, 16> kHotKeys = {
    "hot-a", "hot-b", "hot-c", "hot-d", "hot-e", "hot-f", "hot-g", "hot-h",
    "hot-i", "hot-j", "hot-k", "hot-l", "hot-m", "hot-n", "hot-o", "hot-p"};

// Random bits that are always the same for one row, and cheap enough for a timed loop.
inline uint32_t Scatter(uint32_t row) {
  const uint64_t spread = (row + uint64_t{1}) * 0x9e3779b97f4a7c15;
  return (spread ^ spread >> 32) * 0xd6e8feb86659fd93 >> 32;
}

}  // namespace ortet::bench
