// A packed, sorted, non-empty run of integer ids.
//
//   varint  count
//   varint  first id                        and nothing more if the count is 1
//   varint  last id - first id
//   byte    width
//           width 1 to 8: each id's distance from the one before, in that many bytes
//           width 0: a bitmap whose first bit is the first id rounded down to a multiple of 8
//           zeros, up to a multiple of 16 bytes, so that most changes fit in place
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "btree/bytes.h"

namespace ortet::btree {

// A view of a block, which must be followed by 8 readable bytes.
class IdBlock {
 public:
  // An id in the block. `index` is its rank, and is not kept up in a bitmap.
  struct Position {
    uint64_t id = 0;
    uint32_t index = 0;
    bool past_end = true;
  };

  IdBlock() = default;
  // Throws DataLoss if the bytes are too few for what they claim.
  explicit IdBlock(std::string_view bytes);

  uint64_t count() const { return count_; }
  uint64_t first() const { return first_; }
  uint64_t last() const { return last_; }

  Position LowerBound(uint64_t id) const;
  bool Contains(uint64_t id) const;
  uint64_t CountBelow(uint64_t id) const;

  // Decodes from `position` on, moves it, and returns how many ids it wrote.
  size_t Decode(Position& position, std::span<uint64_t> ids) const;
  void AppendTo(std::vector<uint64_t>& ids) const;

  // Sets bit (id - base) for each id that `bits` has room for.
  void Mark(uint64_t base, std::span<uint64_t> bits) const;

 private:
  friend class IdBlockBuilder;

  bool is_bitmap() const { return width_ == 0; }
  uint64_t bitmap_base() const { return first_ & ~uint64_t{7}; }
  uint64_t Delta(size_t i) const {
    return Load<uint64_t>(payload_.data() + i * width_) & (~uint64_t{0} >> (64 - 8 * width_));
  }
  // The 57 or more bits of the bitmap from `bit` on, with zeros past its end.
  uint64_t BitsAt(uint64_t bit) const;

  uint64_t count_ = 0;
  uint64_t first_ = 0;
  uint64_t last_ = 0;
  size_t width_ = 1;
  std::string_view payload_;
};

// Writes blocks of at most `limit` bytes. A result is valid until the next call, and is empty if
// the block would be too large.
class IdBlockBuilder {
 public:
  static constexpr size_t kMaxLimit = 1008;

  explicit IdBlockBuilder(size_t limit) : limit_(limit) {}

  std::string_view Encode(std::span<const uint64_t> ids);

  // How many of the first ids fit in one block: at least one.
  size_t LongestRun(std::span<const uint64_t> ids) const;

  // `at` is block.LowerBound(id), which is not at `id`.
  std::string_view With(const IdBlock& block, IdBlock::Position at, uint64_t id);

  // `at` is one of at least two ids.
  std::string_view Without(const IdBlock& block, IdBlock::Position at);

 private:
  // Writes the header and the padding, and returns where the payload goes, or null.
  char* Start(uint64_t count, uint64_t first, uint64_t last, size_t width);
  std::string_view SpliceDeltas(const IdBlock& block, uint64_t first, uint64_t last, size_t index,
                                size_t removed, std::span<const uint64_t> added);
  std::string_view FlipBit(const IdBlock& block, uint64_t count, uint64_t first, uint64_t last,
                           uint64_t id);
  std::string_view result() const { return {bytes_.data(), size_}; }

  size_t limit_;
  size_t size_ = 0;
  std::array<char, kMaxLimit + 32> bytes_;
};

}  // namespace ortet::btree
