// Asking memory for the parts of a node that a search is about to read. Only speed depends on it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "btree/node/node.h"
#include "btree/node/search_key.h"

namespace ortet::btree {

// Whether the nodes of a level are few enough for the CPU's nearer caches.
inline bool StaysCached(const Tree& tree, int level) {
  constexpr uint64_t kLargeTree = 500'000;
  return level > (tree.root.count < kLargeTree ? 0 : 1);
}

// Where a key lies between the two that bound the parent's child `i`, from 0 to 1; if the children
// around it are spaced evenly enough to suggest that its keys are too.
[[gnu::always_inline]] inline std::optional<float> GuessPlace(SlottedPage parent, int i,
                                                              const SearchKey& key) {
  constexpr uint32_t kTellingSpan = 16;
  if (i < 2 || i + 2 >= parent.count()) return std::nullopt;
  const auto span_of = [&](int child) {
    return parent.slot(child + 1).head() - parent.slot(child).head();
  };
  const uint64_t span = span_of(i);
  // From half as much to twice.
  const auto is_alike = [&](uint64_t other) { return 2 * other - span < 3 * span; };
  if (span < kTellingSpan || !is_alike(span_of(i - 1)) || !is_alike(span_of(i + 1))) return {};
  const uint32_t distance = key.HeadAt(parent.prefix().size()) - parent.slot(i).head();
  return static_cast<float>(std::min(distance, span_of(i))) /
         static_cast<float>(static_cast<uint32_t>(span));
}

// Asks for a node's header, and for the slots and cells around a place in it, so that a search
// waits for memory once and not three times. Cells mostly lie in key order.
[[gnu::always_inline]] inline void PrefetchAround(const char* page, int slot_bytes, float place) {
  constexpr int kLines = 7;
  constexpr int kReach = kLines / 2 * kCacheLine;
  const auto part_of = [&](int bytes) {
    return static_cast<int>(place * static_cast<float>(bytes));
  };
  const int slot = int{SlottedPage::kPrefixOffset} + part_of(slot_bytes);
  const int cell = int{SlottedPage::kHeapEnd} -
                   part_of(int{SlottedPage::kHeapEnd - SlottedPage::kPrefixOffset} - slot_bytes);
  Prefetch<2>(page);
  Prefetch<kLines>(page + std::max<int>(slot - kReach, 2 * kCacheLine));
  Prefetch<kLines>(page + std::min<int>(cell - kReach, pager::kPageSize - kLines * kCacheLine));
}

[[gnu::always_inline]] inline void PrefetchChild(const Tree& tree, Node parent, int i,
                                                 const Subtree& child, const SearchKey& key) {
  constexpr int kFullInnerSlots = 160;
  constexpr uint64_t kFullLeafSlots = 480;
  const bool is_leaf = parent.level() == 1;
  if (StaysCached(tree, parent.level() - 1)) return;
  const char* const page = static_cast<const char*>(tree.pages->Locate(child.ref));
  const int slots =
      is_leaf ? static_cast<int>(std::min(child.count, kFullLeafSlots)) : kFullInnerSlots;
  const int slot_bytes = slots * int{sizeof(Slot)};
  const std::optional<float> place = GuessPlace(parent.page(), i, key);
  if (place) return PrefetchAround(page, slot_bytes, *place);
  const size_t end = is_leaf ? SlottedPage::kPrefixOffset + slot_bytes : pager::kPageSize;
  for (size_t at = 0; at < end; at += 4 * kCacheLine) Prefetch<4>(page + at);
}

}  // namespace ortet::btree
