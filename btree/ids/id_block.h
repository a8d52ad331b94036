// A packed, sorted, non-empty run of integer ids.
//
//   varint  count; if it is 1, the id follows as a varint, and nothing more
//   byte    the sizes of the first id (bits 0-2) and of the span (bits 3-5), each less one
//   byte    width
//           the first id; then the span, which is the last id less the first
//           width 1 to 8: each id's distance from the one before, in that many bytes
//           width 0: a bitmap whose first bit is the first id rounded down to a multiple of 8
//           zeros, so that most changes fit in place
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "btree/base/bytes.h"
#include "btree/base/invariants.h"

namespace ortet::btree {

inline uint64_t SizeMask(size_t size) { return UINT64_MAX >> (64 - 8 * size); }

// A number of 1 to 8 bytes. All 8 are read.
inline uint64_t LoadSized(const char* from, size_t size) {
  return Load<uint64_t>(from) & SizeMask(size);
}

inline uint64_t BitmapSize(uint64_t first, uint64_t last) { return last / 8 - first / 8 + 1; }

inline uint64_t PayloadSize(uint64_t count, uint64_t first, uint64_t last, size_t width) {
  return width == 0 ? BitmapSize(first, last) : (count - 1) * width;
}

[[noreturn]] void ThrowBlocksOutOfOrder();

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
  size_t width() const { return width_; }

  // Without the spare room; empty for a single id.
  std::string_view bytes() const {
    return {payload_.data() - header_size_, header_size_ + payload_.size()};
  }

  Position LowerBound(uint64_t id) const;
  bool Contains(uint64_t id) const;
  uint64_t CountBelow(uint64_t id) const;

  // Decodes from `position` on, moves it, and returns how many ids it wrote.
  size_t Decode(Position& position, std::span<uint64_t> ids) const;
  // Throws DataLoss unless `ids` then still ascend.
  void AppendTo(std::vector<uint64_t>& ids) const;
  std::vector<uint64_t> Ids() const;

  // Sets bit (id - base) for each id that `bits` has room for.
  void SetBits(uint64_t base, std::span<uint64_t> bits) const;

 private:
  friend class IdBlockEdit;

  bool is_bitmap() const { return width_ == 0; }
  uint64_t bitmap_base() const { return first_ & ~uint64_t{7}; }
  uint64_t Delta(size_t i) const { return LoadSized(payload_.data() + i * width_, width_); }
  // The 57 or more bits of the bitmap from `bit` on, with zeros past its end.
  uint64_t BitsAt(uint64_t bit) const;

  uint64_t count_ = 0;
  uint64_t first_ = 0;
  uint64_t last_ = 0;
  size_t width_ = 1;
  size_t header_size_ = 0;
  std::string_view payload_;
};

}  // namespace ortet::btree
