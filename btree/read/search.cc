#include "btree/read/search.h"

#include <algorithm>
#include <utility>

#include "btree/node/damage_signs.h"
#include "btree/node/prefetch.h"
#include "btree/node/search_key.h"
#include "btree/read/read_ahead.h"
#include "pager/os/disk_activity.h"

// Highway compiles the rest of this file once for each instruction set.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "btree/read/search.cc"
#include <hwy/foreach_target.h>
// Must come after foreach_target.h.
#include <hwy/highway.h>

#include "btree/node/node_search-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ortet::btree::HWY_NAMESPACE {

// Finds the key's gap, and fills in the path to it.
HWY_INLINE Gap FindGap(const Tree& tree, const SearchKey& key, Path& path) {
  const PageSource& pages = *tree.pages;
  Node node = ReadRoot(pages, tree.root.ref, tree.kind);
  const int top = node.level();
  for (int level = top; level > 0; --level) {
    const int index = NodeSearch<false>().Run(pages, node.page(), key).index - 1;
    const Subtree child = node.Child(index);
    PrefetchChild(tree, node, index, child, key);
    path.steps[level] = {&node.page(), index};
    node = ReadUnder(tree, node, child.ref, level - 1);
  }
  const Gap gap = NodeSearch<true>().Run(pages, node.page(), key);
  path.height = top + 1;
  path.steps[0] = {&node.page(), gap.index};
  if (!gap.found) {
    CheckGap(pages, node.page(), gap);
    if (IsAtEdge(node, gap)) ConfirmRoute(pages, path);
  }
  return gap;
}

Gap SearchLeafImpl(const PageSource& pages, Node leaf, std::string_view key) {
  return NodeSearch<true>().Run(pages, leaf.page(), SearchKey(key));
}

bool DescendImpl(const Tree& tree, std::string_view key, Path& path) {
  return FindGap(tree, SearchKey(key), path).found;
}

std::string_view FindImpl(const Tree& tree, std::string_view key) {
  if (tree.root.count == 0) return {};
  Path path;
  const Gap gap = FindGap(tree, SearchKey(key), path);
  if (!gap.found) return {};
  const Entry entry = CheckedValue(*tree.pages, *path.steps[0].page, gap.index);
  if (HWY_LIKELY(!entry.in_extent)) return entry.value;
  return tree.pages->ReadExtent(Load<ExtentRef>(entry.value.data()));
}

// For a search that kept no path, and did not find its key.
HWY_NOINLINE void CheckMiss(const Tree& tree, std::string_view key, Node leaf, Gap gap) {
  if (!IsAtEdge(leaf, gap)) return CheckGap(*tree.pages, leaf.page(), gap);
  Path path;
  DescendImpl(tree, key, path);
}

// The lookups of one group, all at the same level of the tree.
class Lookups {
 public:
  static constexpr size_t kMax = 32;

  HWY_INLINE Lookups(const Tree& tree, std::span<const std::string_view> keys)
      : tree_(tree), pages_(*tree.pages), size_(keys.size()) {
    const Node root = ReadRoot(pages_, tree.root.ref, tree_.kind);
    level_ = root.level();
    for (size_t i = 0; i < size_; ++i) {
      keys_[i].Set(keys[i]);
      nodes_[i] = &root.page();
    }
  }

  HWY_INLINE void Run(std::optional<std::string_view>* values) {
    while (level_ > 0) {
      Search<false>([&](size_t i, Node node, Gap gap) {
        refs_[i] = node.Child(gap.index - 1).ref;
        Prefetch<2>(pages_.Locate(refs_[i]));
      });
      --level_;
      ReadChildren();
    }
    uint32_t in_extents = 0;
    Search<true>([&](size_t i, Node leaf, Gap gap) {
      if (!gap.found) {
        CheckMiss(tree_, keys_[i].view(), leaf, gap);
        return values[i].reset();
      }
      const Entry entry = CheckedValue(pages_, leaf.page(), gap.index);
      values[i].emplace(entry.value);
      in_extents |= uint32_t{entry.in_extent} << i;
    });
    if (in_extents != 0) ReadExtents(in_extents, values);
  }

 private:
  // Each step is taken for all the keys, while the memory for the next is on its way.
  template <bool kLeaf, typename Found>
  HWY_INLINE void Search(Found found) {
    const size_t size = size_;
    if (StaysCached(tree_, level_)) {
      for (size_t i = 0; i < size; ++i) {
        found(i, Node(*nodes_[i]), NodeSearch<kLeaf>().Run(pages_, *nodes_[i], keys_[i]));
      }
      return;
    }
    std::array<NodeSearch<kLeaf>, kMax> searches;
    std::array<bool, kMax> has_block;
    for (size_t i = 0; i < size; ++i) {
      const Page& node = *nodes_[i];
      has_block[i] = searches[i].ReadHints(node, keys_[i]);
      searches[i].PrefetchSlots(node);
    }
    std::array<uint8_t, kMax> tied;
    size_t tied_count = 0;
    for (size_t i = 0; i < size; ++i) {
      const Page& node = *nodes_[i];
      NodeSearch<kLeaf>& search = searches[i];
      if (HWY_LIKELY(has_block[i])) search.ReadBlock(node);
      if (kLeaf ? search.TiedWithSeveral(node) : search.tied()) {
        search.CountTies(node);
        search.PrefetchCells(node);
        tied[tied_count++] = i;
      } else {
        search.PrefetchResult(node);
      }
    }
    while (tied_count != 0) {
      for (const size_t i : std::span(tied).first(std::exchange(tied_count, 0))) {
        searches[i].ReadCells(pages_, *nodes_[i], keys_[i]);
        searches[i].PrefetchCells(*nodes_[i]);
        tied[tied_count] = i;
        tied_count += searches[i].tied() ? 1 : 0;
      }
    }
    for (size_t i = 0; i < size; ++i) {
      found(i, Node(*nodes_[i]), searches[i].Finish(pages_, *nodes_[i], keys_[i]));
    }
  }

  HWY_INLINE void ReadChildren() {
    std::array<pager::PageNumber, kMax> cold;
    size_t count = 0;
    const bool evicted = level_ == 0 && pager::PagesAreBeingEvicted();
    for (size_t i = 0; i < size_; ++i) {
      if (pages_.IsCold(refs_[i], evicted)) cold[count++] = refs_[i].page;
    }
    if (count > 1) pages_.ReadAhead({cold.data(), count});
    for (size_t i = 0; i < size_; ++i) {
      nodes_[i] = &ReadUnder(tree_, Node(*nodes_[i]), refs_[i], level_).page();
    }
  }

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

  const Tree& tree_;
  const PageSource& pages_;
  const size_t size_;
  int level_;
  std::array<PageRef, kMax> refs_;
  std::array<const Page*, kMax> nodes_;
  std::array<SearchKey, kMax> keys_;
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

void ConfirmRoute(const PageSource& pages, const Path& path) {
  // The lowest node that has another child on that side holds the bound that the answer rests on.
  // Below it only the outermost entries matter.
  const bool at_start = path.steps[0].index == 0;
  for (int level = 1; level < path.height; ++level) {
    const Node node = path.NodeAt(level);
    const int index = path.steps[level].index;
    if (index != (at_start ? 0 : node.count() - 1)) return pages.Confirm(node.page());
    if (!CellFollowsPrevious(node.page(), index)) pages.Confirm(node.page());
  }
}

const Page& VerifyUnder(const PageSource& pages, Node parent, PageRef child) {
  if (!pages.HasSeen(child)) pages.Confirm(parent.page());
  return pages.Read(child, ValidateNode);
}

HWY_EXPORT(SearchLeafImpl);
HWY_EXPORT(DescendImpl);
HWY_EXPORT(FindImpl);
HWY_EXPORT(FindManyImpl);

Gap SearchLeaf(const PageSource& pages, Node leaf, std::string_view key) {
  return HWY_DYNAMIC_DISPATCH(SearchLeafImpl)(pages, leaf, key);
}

bool Descend(const Tree& tree, std::string_view key, Path& path) {
  assert(tree.root.count != 0);
  return HWY_DYNAMIC_DISPATCH(DescendImpl)(tree, key, path);
}

std::string_view Find(const Tree& tree, std::string_view key) {
  return HWY_DYNAMIC_DISPATCH(FindImpl)(tree, key);
}

void FindMany(const Tree& tree, std::span<const std::string_view> keys,
              std::span<std::optional<std::string_view>> values) {
  assert(values.size() >= keys.size());
  if (tree.root.count == 0) return std::fill(values.begin(), values.end(), std::nullopt);
  HWY_DYNAMIC_DISPATCH(FindManyImpl)(tree, keys, values.data());
}

}  // namespace ortet::btree
#endif
