// Searching one node. Highway compiles this once for each instruction set, hence the guard.
#if defined(ORTET_BTREE_NODE_SEARCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ORTET_BTREE_NODE_SEARCH_INL_H
#undef ORTET_BTREE_NODE_SEARCH_INL_H
#else
#define ORTET_BTREE_NODE_SEARCH_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>

#include "btree/search.h"
#include "btree/search_key.h"

HWY_BEFORE_NAMESPACE();
namespace ortet::btree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Tag, typename Mask>
HWY_INLINE uint64_t BitsOf(Tag tag, Mask mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

// Where two runs of bytes first differ, or `size`. Both are followed by kCopySlack readable bytes.
HWY_INLINE size_t Mismatch(const char* a, const char* b, size_t size) {
  const hn::CappedTag<uint8_t, kCopySlack> tag;
  for (size_t done = 0;; done += hn::Lanes(tag)) {
    const auto ours = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(a + done));
    const auto theirs = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(b + done));
    const size_t same = std::countr_one(BitsOf(tag, hn::Eq(ours, theirs)));
    if (done + hn::Lanes(tag) >= size || same < hn::Lanes(tag)) return std::min(done + same, size);
  }
}

// As string_view::compare, with no branch on the result.
HWY_INLINE int Compare(const char* a, size_t a_size, const char* b, size_t b_size) {
  const size_t shorter = std::min(a_size, b_size);
  const size_t at = Mismatch(a, b, shorter);
  const int by_bytes = static_cast<uint8_t>(a[at]) - static_cast<uint8_t>(b[at]);
  const int by_size = static_cast<int>(a_size - b_size);
  return by_size + ((by_bytes - by_size) & -int{at < shorter});
}

// A load from the key's fresh copy waits for all earlier work to end, so this avoids one if it can.
HWY_INLINE bool StartsWith(const SearchKey& key, std::string_view prefix) {
  if (key.size() < prefix.size()) return false;
  const char* const bytes = key.view().data();
  if (prefix.size() < sizeof(uint64_t)) {
    const uint64_t differences = Load<uint64_t>(bytes) ^ Load<uint64_t>(prefix.data());
    return (differences & ~(UINT64_MAX << 8 * prefix.size())) == 0;
  }
  const bool has_slack = key.size() >= (prefix.size() | (kCopySlack - 1)) + 1;
  return Mismatch(has_slack ? bytes : key.padded(), prefix.data(), prefix.size()) == prefix.size();
}

// The first slot of the block that holds the first head not below `head`.
HWY_INLINE int FindBlock(Node node, uint32_t head) {
  const hn::CappedTag<uint32_t, kHintCount> tag;
  const auto* const hints = reinterpret_cast<const uint32_t*>(node.hints());
  size_t block = 0;
  HWY_UNROLL(16)
  for (size_t i = 0; i < kHintCount; i += hn::Lanes(tag)) {
    block += hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, hints + i), hn::Set(tag, head)));
  }
  const int first = static_cast<int>(block) * kBlockSlots;
  if (node.count() <= kMaxSlotsInShortBlocks) return first;
  // The last block is moved back, so that reading it stays inside the page.
  const int last = node.count() - kBlockSlots;
  const int middle = std::min(2 * first + kBlockSlots, last);
  return std::min(node.slot(middle - 1).head() < head ? middle : 2 * first, last);
}

// How many slots are below `target`. FindBlock gave `first` for its head.
HWY_INLINE int CountBelow(Node node, int first, uint64_t target) {
  const hn::CappedTag<uint64_t, 8> tag;
  const auto* const slots = reinterpret_cast<const uint64_t*>(node.slots()) + first;
  uint64_t below = 0;
  HWY_UNROLL(16)
  for (size_t i = 0; i < kBlockSlots; i += hn::Lanes(tag)) {
    below |= BitsOf(tag, hn::Lt(hn::LoadU(tag, slots + i), hn::Set(tag, target))) << i;
  }
  // What lies past the last slot is rubbish, which counting only the leading matches cuts off.
  int index = std::min(first + std::countr_one(below), node.count());
  if (HWY_UNLIKELY(index == first + kBlockSlots)) {  // Short keys may share the target's head.
    while (index < node.count() && node.slot(index).bits() < target) ++index;
  }
  return index;
}

HWY_NOINLINE inline int CompareLongKey(const PageSource& pages, Node node, int i,
                                       std::string_view key) {
  KeyBuffer buffer;
  const std::string_view stored = node.StoredKey(i, buffer);
  const int order = key.substr(0, kMaxShortKey).compare(stored.substr(0, kMaxShortKey));
  return order != 0 ? order : key.compare(WholeKey(pages, stored));
}

// One key's search of one node, in steps that each read memory which the one before has located.
// In a leaf it finds the key's gap. In an inner node it finds the gap after the key's child.
template <bool kLeaf>
class NodeSearch {
 public:
  HWY_INLINE Gap Run(const PageSource& pages, Node node, const SearchKey& key) {
    if (HWY_LIKELY(ReadHeader(node, key))) ReadBlock(node);
    return ReadCells(pages, node, key);
  }

  // False if the prefix settles it, and there is no block to read.
  HWY_INLINE bool ReadHeader(Node node, const SearchKey& key) {
    const std::string_view prefix = node.prefix();
    if (HWY_UNLIKELY(!StartsWith(key, prefix))) {
      index_ = key.view() < prefix ? (kLeaf ? 0 : 1) : node.count();
      tied_ = found_ = false;
      return false;
    }
    const size_t rest_size = key.size() - prefix.size();
    const uint32_t head = key.HeadAt(prefix.size());
    // Just above the slots that the head and size alone put before the gap.
    target_ =
        Slot(head, kLeaf ? std::min(rest_size, kHeadSize + 1) : std::min(rest_size, kHeadSize) + 1,
             0, 0)
            .bits();
    tied_ = rest_size > kHeadSize;
    index_ = FindBlock(node, head);
    return true;
  }

  HWY_INLINE void ReadBlock(Node node) {
    index_ = CountBelow(node, index_, target_);
    const uint64_t differences = node.slot(index_).bits() ^ target_;
    const bool inside = index_ < node.count();
    found_ = kLeaf & inside & !tied_ & (differences >> Slot::kRestShift == 0);
    tied_ &= inside & (differences >> 32 == 0);
  }

  // The first slot of the block, and then the gap as far as the slots can tell.
  int index() const { return index_; }

  // Whether slot index() has the key's head, so that only the cells can settle it.
  bool tied() const { return tied_; }

  HWY_INLINE Gap ReadCells(const PageSource& pages, Node node, const SearchKey& key) const {
    if (!tied_) return {index_, found_};
    if (HWY_UNLIKELY(key.size() > kMaxShortKey)) {
      return Bisect(node, [&](int i) { return CompareLongKey(pages, node, i, key.view()); });
    }
    const size_t start = node.prefix().size() + kHeadSize;
    const char* const suffix = key.padded() + start;
    const size_t size = key.size() - start;
    if (kLeaf && !HasHead(node, index_ + 1)) {
      // A branch, so that the CPU goes on to the caller's next work before the cell arrives.
      const Slot slot = node.slot(index_);
      if (slot.rest_size() == size + kHeadSize && Mismatch(suffix, node.cell(slot), size) == size) {
        return {index_, true};
      }
    }
    return Bisect(node, [&](int i) HWY_ATTR {
      const Slot slot = node.slot(i);
      return Compare(suffix, size, node.cell(slot), slot.suffix_size());
    });
  }

 private:
  HWY_INLINE bool HasHead(Node node, int i) const {
    return node.slot(i).head() == Slot(target_).head() && i < node.count();
  }

  HWY_INLINE int TiedCount(Node node) const {
    if (!HasHead(node, index_ + 1)) return 1;
    const uint32_t head = Slot(target_).head();
    if (head == UINT32_MAX) return node.count() - index_;
    const int end = CountBelow(node, FindBlock(node, head + 1), Slot(head + 1, 0, 0, 0).bits());
    return end - index_;
  }

  // `order(i)` compares the key with that of slot i.
  template <typename Order>
  HWY_INLINE Gap Bisect(Node node, Order order) const {
    int low = index_;
    const int end = low + TiedCount(node);
    bool found = false;
    // The three comparisons of a round wait for memory together, and only the number of rounds is
    // left to predict.
    for (int size = end - low; size > 0; size /= 4) {
      const int step = size / 4 + 1;
      int passed = 0;
      HWY_UNROLL(3)
      for (int i = 1; i <= 3; ++i) {
        const int result = order(std::min(low + i * step, end) - 1);
        found |= result == 0;
        passed += int{result >= (kLeaf ? 1 : 0)};
      }
      low = std::min(low + passed * step, end);
    }
    // Keys that were forged out of order could leave a match past the last slot.
    return {low, found && low < end};
  }

  uint64_t target_ = 0;
  int index_ = 0;
  bool tied_ = false;
  bool found_ = false;
};

}  // namespace ortet::btree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
