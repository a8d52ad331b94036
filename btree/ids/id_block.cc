#include "btree/ids/id_block.h"

#include <algorithm>
#include <bit>

namespace ortet::btree {
namespace {

constexpr size_t kWordStep = 56;
constexpr uint64_t kWordMask = (uint64_t{1} << kWordStep) - 1;

// The sum of a word's bytes, or of its 16-bit quarters.
uint64_t SumOfLanes(uint64_t word, size_t width) {
  constexpr uint64_t kBytes = 0x00ff00ff00ff00ff;
  constexpr uint64_t kQuarters = 0x0000ffff0000ffff;
  if (width == 1) return (((word & kBytes) + (word >> 8 & kBytes)) * 0x0001000100010001) >> 48;
  const uint64_t halves = (word & kQuarters) + (word >> 16 & kQuarters);
  return (halves >> 32) + (halves & UINT32_MAX);
}

}  // namespace

void ThrowBlocksOutOfOrder() { ThrowMalformed("blocks of ids are out of order"); }

IdBlock::IdBlock(std::string_view bytes) {
  const char* const start = bytes.data();
  count_ = TakeVarint(bytes);
  if (count_ == 1) {
    first_ = last_ = TakeVarint(bytes);
    payload_ = bytes.substr(0, 0);
    return;
  }
  const auto [sizes, width] = Take<std::array<uint8_t, 2>>(bytes);
  const size_t first_size = (sizes & 7) + 1;
  const size_t span_size = (sizes >> 3 & 7) + 1;
  const char* const bounds = TakeBytes(bytes, first_size + span_size).data();
  first_ = LoadSized(bounds, first_size);
  last_ = first_ + LoadSized(bounds + first_size, span_size);
  width_ = width;
  if (count_ == 0 || count_ > 8 * bytes.size() + 1 || last_ <= first_ || width_ > 8) {
    ThrowMalformed("a block of ids is malformed");
  }
  header_size_ = bytes.data() - start;
  payload_ = TakeBytes(bytes, PayloadSize(count_, first_, last_, width_));
}

uint64_t IdBlock::BitsAt(uint64_t bit) const {
  const size_t byte = bit / 8;
  const size_t excess = 8 - std::min<size_t>(payload_.size() - byte, 8);
  return (Load<uint64_t>(payload_.data() + byte) & (~uint64_t{0} >> (8 * excess))) >> (bit % 8);
}

IdBlock::Position IdBlock::LowerBound(uint64_t id) const {
  if (id > last_ || count_ == 0) return {last_, static_cast<uint32_t>(count_), true};
  if (id <= first_) return {first_, 0, false};
  if (is_bitmap()) {
    for (uint64_t bit = id - bitmap_base(); bit < 8 * payload_.size(); bit += kWordStep) {
      if (const uint64_t word = BitsAt(bit)) {
        return {bitmap_base() + bit + std::countr_zero(word), 0, false};
      }
    }
    ThrowMalformed("a block of ids lacks its last");
  }
  uint64_t at = first_;
  uint32_t index = 0;
  if (width_ <= 2) {
    for (size_t byte = 0; byte + 8 <= payload_.size(); byte += 8) {
      const uint64_t next = at + SumOfLanes(Load<uint64_t>(payload_.data() + byte), width_);
      if (next >= id) break;
      at = next;
      index += width_ == 1 ? 8 : 4;
    }
  }
  while (at < id && index + 1 < count_) at += Delta(index++);
  if (at < id) ThrowMalformed("a block of ids lacks its last");
  return {at, index, false};
}

bool IdBlock::Contains(uint64_t id) const {
  if (is_bitmap() && id >= first_ && id <= last_) return BitsAt(id - bitmap_base()) & 1;
  const Position at = LowerBound(id);
  return !at.past_end && at.id == id;
}

uint64_t IdBlock::CountBelow(uint64_t id) const {
  if (!is_bitmap() || id > last_ || id <= first_) return LowerBound(id).index;
  const uint64_t end = id - bitmap_base();
  uint64_t count = 0;
  for (uint64_t bit = 0; bit < end; bit += kWordStep) {
    count += std::popcount(BitsAt(bit) & ((uint64_t{1} << std::min(end - bit, kWordStep)) - 1));
  }
  return count;
}

size_t IdBlock::Decode(Position& position, std::span<uint64_t> ids) const {
  if (position.past_end) return 0;
  assert(UnlessDamaged(position.id >= first_ && position.id <= last_ && position.index < count_));
  size_t size = 0;
  if (is_bitmap()) {
    for (uint64_t bit = position.id - bitmap_base(); bit < 8 * payload_.size(); bit += kWordStep) {
      const uint64_t base = bitmap_base() + bit;
      for (uint64_t word = BitsAt(bit) & kWordMask; word != 0; word &= word - 1) {
        const uint64_t id = base + std::countr_zero(word);
        if (size == ids.size()) {
          position.id = id;
          return size;
        }
        ids[size++] = id;
      }
    }
    position.past_end = true;
    return size;
  }
  size = std::min<size_t>(ids.size(), count_ - position.index);
  const size_t width = width_;
  const uint64_t mask = SizeMask(width);
  const char* delta = payload_.data() + position.index * width;
  uint64_t id = position.id;
#pragma GCC unroll 4
  for (uint64_t& out : ids.first(size)) {
    out = id;
    id += Load<uint64_t>(delta) & mask;
    delta += width;
  }
  const auto index = static_cast<uint32_t>(position.index + size);
  position = {id, index, index == count_};
  return size;
}

void IdBlock::AppendTo(std::vector<uint64_t>& ids) const {
  if (!ids.empty() && ids.back() >= first_) ThrowBlocksOutOfOrder();
  const size_t start = ids.size();
  ids.resize(start + count_);
  const std::span<uint64_t> added = std::span(ids).subspan(start);
  Position position = LowerBound(0);
  if (Decode(position, added) != count_ || !position.past_end || added.back() != last_ ||
      std::ranges::adjacent_find(added, std::greater_equal()) != added.end()) {
    ThrowMalformed("a block's ids are not those that it declares");
  }
}

std::vector<uint64_t> IdBlock::Ids() const {
  std::vector<uint64_t> ids;
  AppendTo(ids);
  return ids;
}

void IdBlock::SetBits(uint64_t base, std::span<uint64_t> bits) const {
  const uint64_t room = 64 * bits.size();
  Position position = LowerBound(base);
  if (position.past_end) return;
  if (is_bitmap()) {
    uint64_t to = position.id - base;
    for (uint64_t bit = position.id - bitmap_base(); bit < 8 * payload_.size() && to < room;
         bit += kWordStep, to += kWordStep) {
      const uint64_t word = BitsAt(bit);
      bits[to / 64] |= word << (to % 64);
      if (to / 64 + 1 < bits.size()) bits[to / 64 + 1] |= word >> 1 >> (63 - to % 64);
    }
    return;
  }
  uint64_t to = position.id - base;
  for (size_t i = position.index; i < count_ && to < room; to += Delta(i++)) {
    bits[to / 64] |= uint64_t{1} << (to % 64);
  }
}

}  // namespace ortet::btree
