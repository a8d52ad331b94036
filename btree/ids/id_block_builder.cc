#include "btree/ids/id_block_builder.h"

#include <algorithm>
#include <bit>

#include "btree/ids/id_invariants.h"

namespace ortet::btree {
namespace {

size_t SizeOf(uint64_t number) { return (std::bit_width(number | 1) + 7) / 8; }

// Leaves the bytes after the number as they are.
void StoreSized(char* to, uint64_t number, size_t size) {
  Store(to, (Load<uint64_t>(to) & ~SizeMask(size)) | number);
}

size_t HeaderSize(uint64_t count, uint64_t first, uint64_t last) {
  assert(count >= 2);
  return VarintSize(count) + 2 + SizeOf(first) + SizeOf(last - first);
}

char* PutHeader(char* to, uint64_t count, uint64_t first, uint64_t last, size_t width) {
  const size_t first_size = SizeOf(first);
  const size_t span_size = SizeOf(last - first);
  to = PutVarint(to, count);
  *to++ = static_cast<char>((first_size - 1) | (span_size - 1) << 3);
  *to++ = static_cast<char>(width);
  // The span's word is read first, or the read would wait for the store that overlaps it.
  const uint64_t after = Load<uint64_t>(to + first_size) & ~SizeMask(span_size);
  Store(to, first);
  Store(to + first_size, after | (last - first));
  return to + first_size + span_size;
}

// A block changes form only for a clear gain, or each change near the border would rewrite it.
bool BitmapStillPays(uint64_t count, uint64_t first, uint64_t last) {
  return BitmapSize(first, last) <= count + count / 4;
}
bool DeltasStillPay(uint64_t count, uint64_t first, uint64_t last) {
  return BitmapSize(first, last) >= count - count / 4;
}

}  // namespace

size_t IdBlockEdit::SetHeader(uint64_t count, uint64_t first, uint64_t last) {
  const size_t size = block_.header_size_;
  const uint64_t used = size + PayloadSize(count, first, last, block_.width_);
  if (HeaderSize(count, first, last) != size || used > room_.size()) return 0;
  PutHeader(room_.data(), count, first, last, block_.width_);
  return used;
}

template <size_t kAdded>
size_t IdBlockEdit::SpliceDeltas(uint64_t first, uint64_t last, size_t index, size_t removed,
                                 const std::array<uint64_t, kAdded>& added) {
  const size_t width = block_.width_;
  if (std::ranges::any_of(added, [&](uint64_t delta) { return delta > SizeMask(width); })) return 0;
  const size_t used = SetHeader(block_.count_ - removed + kAdded, first, last);
  if (used == 0) return 0;
  char* const to = room_.data() + block_.header_size_ + index * width;
  const size_t tail = block_.payload_.size() - (index + removed) * width;
  if (tail != 0) std::memmove(to + kAdded * width, to + removed * width, tail);
  for (size_t i = 0; i != kAdded; ++i) StoreSized(to + i * width, added[i], width);
  return used;
}

size_t IdBlockEdit::FlipBit(uint64_t count, uint64_t first, uint64_t last, uint64_t id) {
  assert(block_.is_bitmap() && last >= block_.last_);
  const size_t used = SetHeader(count, first, last);
  if (used == 0) return 0;
  char* const bits = room_.data() + block_.header_size_;
  const size_t old_size = block_.payload_.size();
  const size_t size = BitmapSize(first, last);
  if (size < old_size) {
    std::memmove(bits, bits + (old_size - size), size);
  } else if (size > old_size && first < block_.first_) {
    std::memmove(bits + (size - old_size), bits, old_size);
    std::memset(bits, 0, size - old_size);
  } else if (size > old_size) {
    std::memset(bits + old_size, 0, size - old_size);
  }
  if (id / 8 >= first / 8) bits[id / 8 - first / 8] ^= 1 << (id % 8);
  return used;
}

size_t IdBlockEdit::Add(IdBlock::Position at, uint64_t id) {
  assert(UnlessDamaged(at.past_end ? id > block_.last_ : id < at.id));
  const uint64_t count = block_.count_ + 1;
  const uint64_t first = std::min(block_.first_, id);
  const uint64_t last = std::max(block_.last_, id);
  if (block_.is_bitmap()) {
    const bool inside = id != first && id != last;
    return inside || BitmapStillPays(count, first, last) ? FlipBit(count, first, last, id) : 0;
  }
  if (!DeltasStillPay(count, first, last)) return 0;
  if (id == last) return SpliceDeltas<1>(first, last, block_.count_ - 1, 0, {id - block_.last_});
  if (id == first) return SpliceDeltas<1>(first, last, 0, 0, {block_.first_ - id});
  const uint64_t to_next = at.id - id;
  return SpliceDeltas<2>(first, last, at.index - 1, 1,
                         {block_.Delta(at.index - 1) - to_next, to_next});
}

size_t IdBlockEdit::Remove(IdBlock::Position at) {
  assert(!at.past_end && block_.count_ >= 2);
  const uint64_t count = block_.count_ - 1;
  if (at.id >= block_.last_ || count == 1) return 0;
  const uint64_t next = block_.LowerBound(at.id + 1).id;
  const uint64_t first = at.id == block_.first_ ? next : block_.first_;
  const uint64_t last = block_.last_;
  if (first >= last || first < block_.first_) {
    ThrowMalformed("a block holds fewer ids than it counts");
  }
  if (block_.is_bitmap()) {
    return BitmapStillPays(count, first, last) ? FlipBit(count, first, last, at.id) : 0;
  }
  if (at.id == block_.first_) return SpliceDeltas<0>(first, last, 0, 1, {});
  if (at.index == count) ThrowMalformed("a block of ids lacks its last");
  return SpliceDeltas<1>(first, last, at.index - 1, 2,
                         {block_.Delta(at.index - 1) + (next - at.id)});
}

// Small sets are many, so they get no spare room.
std::string_view IdBlockBuilder::Padded(size_t used, size_t width) {
  const size_t step = width <= 2 ? 16 : 32;
  std::memset(bytes_.data() + used, 0, 32);
  return {bytes_.data(), used <= 32 ? used : std::min((used + step - 1) & ~(step - 1), limit_)};
}

std::string_view IdBlockBuilder::Encode(std::span<const uint64_t> ids) {
  assert(!ids.empty() && limit_ <= kMaxLimit);
  if (ids.size() == 1) return {bytes_.data(), PutVarint(PutVarint(bytes_.data(), 1), ids[0])};
  const uint64_t first = ids.front();
  const uint64_t last = ids.back();
  uint64_t delta_bits = 0;
  for (size_t i = 1; i < ids.size(); ++i) delta_bits |= ids[i] - ids[i - 1];
  const bool bitmap = BitmapSize(first, last) < (ids.size() - 1) * SizeOf(delta_bits);
  const size_t width = bitmap ? 0 : SizeOf(delta_bits);
  const uint64_t used =
      HeaderSize(ids.size(), first, last) + PayloadSize(ids.size(), first, last, width);
  if (used > limit_) return {};
  std::memset(bytes_.data(), 0, used + 8);
  char* const payload = PutHeader(bytes_.data(), ids.size(), first, last, width);
  if (bitmap) {
    for (const uint64_t id : ids) payload[id / 8 - first / 8] |= 1 << (id % 8);
  } else {
    for (size_t i = 1; i < ids.size(); ++i) Store(payload + (i - 1) * width, ids[i] - ids[i - 1]);
  }
  assert(DecodesTo({bytes_.data(), used}, ids));
  return Padded(used, width);
}

size_t IdBlockBuilder::LongestRun(std::span<const uint64_t> ids) const {
  uint64_t delta_bits = 0;
  for (size_t count = 2; count <= ids.size(); ++count) {
    const uint64_t last = ids[count - 1];
    delta_bits |= last - ids[count - 2];
    const uint64_t payload = std::min(BitmapSize(ids[0], last), (count - 1) * SizeOf(delta_bits));
    if (HeaderSize(count, ids[0], last) + payload > limit_) return count - 1;
  }
  return ids.size();
}

std::string_view IdBlockBuilder::TakeBlock(std::span<const uint64_t>& ids) {
  const std::span run = ids.first(LongestRun(ids));
  ids = ids.subspan(run.size());
  return Encode(run);
}

// Only a damaged block is over the limit. It gets no room, and so is decoded and checked.
IdBlockEdit IdBlockBuilder::EditCopy(const IdBlock& block) {
  const std::string_view used = block.bytes();
  if (used.size() > limit_) return {block, {}};
  used.copy(bytes_.data(), used.size());
  return {block, {bytes_.data(), limit_}};
}

std::string_view IdBlockBuilder::With(const IdBlock& block, IdBlock::Position at, uint64_t id) {
  if (const size_t used = EditCopy(block).Add(at, id)) return Padded(used, block.width());
  if (block.count() != 1) return Encode(IdsWith(block, id));
  return Encode(std::array{std::min(block.first(), id), std::max(block.first(), id)});
}

std::string_view IdBlockBuilder::Without(const IdBlock& block, IdBlock::Position at) {
  if (const size_t used = EditCopy(block).Remove(at)) return Padded(used, block.width());
  return Encode(IdsWithout(block, at.id));
}

std::vector<uint64_t> IdsWith(const IdBlock& block, uint64_t id) {
  std::vector<uint64_t> ids;
  ids.reserve(block.count() + 1);
  block.AppendTo(ids);
  ids.insert(std::ranges::lower_bound(ids, id), id);
  return ids;
}

std::vector<uint64_t> IdsWithout(const IdBlock& block, uint64_t id) {
  std::vector<uint64_t> ids = block.Ids();
  std::erase(ids, id);
  return ids;
}

}  // namespace ortet::btree
