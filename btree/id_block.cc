#include "btree/id_block.h"

#include <algorithm>
#include <bit>

namespace ortet::btree {
namespace {

constexpr size_t kWordStep = 56;
constexpr uint64_t kWordMask = (uint64_t{1} << kWordStep) - 1;

size_t WidthOf(uint64_t delta) { return (std::bit_width(delta) + 7) / 8; }
uint64_t BitmapSize(uint64_t first, uint64_t last) { return last / 8 - first / 8 + 1; }

uint64_t PayloadSize(uint64_t count, uint64_t first, uint64_t last, size_t width) {
  return width == 0 ? BitmapSize(first, last) : (count - 1) * width;
}

// A block changes form only for a clear gain, or each change near the border would rewrite it.
bool BitmapStillPays(uint64_t count, uint64_t first, uint64_t last) {
  return BitmapSize(first, last) <= count + count / 4;
}
bool DeltasStillPay(uint64_t count, uint64_t first, uint64_t last) {
  return BitmapSize(first, last) >= count - count / 4;
}

// The sum of a word's bytes, or of its 16-bit quarters.
uint64_t SumOfLanes(uint64_t word, size_t width) {
  constexpr uint64_t kBytes = 0x00ff00ff00ff00ff;
  constexpr uint64_t kQuarters = 0x0000ffff0000ffff;
  if (width == 1) return (((word & kBytes) + (word >> 8 & kBytes)) * 0x0001000100010001) >> 48;
  const uint64_t halves = (word & kQuarters) + (word >> 16 & kQuarters);
  return (halves >> 32) + (halves & UINT32_MAX);
}

}  // namespace

IdBlock::IdBlock(std::string_view bytes) {
  count_ = TakeVarint(bytes);
  first_ = last_ = TakeVarint(bytes);
  payload_ = bytes.substr(0, 0);
  if (count_ == 1) return;
  last_ += TakeVarint(bytes);
  width_ = Take<uint8_t>(bytes);
  if (count_ == 0 || count_ > 8 * bytes.size() + 1 || last_ <= first_ || width_ > 8) {
    ThrowMalformed("a block of ids is malformed");
  }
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
  const uint64_t mask = ~uint64_t{0} >> (64 - 8 * width);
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
  const size_t start = ids.size();
  ids.resize(start + count_);
  const std::span<uint64_t> added = std::span(ids).subspan(start);
  Position position = LowerBound(0);
  if (Decode(position, added) != count_ || !position.past_end || added.back() != last_ ||
      std::ranges::adjacent_find(added, std::greater_equal()) != added.end()) {
    ThrowMalformed("a block's ids are not those that it declares");
  }
}

void IdBlock::Mark(uint64_t base, std::span<uint64_t> bits) const {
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

char* IdBlockBuilder::Start(uint64_t count, uint64_t first, uint64_t last, size_t width) {
  char* payload = PutVarint(PutVarint(bytes_.data(), count), first);
  if (count > 1) {
    payload = PutVarint(payload, last - first);
    *payload++ = static_cast<char>(width);
  }
  const uint64_t used = payload - bytes_.data() + PayloadSize(count, first, last, width);
  if (used > limit_) {
    size_ = 0;
    return nullptr;
  }
  size_ = used <= 32 ? used : (used + 15) / 16 * 16;
  std::memset(bytes_.data() + used, 0, 16);
  return payload;
}

std::string_view IdBlockBuilder::Encode(std::span<const uint64_t> ids) {
  uint64_t delta_bits = 1;
  for (size_t i = 1; i < ids.size(); ++i) delta_bits |= ids[i] - ids[i - 1];
  const size_t width = WidthOf(delta_bits);
  const uint64_t bitmap_size = BitmapSize(ids.front(), ids.back());
  const bool bitmap = bitmap_size < (ids.size() - 1) * width;
  char* const payload = Start(ids.size(), ids.front(), ids.back(), bitmap ? 0 : width);
  if (payload == nullptr) return {};
  if (bitmap) {
    std::memset(payload, 0, bitmap_size);
    for (const uint64_t id : ids) payload[id / 8 - ids.front() / 8] |= 1 << (id % 8);
  } else {
    for (size_t i = 1; i < ids.size(); ++i) Store(payload + (i - 1) * width, ids[i] - ids[i - 1]);
  }
  return result();
}

size_t IdBlockBuilder::LongestRun(std::span<const uint64_t> ids) const {
  const auto varint_size = [](uint64_t number) { return (std::bit_width(number | 1) + 6) / 7; };
  uint64_t delta_bits = 1;
  for (size_t count = 2; count <= ids.size(); ++count) {
    const uint64_t last = ids[count - 1];
    delta_bits |= last - ids[count - 2];
    const uint64_t header =
        varint_size(count) + varint_size(ids[0]) + varint_size(last - ids[0]) + 1;
    const uint64_t payload = std::min(BitmapSize(ids[0], last), (count - 1) * WidthOf(delta_bits));
    if (header + payload > limit_) return count - 1;
  }
  return ids.size();
}

std::string_view IdBlockBuilder::SpliceDeltas(const IdBlock& block, uint64_t first, uint64_t last,
                                              size_t index, size_t removed,
                                              std::span<const uint64_t> added) {
  const size_t width = block.width_;
  char* to = Start(block.count_ - removed + added.size(), first, last, width);
  if (to == nullptr) return {};
  to += block.payload_.copy(to, index * width);
  for (const uint64_t delta : added) {
    Store(to, delta);
    to += width;
  }
  block.payload_.copy(to, std::string_view::npos, (index + removed) * width);
  return result();
}

std::string_view IdBlockBuilder::FlipBit(const IdBlock& block, uint64_t count, uint64_t first,
                                         uint64_t last, uint64_t id) {
  char* const to = Start(count, first, last, 0);
  if (to == nullptr) return {};
  const uint64_t kept_first = std::max(first, block.first_) / 8;
  const uint64_t kept_last = std::min(last, block.last_) / 8;
  if (BitmapSize(first, last) > block.payload_.size()) std::memset(to, 0, BitmapSize(first, last));
  block.payload_.copy(to + (kept_first - first / 8), kept_last - kept_first + 1,
                      kept_first - block.first_ / 8);
  if (id / 8 >= first / 8 && id / 8 <= last / 8) to[id / 8 - first / 8] ^= 1 << (id % 8);
  return result();
}

std::string_view IdBlockBuilder::With(const IdBlock& block, IdBlock::Position at, uint64_t id) {
  const uint64_t count = block.count_ + 1;
  const uint64_t first = std::min(block.first_, id);
  const uint64_t last = std::max(block.last_, id);
  if (block.is_bitmap()) {
    const bool inside = id != first && id != last;
    if (inside || BitmapStillPays(count, first, last))
      return FlipBit(block, count, first, last, id);
  } else if (DeltasStillPay(count, first, last)) {
    if (id != first && id != last) {
      const std::array halves = {block.Delta(at.index - 1) - (at.id - id), at.id - id};
      return SpliceDeltas(block, first, last, at.index - 1, 1, halves);
    }
    const std::array delta = {id == first ? block.first_ - id : id - block.last_};
    if (WidthOf(delta[0]) <= block.width_) {
      return SpliceDeltas(block, first, last, id == first ? 0 : block.count_ - 1, 0, delta);
    }
  }
  std::vector<uint64_t> ids;
  ids.reserve(count);
  block.AppendTo(ids);
  ids.insert(std::ranges::lower_bound(ids, id), id);
  return Encode(ids);
}

std::string_view IdBlockBuilder::Without(const IdBlock& block, IdBlock::Position at) {
  const uint64_t count = block.count_ - 1;
  if (at.id < block.last_ && count > 1) {
    const uint64_t next = block.LowerBound(at.id + 1).id;
    const uint64_t first = at.id == block.first_ ? next : block.first_;
    const uint64_t last = block.last_;
    if (first >= last) ThrowMalformed("a block holds fewer ids than it counts");
    if (block.is_bitmap()) {
      if (BitmapStillPays(count, first, last)) return FlipBit(block, count, first, last, at.id);
    } else if (at.id == block.first_) {
      return SpliceDeltas(block, first, last, 0, 1, {});
    } else if (const std::array joined = {block.Delta(at.index - 1) + (next - at.id)};
               WidthOf(joined[0]) <= block.width_) {
      return SpliceDeltas(block, first, last, at.index - 1, 2, joined);
    }
  }
  std::vector<uint64_t> ids;
  block.AppendTo(ids);
  std::erase(ids, at.id);
  return Encode(ids);
}

}  // namespace ortet::btree
