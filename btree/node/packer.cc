#include "btree/node/packer.h"

#include <algorithm>

#include "btree/node/heap_writer.h"
#include "btree/node/mutable_node.h"

namespace ortet::btree {

size_t SharedPrefixSize(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

void Packer::Add(Node node, int begin, int end) {
  if (begin == end) return;
  const int first = size_;
  const int last = size_ += end - begin;
  const int prefix_size = static_cast<int>(node.prefix().size());
  std::memcpy(&slots_[first], node.slots() + begin * sizeof(Slot), (end - begin) * sizeof(Slot));
  for (int i = first; i < last; ++i) {
    const Slot slot(static_cast<uint32_t>(slots_[i]));
    const auto code = static_cast<int16_t>(slot.value_code());
    key_sizes_[i] = prefix_size + static_cast<int16_t>(slot.rest_size());
    value_sizes_[i] = code == Slot::kInExtent ? int16_t{sizeof(ExtentRef)} : code;
  }
  runs_[run_count_++] = {size_, static_cast<uint16_t>(prefix_size), false, node.prefix().data(),
                         node.bytes()};
}

const Packer::Run& Packer::RunOf(int i) const {
  return *std::ranges::upper_bound(runs_.begin(), runs_.begin() + run_count_, i, {}, &Run::end);
}

std::string_view Packer::StoredKey(int i, KeyBuffer& buffer) const {
  const Run& run = RunOf(i);
  const Slot slot(slots_[i]);
  Copy(buffer.data(), run.prefix());
  if (!run.is_new) slot.CopyRest(buffer.data() + run.prefix_size, run.base + slot.offset());
  return {buffer.data(), static_cast<size_t>(key_sizes_[i])};
}

size_t Packer::SizeUnder(int begin, int end, size_t prefix_size) const {
  const auto elsewhere = static_cast<int16_t>(prefix_size + kHeadSize);
  int size = 0;
  for (int i = begin; i < end; ++i) {
    size += static_cast<int16_t>(std::max(key_sizes_[i], elsewhere) - elsewhere + value_sizes_[i]);
  }
  return size + (end - begin) * sizeof(Slot);
}

size_t Packer::PrefixSize(int begin, int end) const {
  begin = FirstKeyed(begin);
  if (begin >= end) return 0;
  int16_t shortest = kMaxPrefix;
  int16_t longest = kHeadSize;
  for (int i = begin; i < end; ++i) {
    const int16_t size = key_sizes_[i];
    shortest = std::min(shortest, size);
    longest = std::max(longest, size);
  }
  KeyBuffer first;
  KeyBuffer last;
  // Once every key fits in its slot, a longer prefix saves nothing and must change sooner.
  return std::min({SharedPrefixSize(StoredKey(begin, first), StoredKey(end - 1, last)),
                   static_cast<size_t>(shortest), longest - kHeadSize});
}

size_t Packer::NodeSize(int begin, int end) const {
  const size_t prefix_size = PrefixSize(begin, end);
  return Node::SlotsOffset(prefix_size) + SizeUnder(begin, FirstKeyed(begin), kLongKeySize) +
         SizeUnder(FirstKeyed(begin), end, prefix_size);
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

std::optional<int> Packer::Middle(int begin) const {
  if (size_ - begin < 2) return std::nullopt;
  int middle = (begin + size_) / 2;
  // The halves may share longer prefixes than the whole; these are close to what they will.
  const size_t left_prefix = PrefixSize(begin, middle);
  const size_t right_prefix = PrefixSize(middle, size_);
  auto excess = static_cast<int64_t>(SizeUnder(begin, middle, left_prefix) -
                                     SizeUnder(middle, size_, right_prefix));
  // Entries change sides for as long as that brings the sizes closer.
  const int step = excess > 0 ? -1 : 1;
  const size_t moved_prefix = std::min(left_prefix, right_prefix);
  for (excess = std::abs(excess); middle + step > begin && middle + step < size_; middle += step) {
    const int moved = std::min(middle, middle + step);
    const auto size = static_cast<int64_t>(SizeUnder(moved, moved + 1, moved_prefix));
    if (size >= excess) break;
    excess -= 2 * size;
  }
  if (NodeSize(begin, middle) > kHeapEnd || NodeSize(middle, size_) > kHeapEnd) return std::nullopt;
  return middle;
}

Packer::Cuts Packer::CutInHalf() const {
  const std::optional<int> middle = Middle(0);
  return middle ? Cuts{*middle, size_} : CutFull();
}

void Packer::EvenOutLastTwo(Cuts& cuts) const {
  if (cuts.size() < 2) return;
  int& cut = cuts[cuts.size() - 2];
  cut = Middle(cuts.size() == 2 ? 0 : cuts[cuts.size() - 3]).value_or(cut);
}

void Packer::Build(int begin, int end, Page& page) const {
  const size_t prefix_size = PrefixSize(begin, end);
  std::array<uint64_t, pager::kPageSize / sizeof(Slot)> slots;
  HeapWriter heap(page, slots.data());
  const Run* next_run = &RunOf(begin);
  for (int i = begin; i < end;) {
    if (i == next_run->end) ++next_run;
    const Run& run = *next_run;
    if (const bool keyed = i >= FirstKeyed(begin); run.is_new || !keyed) {
      const Slot slot(slots_[i++]);
      heap.Add(keyed ? run.prefix().substr(prefix_size) : std::string_view(),
               {run.base + slot.offset() + slot.suffix_size(), slot.value_size()},
               slot.value_code());
      continue;
    }
    const std::span taken(&slots_[i], std::min(run.end, end) - i);
    if (run.prefix_size == prefix_size) {
      heap.AddAlike(taken, run.base);
    } else if (run.prefix_size < prefix_size) {
      heap.AddShortened(taken, run.base, prefix_size - run.prefix_size);
    } else {
      heap.AddLengthened(taken, run.base, run.prefix().substr(prefix_size));
    }
    i += static_cast<int>(taken.size());
  }
  KeyBuffer key;
  MutableNode node = MutableNode::Format(page, kind_, level_, tree_,
                                         StoredKey(end - 1, key).substr(0, prefix_size));
  std::memcpy(node.data() + Node::SlotsOffset(prefix_size), slots.data(),
              (end - begin) * sizeof(Slot));
  node.SetSize(end - begin, heap.offset());
}

}  // namespace ortet::btree
