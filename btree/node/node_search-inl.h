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

#include "btree/node/search_key.h"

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
  if (prefix.size() < sizeof(uint64_t)) return WordsStartAlike(bytes, prefix.data(), prefix.size());
  const bool has_slack = key.size() >= (prefix.size() | (kCopySlack - 1)) + 1;
  return Mismatch(has_slack ? bytes : key.padded(), prefix.data(), prefix.size()) == prefix.size();
}

// The first slot of the block that holds the first head not below `head`.
HWY_INLINE int FindBlock(SlottedPage node, uint32_t head) {
  const hn::CappedTag<uint32_t, SlottedPage::kHintCount> tag;
  const auto* const hints = reinterpret_cast<const uint32_t*>(node.hints());
  size_t block = 0;
  HWY_UNROLL(16)
  for (size_t i = 0; i < SlottedPage::kHintCount; i += hn::Lanes(tag)) {
    block += hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, hints + i), hn::Set(tag, head)));
  }
  const int first = static_cast<int>(block) * SlottedPage::kBlockSlots;
  if (node.count() <= SlottedPage::kMaxSlotsInShortBlocks) return first;
  // The last block is moved back, so that reading it stays inside the page.
  const int last = node.count() - SlottedPage::kBlockSlots;
  const int middle = std::min(2 * first + SlottedPage::kBlockSlots, last);
  return std::min(node.slot(middle - 1).head() < head ? middle : 2 * first, last);
}

// How many slots are below `target`. FindBlock gave `first` for its head.
HWY_INLINE int CountBelow(SlottedPage node, int first, uint64_t target) {
  const hn::CappedTag<uint64_t, 8> tag;
  const auto* const slots = reinterpret_cast<const uint64_t*>(node.slots()) + first;
  uint64_t below = 0;
  HWY_UNROLL(16)
  for (size_t i = 0; i < SlottedPage::kBlockSlots; i += hn::Lanes(tag)) {
    below |= BitsOf(tag, hn::Lt(hn::LoadU(tag, slots + i), hn::Set(tag, target))) << i;
  }
  // What lies past the last slot is rubbish, which counting only the leading matches cuts off.
  int index = std::min(first + std::countr_one(below), node.count());
  if (HWY_UNLIKELY(index ==
                   first + SlottedPage::kBlockSlots)) {  // Short keys may share the target's head.
    while (index < node.count() && node.slot(index).bits() < target) ++index;
  }
  return index;
}

HWY_NOINLINE inline int CompareLongKey(const PageSource& pages, SlottedPage node, int i,
                                       std::string_view key) {
  KeyBuffer buffer;
  const std::string_view stored = Node(node.page()).StoredKey(i, buffer);
  const int order = key.substr(0, kMaxShortKey).compare(stored.substr(0, kMaxShortKey));
  return order != 0 ? order : key.compare(WholeKey(pages, stored));
}

// One key's search of one node, in steps that each read memory which the one before has located.
// In a leaf it finds the key's gap. In an inner node it finds the gap after the key's child.
template <bool kLeaf>
class NodeSearch {
 public:
  HWY_INLINE Gap Run(const PageSource& pages, SlottedPage node, const SearchKey& key) {
    if (HWY_LIKELY(ReadHints(node, key))) ReadBlock(node);
    return Finish(pages, node, key);
  }

  // Takes all the steps after ReadBlock.
  HWY_INLINE Gap Finish(const PageSource& pages, SlottedPage node, const SearchKey& key) {
    if (!tied_) return Result(node);
    if (kLeaf && MatchesAlone(node, key)) return {index_, true};
    CountTies(node);
    if (kLeaf) PrefetchTiedCells(node);
    while (tied_) ReadCells(pages, node, key);
    return Result(node);
  }

  // False if the prefix settles it, and there is no block to read.
  HWY_INLINE bool ReadHints(SlottedPage node, const SearchKey& key) {
    const std::string_view prefix = node.prefix();
    if (HWY_UNLIKELY(!StartsWith(key, prefix))) {
      index_ = key.view() < prefix ? (kLeaf ? 0 : 1) : node.count();
      tied_ = found_ = false;
      target_ = UINT64_MAX;
      return false;
    }
    const size_t rest_size = key.size() - prefix.size();
    const uint32_t head = key.HeadAt(prefix.size());
    // Just above the slots that the head and size alone put before the gap.
    const size_t size =
        kLeaf ? std::min(rest_size, kHeadSize + 1) : std::min(rest_size, kHeadSize) + 1;
    target_ = Slot(head, size, 0, 0).bits();
    tied_ = rest_size > kHeadSize;
    index_ = FindBlock(node, head);
    return true;
  }

  // Asks for the block, and for those after it that the hints show to have the same head.
  HWY_INLINE void PrefetchSlots(SlottedPage node) const {
    Prefetch<3>(node.slots() + index_ * sizeof(Slot));
    const int step = node.block_slots();
    for (int block = index_ >> std::countr_zero<unsigned>(step);
         block < SlottedPage::kHintCount && node.hint(block) == head(); ++block) {
      Prefetch<2>(node.slots() + (block + 1) * step * sizeof(Slot) + kCacheLine);
    }
  }

  HWY_INLINE void ReadBlock(SlottedPage node) {
    index_ = CountBelow(node, index_, target_);
    const uint64_t differences = node.slot(index_).bits() ^ target_;
    const bool inside = index_ < node.count();
    found_ = kLeaf & inside & !tied_ & (differences >> Slot::kRestShift == 0);
    tied_ &= inside & (differences >> 32 == 0);
  }

  // Whether slots have the key's head, so that only their cells can settle it.
  bool tied() const { return tied_; }

  // The usual end of a tie in a leaf. It is a branch, so that the CPU goes on to the caller's next
  // work before the cell arrives.
  HWY_INLINE bool MatchesAlone(SlottedPage node, const SearchKey& key) const {
    const Slot slot = node.slot(index_);
    const size_t start = node.prefix().size() + kHeadSize;
    const size_t size = key.size() - start;
    return !HasHead(node, index_ + 1) && key.size() <= kMaxShortKey &&
           slot.rest_size() == size + kHeadSize &&
           Mismatch(key.padded() + start, node.cell(slot), size) == size;
  }

  HWY_INLINE bool TiedWithSeveral(SlottedPage node) const {
    return tied_ && HasHead(node, index_ + 1);
  }

  HWY_INLINE void CountTies(SlottedPage node) {
    if (!HasHead(node, index_ + 1)) {
      end_ = index_ + 1;
    } else if (head() == UINT32_MAX) {
      end_ = node.count();
    } else {
      end_ = CountBelow(node, FindBlock(node, head() + 1), Slot(head() + 1, 0, 0, 0).bits());
    }
    end_ = std::max(end_, index_ + 1);  // Damage may have put the heads out of order.
    undecided_ = end_ - index_;
  }

  HWY_INLINE void PrefetchCells(SlottedPage node) const {
    HWY_UNROLL(3)
    for (int i = 1; i <= kProbes; ++i) __builtin_prefetch(node.cell(node.slot(Probe(i))));
  }

  // Rules out three quarters of the tied slots. The comparisons wait for memory together, and only
  // the number of these rounds is left to predict.
  HWY_INLINE void ReadCells(const PageSource& pages, SlottedPage node, const SearchKey& key) {
    const size_t start = node.prefix().size() + kHeadSize;
    int passed = 0;
    bool passing = true;
    HWY_UNROLL(3)
    for (int i = 1; i <= kProbes; ++i) {
      const Slot slot = node.slot(Probe(i));
      const int order = HWY_LIKELY(key.size() <= kMaxShortKey)
                            ? Compare(key.padded() + start, key.size() - start, node.cell(slot),
                                      slot.suffix_size())
                            : CompareLongKey(pages, node, Probe(i), key.view());
      found_ |= order == 0;
      // In a leaf, a later cell that has been zeroed must not carry the search past this one.
      passing = kLeaf ? passing & (order > 0) : order >= 0;
      passed += int{passing};
    }
    index_ = std::min(index_ + passed * stride(), end_);
    undecided_ /= kProbes + 1;
    tied_ = undecided_ > 0;
    // Keys that were forged out of order could leave a match past the last slot.
    found_ &= index_ < end_;
  }

  // Asks for the cell that the search is about to end at.
  HWY_INLINE void PrefetchResult(SlottedPage node) const {
    const Slot slot = node.slot(index_ - (kLeaf ? 0 : 1));
    __builtin_prefetch(node.cell(slot));
    if (!kLeaf) return;
    __builtin_prefetch(node.cell(slot) + kCopySlack);
    __builtin_prefetch(node.cell(slot) + slot.cell_size() - 1);
  }

 private:
  static constexpr int kProbes = 3;

  HWY_INLINE Gap Result(SlottedPage node) const {
    if (!kLeaf || found_ || index_ == 0) return {index_, found_};
    const uint32_t before = node.slot(index_ - 1).head();
    return {index_, false, before == head(), before > head()};
  }

  uint32_t head() const { return Slot(target_).head(); }
  int stride() const { return static_cast<int>(undecided_ / (kProbes + 1)) + 1; }
  int Probe(int i) const { return std::min(index_ + i * stride(), end_) - 1; }

  HWY_INLINE bool HasHead(SlottedPage node, int i) const {
    return node.slot(i).head() == head() && i < node.count();
  }

  // Cells mostly lie in the order of their slots, so those of all rounds can be asked for at once.
  HWY_INLINE void PrefetchTiedCells(SlottedPage node) const {
    constexpr size_t kMost = 40 * kCacheLine;
    const size_t top = node.slot(index_).offset() + kCopySlack;
    const size_t bottom = node.slot(end_ - 1).offset();
    if (top - bottom > kMost) return;
    for (size_t at = bottom; at < top; at += 2 * kCacheLine) Prefetch<2>(node.bytes() + at);
  }

  uint64_t target_ = 0;
  int index_ = 0;
  int end_ = 0;  // Of the tied slots.
  unsigned undecided_ = 0;
  bool tied_ = false;
  bool found_ = false;
};

}  // namespace ortet::btree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
