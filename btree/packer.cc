#include "btree/packer.h"

#include <algorithm>

#include "btree/mutable_node.h"

namespace ortet::btree {

size_t SharedPrefixSize(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

void Packer::Add(Node node, int begin, int end) {
  const std::string_view prefix = node.prefix();
  Item* item = items_.data() + size_;
  for (int i = begin; i < end; ++i) {
    const Slot slot = node.slot(i);
    *item++ = {prefix.data(), node.cell(slot), slot.bits(), static_cast<uint32_t>(prefix.size()),
               false};
  }
  size_ += end - begin;
}

void Packer::Add(const Entry& entry) {
  items_[size_++] = {entry.key.data(), entry.value.data(), Slot(0, 0, entry.value_code(), 0).bits(),
                     static_cast<uint32_t>(entry.key.size()), true};
}

std::string_view Packer::StoredKey(int i, KeyBuffer& buffer) const {
  const Item& item = items_[i];
  if (item.is_new) {
    MutableNode::Copy(buffer.data(), {item.prefix, item.prefix_size});
  } else {
    CopyBlocks(buffer.data(), item.prefix, item.prefix_size);
    item.slot().CopyRest(buffer.data() + item.prefix_size, item.cell);
  }
  return {buffer.data(), item.key_size()};
}

size_t Packer::PrefixSize(int begin, int end) const {
  begin = FirstKeyed(begin);
  if (begin >= end) return 0;
  size_t shortest = kMaxPrefix;
  size_t longest = kHeadSize;
  for (int i = begin; i < end; ++i) {
    shortest = std::min(shortest, items_[i].key_size());
    longest = std::max(longest, items_[i].key_size());
  }
  KeyBuffer first;
  KeyBuffer last;
  // Once every key fits in its slot, a longer prefix saves nothing and must change sooner.
  return std::min({SharedPrefixSize(StoredKey(begin, first), StoredKey(end - 1, last)), shortest,
                   longest - kHeadSize});
}

size_t Packer::NodeSize(int begin, int end) const {
  const size_t prefix_size = PrefixSize(begin, end);
  size_t size = Node::SlotsOffset(prefix_size);
  if (level_ > 0) size += items_[begin].SizeUnder(kLongKeySize);
  for (int i = FirstKeyed(begin); i < end; ++i) size += items_[i].SizeUnder(prefix_size);
  return size;
}

Packer::Cuts Packer::CutFull(int guess) const {
  Cuts cuts;
  for (int begin = 0; begin < size_; begin = cuts.back()) {
    int fits = begin + 1;
    int too_many = size_ + 1;
    // The guess is most often right or one out, so the search widens from there.
    int end = std::min(begin + guess, size_);
    for (int step = 1; fits + 1 < too_many; step *= 2) {
      if (end <= fits || end >= too_many) end = (fits + too_many) / 2;
      const bool fitted = NodeSize(begin, end) <= kHeapEnd;
      (fitted ? fits : too_many) = end;
      end += fitted ? step : -step;
    }
    cuts.push_back(fits);
    guess = fits - begin;
  }
  return cuts;
}

Packer::Cuts Packer::CutInHalf() const {
  if (size_ < 2) return CutFull();
  // The halves may share longer prefixes than the whole; these are close to what they will.
  const size_t left_prefix = PrefixSize(0, size_ / 2);
  const size_t right_prefix = PrefixSize(size_ / 2, size_);
  int left = 0;
  int right = size_;
  for (int64_t excess = 0; left < right;) {
    if (excess <= 0) {
      excess += static_cast<int64_t>(items_[left++].SizeUnder(left_prefix));
    } else {
      excess -= static_cast<int64_t>(items_[--right].SizeUnder(right_prefix));
    }
  }
  if (NodeSize(0, left) > kHeapEnd || NodeSize(left, size_) > kHeapEnd) return CutFull();
  return {left, size_};
}

void Packer::Build(int begin, int end, Page& page) const {
  const size_t prefix_size = PrefixSize(begin, end);
  KeyBuffer key;
  MutableNode node = MutableNode::Format(page, kind_, level_, tree_,
                                         StoredKey(end - 1, key).substr(0, prefix_size));
  char* const data = node.data();
  char* slots = data + Node::SlotsOffset(prefix_size);
  size_t offset = kHeapEnd;
  for (int i = begin; i < end; ++i, slots += sizeof(Slot)) {
    const Item& item = items_[i];
    Slot slot = item.slot();
    const bool keyed = i >= FirstKeyed(begin);
    if (keyed && !item.is_new && item.prefix_size == prefix_size) {
      offset -= slot.cell_size();
      MutableNode::Copy(data + offset, {item.cell, slot.cell_size()});
    } else {
      const std::string_view value(item.cell + slot.suffix_size(), slot.value_size());
      const size_t key_size = keyed ? StoredKey(i, key).size() : prefix_size;
      const size_t rest_size = key_size - prefix_size;
      const uint64_t head_mask = ~uint64_t{0} << (32 - 8 * std::min(rest_size, kHeadSize));
      const uint32_t head = __builtin_bswap32(Load<uint32_t>(key.data() + prefix_size)) & head_mask;
      slot = Slot(head, rest_size, slot.value_code(), 0);
      offset -= slot.cell_size();
      MutableNode::Copy(data + offset, {key.data() + prefix_size + kHeadSize, slot.suffix_size()});
      MutableNode::Copy(data + offset + slot.suffix_size(), value);
    }
    Store(slots, slot.At(offset).bits());
  }
  node.SetSize(end - begin, offset);
}

}  // namespace ortet::btree
