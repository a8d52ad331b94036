// Making and changing the blocks that id_block.h describes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "btree/ids/id_block.h"

namespace ortet::btree {

// One change to a block's bytes where they lie. Each call returns how many bytes the block then
// uses; or 0, with nothing changed, if it needs more room or another form.
class IdBlockEdit {
 public:
  // `room` starts with the bytes of `block`, or a copy, and is followed by 8 writable bytes.
  IdBlockEdit(const IdBlock& block, std::span<char> room) : block_(block), room_(room) {}

  // `at` is block.LowerBound(id), which is not at `id`.
  size_t Add(IdBlock::Position at, uint64_t id);

  // `at` is one of at least two ids.
  size_t Remove(IdBlock::Position at);

 private:
  size_t SetHeader(uint64_t count, uint64_t first, uint64_t last);
  template <size_t kAdded>
  size_t SpliceDeltas(uint64_t first, uint64_t last, size_t index, size_t removed,
                      const std::array<uint64_t, kAdded>& added);
  size_t FlipBit(uint64_t count, uint64_t first, uint64_t last, uint64_t id);

  const IdBlock& block_;
  std::span<char> room_;
};

// Writes blocks of at most `limit` bytes. A result is valid until the next call, and is empty if
// the block would be too large.
class IdBlockBuilder {
 public:
  static constexpr size_t kMaxLimit = 1008;

  explicit IdBlockBuilder(size_t limit) : limit_(limit) {}

  std::string_view Encode(std::span<const uint64_t> ids);

  // Encodes as many of the first ids as fit, at least one, and removes them.
  std::string_view TakeBlock(std::span<const uint64_t>& ids);

  // As IdBlockEdit's Add and Remove, on a copy that takes whatever size and form it needs.
  std::string_view With(const IdBlock& block, IdBlock::Position at, uint64_t id);
  std::string_view Without(const IdBlock& block, IdBlock::Position at);

 private:
  size_t LongestRun(std::span<const uint64_t> ids) const;
  IdBlockEdit EditCopy(const IdBlock& block);
  std::string_view Padded(size_t used, size_t width);

  size_t limit_;
  std::array<char, kMaxLimit + 32> bytes_;
};

// A block's ids, with one that it lacks or without one that it has.
std::vector<uint64_t> IdsWith(const IdBlock& block, uint64_t id);
std::vector<uint64_t> IdsWithout(const IdBlock& block, uint64_t id);

}  // namespace ortet::btree
