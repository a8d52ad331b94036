// What always holds of free space and pins. Each function asserts its rules one by one, so that a
// failure names its rule, and returns true so that the call can itself be an assertion.
#ifndef NDEBUG

#include <algorithm>
#include <cassert>
#include <functional>
#include <ranges>
#include <vector>

#include "pager/space/free_space.h"

namespace ortet::pager {

bool Pins::InvariantsHold() const {
  for (const Span& span : spans_) assert(span.begin < span.end);
  for (const auto& [lower, higher] : std::views::pairwise(spans_)) assert(lower.end < higher.begin);
  return true;
}

// Looks only at the nodes that this transaction has changed, and at loaded ones where `elsewhere`
// leads, so it reads nothing from the file.
bool FreeMap::InvariantsHold(std::span<const PageRun> elsewhere, uint32_t page_count) const {
  size_t changed = 0;
  const auto sum_up = [&](this const auto& self, const Branch& branch, int level) -> RunSummary {
    if (!branch.node || !branch.node->changed) {
      assert(branch.link.has_page() || branch.link.runs == RunSummary{});
      return branch.link.runs;
    }
    ++changed;
    RunSummary runs = level == 0 ? branch.node->bits.Summarize() : RunSummary{};
    uint64_t span = 0;
    for (const Branch& child : branch.node->children) {
      runs.Append(span, self(child, level - 1), Span(level - 1));
      span += Span(level - 1);
    }
    assert(branch.node->summary_stale || runs == branch.link.runs);
    return runs;
  };
  const RunSummary total = sum_up(root_, level_);
  assert(total.free == free_pages_);
  assert(changed == changed_nodes_);

  const auto any_free = [](this const auto& self, const Branch& branch, int level, uint64_t begin,
                           uint64_t end) -> bool {
    if (!branch.node || begin >= end) return false;
    if (!branch.node->summary_stale && branch.link.runs.free == 0) return false;
    if (level == 0) return branch.node->bits.NextRun(begin).first < end;
    const uint64_t span = Span(level - 1);
    for (uint64_t base = begin - begin % span; base < end; base += span) {
      if (self(branch.node->children[base / span], level - 1, std::max(begin, base) - base,
               std::min(end - base, span))) {
        return true;
      }
    }
    return false;
  };
  for (const PageRun run : elsewhere) {
    assert(!any_free(root_, level_, run.first, std::min(run.end(), Span(level_))));
  }
  assert(!any_free(root_, level_, 0, kFirstDataPage));
  assert(!any_free(root_, level_, page_count, Span(level_)));
  return true;
}

// Holds once Save has reserved its pages. Pending entries that stay in the file are not read.
bool FreeSpace::InvariantsHold() const {
  if (!is_self_made_) return true;
  assert(std::ranges::is_sorted(spare_, std::greater(), &PageRun::first));
  assert(reusable_.empty());

  std::vector<PageRun> runs = spare_;
  for (const PageNumber page : pages_.reserved) runs.push_back({Number(page), 1});
  const auto add_pending = [&](const Freed& entry) {
    assert(entry.birth <= entry.freed && entry.freed <= pages_.id());
    runs.push_back(entry.run);
  };
  std::ranges::for_each(pending_.loose(), add_pending);
  std::ranges::for_each(std::views::join(pending_.unsaved()), add_pending);

  // No page is in two places: spare, reserved, pending or in the map.
  std::ranges::sort(runs, {}, &PageRun::first);
  for (const auto& [lower, higher] : std::views::pairwise(runs))
    assert(lower.end() <= higher.first);
  assert(map_.InvariantsHold(runs, page_count_));

  uint64_t unused = map_.free_pages();
  for (const PageRun run : runs) {
    assert(run.IsDataWithin(page_count_));
    unused += run.count;
  }
  for (const Pending::List& list : pending_.lists()) {
    assert((list.pages == 0) == (list.first.page == PageNumber{}));
    unused += list.pages;
  }
  assert(kFirstDataPage + unused <= page_count_);
  return true;
}

}  // namespace ortet::pager

#endif
