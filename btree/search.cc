#include "btree/search.h"

#include <algorithm>

#include "btree/extent_read_ahead.h"
#include "btree/search_key.h"

// Highway compiles the rest of this file once for each instruction set.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "btree/search.cc"
#include <hwy/foreach_target.h>
// Must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ortet::btree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kCacheLine = 64;

// How many of a node's slots are below `target`. Only the loop's length is ever mispredicted.
HWY_INLINE int CountBelow(const char* slots, int count, uint64_t target) {
  constexpr int kWindow = 16;
  const auto* const words = reinterpret_cast<const uint64_t*>(slots);
  size_t first = 0;
  size_t size = count;
  while (size > kWindow) {
    const size_t quarter = size / 4;
    const uint64_t* const at = words + first;
    const size_t passed = size_t{at[quarter] < target} + size_t{at[2 * quarter] < target} +
                          size_t{at[3 * quarter] < target};
    first += passed * quarter;
    size -= 3 * quarter;
  }
  // The window is moved back to stay in the page. Past the slots of a small node it reads rubbish,
  // which the count of leading matches is cut off from.
  first = std::min<size_t>(first, std::max(count - kWindow, 0));
  const hn::CappedTag<uint64_t, 8> tag;
  const auto targets = hn::Set(tag, target);
  uint32_t below = 0;
  HWY_UNROLL(16)
  for (size_t i = 0; i < kWindow; i += hn::Lanes(tag)) {
    uint8_t bits[8];
    hn::StoreMaskBits(tag, hn::Lt(hn::LoadU(tag, words + first + i), targets), bits);
    below |= uint32_t{bits[0]} << i;
  }
  return std::min(static_cast<int>(first) + std::countr_one(below), count);
}

// What the slots alone tell of a key's place. If `tied`, slot `index` has the key's head, and only
// the cells can settle it.
struct Probe {
  int index;
  bool found;
  bool tied;
};

HWY_INLINE Probe ProbeSlots(Node node, const SearchKey& key) {
  const std::string_view prefix = node.prefix();
  const int count = node.count();
  if (const int order = key.ComparePrefix(prefix); order != 0) {
    return {order < 0 ? 0 : count, false, false};
  }
  const size_t rest_size = key.size() - prefix.size();
  const Slot target(key.HeadAt(prefix.size()), std::min(rest_size, kHeadSize + 1), 0, 0);
  // An inner node's first slot stands for every key that is too low for the second.
  const int keyless = node.is_leaf() ? 0 : 1;
  const int index = std::max(CountBelow(node.slots(), count, target.bits()), keyless);
  const Slot slot = node.slot(index);
  const bool same_head = (index < count) & (slot.head() == target.head());
  const bool has_suffix = rest_size > kHeadSize;
  return {index, static_cast<bool>(same_head & !has_suffix & (slot.rest_size() == rest_size)),
          static_cast<bool>(same_head & has_suffix)};
}

HWY_NOINLINE int CompareLongKey(const PageSource& pages, Node node, int i, std::string_view key) {
  KeyBuffer buffer;
  const std::string_view stored = node.StoredKey(i, buffer);
  const int order = key.substr(0, kMaxShortKey).compare(stored.substr(0, kMaxShortKey));
  return order != 0 ? order : key.compare(WholeKey(pages, stored));
}

// Orders the key against that of slot `i`, which has the same head.
HWY_INLINE int CompareSuffix(const PageSource& pages, Node node, int i, const SearchKey& key) {
  if (HWY_UNLIKELY(key.size() > kMaxShortKey)) return CompareLongKey(pages, node, i, key.view());
  const Slot slot = node.slot(i);
  const size_t start = node.prefix().size() + kHeadSize;
  const size_t ours = key.size() - start;
  const size_t theirs = slot.suffix_size();
  const int order = key.CompareBytes(start, node.cell(slot), std::min(ours, theirs));
  return order != 0 ? order : static_cast<int>(ours - theirs);
}

HWY_INLINE Gap BreakTie(const PageSource& pages, Node node, const SearchKey& key, Probe probe) {
  if (!probe.tied) return {probe.index, probe.found};
  int low = probe.index;
  int high = low + 1;
  const uint32_t head = node.slot(low).head();
  if (high < node.count() && node.slot(high).head() == head) {
    high = CountBelow(node.slots(), node.count(), uint64_t{head} << 32 | UINT32_MAX);
    for (int i = low, end = std::min(high, low + 16); i < end; ++i) {
      __builtin_prefetch(node.cell(node.slot(i)));
    }
  }
  while (low < high) {
    const int middle = (low + high) / 2;
    const int order = CompareSuffix(pages, node, middle, key);
    if (order == 0) return {middle, true};
    if (order < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return {low, false};
}

HWY_INLINE Gap Search(const PageSource& pages, Node node, const SearchKey& key) {
  return BreakTie(pages, node, key, ProbeSlots(node, key));
}

HWY_INLINE int ChildIndex(Gap gap) { return std::max(gap.index + gap.found - 1, 0); }

// Asks for all of a child's slots at once, so that the search waits for memory only once.
HWY_INLINE void PrefetchSlots(const PageSource& pages, const Subtree& child, int level) {
  constexpr size_t kUsualInnerSlots = 160;
  const size_t slots = level == 0 ? std::min<size_t>(child.count, 480) : kUsualInnerSlots;
  const char* const page = static_cast<const char*>(pages.Locate(child.ref));
  for (size_t at = 0; at < kCacheLine + slots * sizeof(Slot); at += 4 * kCacheLine) {
    for (size_t line = 0; line < 4; ++line) __builtin_prefetch(page + at + line * kCacheLine);
  }
}

// Calls `record(node, index)` for each inner node passed, and returns the leaf.
template <typename Record>
HWY_INLINE Node FindLeaf(const Tree& tree, const SearchKey& key, Record record) {
  const PageSource& pages = *tree.pages;
  Node node = ReadRoot(pages, tree.root.ref, tree.kind);
  for (int level = node.level() - 1; level >= 0; --level) {
    const int index = ChildIndex(Search(pages, node, key));
    const Subtree child = node.Child(index);
    PrefetchSlots(pages, child, level);
    record(node, index);
    node = ReadNode(pages, child.ref, tree.kind, level);
  }
  return node;
}

Gap SearchLeafImpl(const PageSource& pages, Node leaf, std::string_view key) {
  return Search(pages, leaf, SearchKey(key));
}

bool DescendImpl(const Tree& tree, std::string_view key_bytes, Path& path) {
  const SearchKey key(key_bytes);
  int height = 1;
  const Node leaf = FindLeaf(tree, key, [&](Node node, int index) {
    path.steps[node.level()] = {&node.page(), index};
    ++height;
  });
  const Gap gap = Search(*tree.pages, leaf, key);
  path.height = height;
  path.steps[0] = {&leaf.page(), gap.index};
  return gap.found;
}

std::string_view FindImpl(const Tree& tree, std::string_view key_bytes) {
  if (tree.root.count == 0) return {};
  const SearchKey key(key_bytes);
  const Node leaf = FindLeaf(tree, key, [](Node, int) {});
  const Gap gap = Search(*tree.pages, leaf, key);
  return gap.found ? leaf.Value(*tree.pages, leaf.slot(gap.index)) : std::string_view();
}

// The lookups of one group, all at the same level of the tree.
class Lookups {
 public:
  static constexpr size_t kMax = 32;

  HWY_INLINE Lookups(const Tree& tree, std::span<const std::string_view> keys)
      : pages_(*tree.pages), kind_(tree.kind), size_(keys.size()) {
    level_ = ReadRoot(pages_, tree.root.ref, kind_).level();
    for (size_t i = 0; i < size_; ++i) {
      keys_[i].Set(keys[i]);
      refs_[i] = tree.root.ref;
    }
  }

  HWY_INLINE void Run(std::optional<std::string_view>* values) {
    for (ProbeAll(); level_ > 0; ProbeAll()) {
      --level_;
      for (size_t i = 0; i < size_; ++i) {
        const Subtree child = Node(*nodes_[i]).Child(ChildIndex(Settle(i)));
        refs_[i] = child.ref;
        PrefetchSlots(pages_, child, level_);
      }
      ReadAhead();
    }
    uint32_t in_extents = 0;
    for (size_t i = 0; i < size_; ++i) {
      const Node leaf(*nodes_[i]);
      const Gap gap = Settle(i);
      values[i] = std::nullopt;
      if (!gap.found) continue;
      const Slot slot = leaf.slot(gap.index);
      values[i] = leaf.StoredValue(slot);
      in_extents |= uint32_t{slot.in_extent()} << i;
    }
    if (in_extents != 0) ReadExtents(in_extents, values);
  }

 private:
  // Replaces each value whose bit is set, an ExtentRef, with what it refers to.
  HWY_NOINLINE void ReadExtents(uint32_t which, std::optional<std::string_view>* values) const {
    std::array<ExtentRef, kMax> extents;
    size_t count = 0;
    for (uint32_t left = which; left != 0; left &= left - 1) {
      extents[count++] = Load<ExtentRef>(values[std::countr_zero(left)]->data());
    }
    ReadExtentsAhead(pages_, {extents.data(), count});
    for (size_t i = 0; which != 0; which &= which - 1) {
      values[std::countr_zero(which)] = pages_.ReadExtent(extents[i++]);
    }
  }

  HWY_INLINE void ProbeAll() {
    for (size_t i = 0; i < size_; ++i) {
      const Node node = ReadNode(pages_, refs_[i], kind_, level_);
      nodes_[i] = &node.page();
      probes_[i] = ProbeSlots(node, keys_[i]);
      const int slot = level_ == 0 || probes_[i].tied ? probes_[i].index : probes_[i].index - 1;
      __builtin_prefetch(node.cell(node.slot(slot)));
    }
  }

  HWY_INLINE Gap Settle(size_t i) {
    return BreakTie(pages_, Node(*nodes_[i]), keys_[i], probes_[i]);
  }

  HWY_INLINE void ReadAhead() {
    std::array<pager::PageNumber, kMax> cold;
    size_t count = 0;
    for (size_t i = 0; i < size_; ++i) {
      if (pages_.Peek(refs_[i]) == nullptr) cold[count++] = refs_[i].page;
    }
    if (count > 1) pages_.ReadAhead({cold.data(), count});
  }

  const PageSource& pages_;
  const PageKind kind_;
  const size_t size_;
  int level_;
  std::array<SearchKey, kMax> keys_;
  std::array<PageRef, kMax> refs_;
  std::array<const Page*, kMax> nodes_;
  std::array<Probe, kMax> probes_;
};

void FindManyImpl(const Tree& tree, std::span<const std::string_view> keys,
                  std::optional<std::string_view>* values) {
  for (size_t done = 0; done < keys.size(); done += Lookups::kMax) {
    Lookups(tree, keys.subspan(done, std::min(Lookups::kMax, keys.size() - done)))
        .Run(values + done);
  }
}

}  // namespace ortet::btree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ortet::btree {

HWY_EXPORT(SearchLeafImpl);
HWY_EXPORT(DescendImpl);
HWY_EXPORT(FindImpl);
HWY_EXPORT(FindManyImpl);

Gap SearchLeaf(const PageSource& pages, Node leaf, std::string_view key) {
  return HWY_DYNAMIC_DISPATCH(SearchLeafImpl)(pages, leaf, key);
}

bool Descend(const Tree& tree, std::string_view key, Path& path) {
  return HWY_DYNAMIC_DISPATCH(DescendImpl)(tree, key, path);
}

std::string_view Find(const Tree& tree, std::string_view key) {
  return HWY_DYNAMIC_DISPATCH(FindImpl)(tree, key);
}

void FindMany(const Tree& tree, std::span<const std::string_view> keys,
              std::span<std::optional<std::string_view>> values) {
  if (tree.root.count == 0) return std::fill(values.begin(), values.end(), std::nullopt);
  HWY_DYNAMIC_DISPATCH(FindManyImpl)(tree, keys, values.data());
}

}  // namespace ortet::btree
#endif
