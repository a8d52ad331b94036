// A page can be damaged after it has been verified, and to verify it at every read would double the
// time of a get. So readers look for signs of damage in the few bytes that their answer rests on,
// and confirm the page when they see one. A false alarm costs only that.
#pragma once

#include <algorithm>

#include "btree/node/node.h"

namespace ortet::btree {

// Whether the slot's cell lies right below that of the slot before, as most do and as a damaged
// slot's hardly ever will.
inline bool CellFollowsPrevious(SlottedPage node, int i) {
  const Slot slot = node.slot(i);
  const size_t end = i == 0 ? SlottedPage::kHeapEnd : node.slot(i - 1).offset();
  return slot.offset() + slot.cell_size() == end && end != 0;
}

// Whether the slots near this one ascend, and have their cells in the heap.
[[gnu::noinline]] inline bool NeighboursFit(SlottedPage leaf, int i) {
  const int end = std::min(i + 2, leaf.count());
  const size_t heap_start = leaf.heap_start();
  bool fit = end > 0;
  uint32_t head = 0;
  for (i = std::max(i - 2, 0); i < end; ++i) {
    const Slot slot = leaf.slot(i);
    fit &= slot.head() >= head;
    fit &= slot.offset() >= heap_start;
    fit &= slot.offset() + slot.cell_size() <= SlottedPage::kHeapEnd;
    head = slot.head();
  }
  return fit;
}

// For bytes [begin, end), which an answer rests on. It looks at a word in each of their sectors.
[[gnu::always_inline]] inline void CheckBytes(const PageSource& pages, SlottedPage leaf,
                                              size_t begin, size_t end) {
  const auto is_zero = [&](size_t at) {
    return Load<uint64_t>(leaf.bytes() + (at & ~size_t{7})) == 0;
  };
  bool suspect = is_zero(begin) || is_zero(std::max<size_t>(end, 1) - 1);
  for (size_t at = begin + pager::kSectorSize; at < end && !suspect; at += pager::kSectorSize) {
    suspect = is_zero(at);
  }
  if (suspect) [[unlikely]] {
    pages.ConfirmIfBlank(leaf.page(), begin, end);
  }
}

// The stored value of entry `i`. One in an extent needs no check, as its reference holds a
// checksum.
[[gnu::always_inline]] inline Entry CheckedValue(const PageSource& pages, SlottedPage leaf, int i) {
  const Slot slot = leaf.slot(i);
  if (slot.in_extent()) return {{}, leaf.value(slot), true};
  const size_t begin = slot.offset() + slot.suffix_size();
  CheckBytes(pages, leaf, begin, begin + slot.value_code());
  return {{}, {leaf.bytes() + begin, slot.value_code()}};
}

inline void CheckEntry(const PageSource& pages, SlottedPage leaf, int i) {
  const Slot slot = leaf.slot(i);
  if (slot.offset() < leaf.heap_start()) pages.Confirm(leaf.page());
  CheckBytes(pages, leaf, slot.offset(), slot.offset() + slot.cell_size());
}

// For the entries from `low` to `high`, which are fewer than two sectors of slots.
inline void CheckEntries(const PageSource& pages, SlottedPage leaf, int low, int high) {
  const size_t heap_start = leaf.heap_start();
  const Slot first = leaf.slot(low);
  const Slot last = leaf.slot(high);
  if (first.offset() < heap_start || last.offset() < heap_start ||
      leaf.slot((low + high) >> 1).offset() < heap_start || first.head() > last.head())
      [[unlikely]] {
    pages.Confirm(leaf.page());
  }
  CheckBytes(pages, leaf, std::min(heap_start, SlottedPage::kHeapEnd), SlottedPage::kHeapEnd);
}

// For a gap in which a search did not find its key. The answer rests on the entries on either side,
// and zeros make a key lower, so only the one before can be hiding the key.
[[gnu::always_inline]] inline void CheckGap(const PageSource& pages, SlottedPage leaf, Gap gap) {
  if (!pages.IsMapped(leaf.page())) return;
  const int near = std::min(gap.index, leaf.count() - 1);
  if (gap.follows_higher_head || (!CellFollowsPrevious(leaf, near) && !NeighboursFit(leaf, near))) {
    pages.Confirm(leaf.page());
  } else if (gap.follows_same_head) {
    const Slot before = leaf.slot(gap.index - 1);
    CheckBytes(pages, leaf, before.offset(), before.offset() + before.suffix_size());
  }
}

}  // namespace ortet::btree
