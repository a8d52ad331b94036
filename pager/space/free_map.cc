#include "pager/space/free_map.h"

#include <algorithm>
#include <utility>

#include "pager/base/error.h"

namespace ortet::pager {

void FreeMap::Reset(const Link& root, int level) {
  root_ = {root, nullptr};
  level_ = level;
  free_pages_ = root.runs.free;
  changed_nodes_ = 0;
}

FreeMap::Node& FreeMap::Load(Branch& branch, int level) {
  if (branch.node) return *branch.node;
  const Link link = branch.link;
  auto node = std::make_unique<Node>();
  if (level != 0) node->children.resize(kFanOut);
  if (link.has_page() && level == 0) {
    node->birth = pages_.Load(link.ref, SpaceRole::kMap, level, node->bits);
  } else if (link.has_page()) {
    Links links;
    node->birth = pages_.Load(link.ref, SpaceRole::kMap, level, links);
    for (size_t i = 0; i < kFanOut; ++i) node->children[i].link = links[i];
  }
  node->summary_stale = true;
  Branch loaded{link, std::move(node)};
  if (Summary(loaded, level) != link.runs) {
    ThrowDamage(link.ref.page, "its free pages are not those that its parent sums up");
  }
  branch = std::move(loaded);
  return *branch.node;
}

FreeMap::Node& FreeMap::Touch(Branch& branch, int level) {
  Node& node = Load(branch, level);
  if (!node.changed) {
    if (branch.link.has_page()) pages_.Retire(branch.link.ref.page, node.birth);
    node.changed = true;
    ++changed_nodes_;
  }
  node.summary_stale = true;
  return node;
}

const RunSummary& FreeMap::Summary(Branch& branch, int level) {
  RunSummary& runs = branch.link.runs;
  if (!branch.node || !std::exchange(branch.node->summary_stale, false)) return runs;
  if (level == 0) return runs = branch.node->bits.Summarize();
  runs = {};
  const uint64_t span = Span(level - 1);
  for (size_t i = 0; i < kFanOut; ++i) {
    runs.Append(i * span, Summary(branch.node->children[i], level - 1), span);
  }
  return runs;
}

void FreeMap::Add(PageRun run) {
  static_assert(Span(kMaxLevel) > UINT32_MAX);
  while (Span(level_) < run.end()) {
    Branch child = std::exchange(root_, {});
    Touch(root_, ++level_).children.front() = std::move(child);
  }
  Set(root_, level_, 0, run, true);
  free_pages_ += run.count;
}

void FreeMap::Remove(PageRun run) {
  Set(root_, level_, 0, run, false);
  free_pages_ -= run.count;
}

void FreeMap::Set(Branch& branch, int level, uint64_t base, PageRun run, bool free) {
  Node& node = Touch(branch, level);
  if (level == 0) {
    if (!node.bits.Set({static_cast<uint32_t>(run.first - base), run.count}, free)) {
      ThrowDamage(PageNumber{run.first}, "it is recorded as free twice");
    }
    return;
  }
  const uint64_t span = Span(level - 1);
  while (run.count != 0) {
    const uint64_t i = (run.first - base) / span;
    const auto count =
        static_cast<uint32_t>(std::min(run.end(), base + (i + 1) * span) - run.first);
    Set(node.children[i], level - 1, base + i * span, {run.first, count}, free);
    run = {run.first + count, run.count - count};
  }
}

std::optional<uint32_t> FreeMap::Find(uint32_t count) {
  if (free_pages_ < count || Summary(root_, level_).longest < count) return std::nullopt;
  Branch* branch = &root_;
  uint64_t base = 0;
  for (int level = level_; level > 0; --level) {
    const uint64_t span = Span(level - 1);
    RunSummary passed;
    uint64_t passed_span = 0;
    for (Branch& child : Load(*branch, level).children) {
      const RunSummary& runs = child.link.runs;
      if (passed.trailing + runs.leading >= count) return base + passed_span - passed.trailing;
      branch = &child;
      if (runs.longest >= count) break;
      passed.Append(passed_span, runs, span);
      passed_span += span;
    }
    base += passed_span;
  }
  return base + Load(*branch, 0).bits.Find(count);
}

const Bitmap& FreeMap::LeafOf(uint32_t page) {
  Branch* branch = &root_;
  for (int level = level_; level > 0; --level) {
    branch = &Load(*branch, level).children[page % Span(level) / Span(level - 1)];
  }
  return Load(*branch, 0).bits;
}

void FreeMap::TakeAll(uint32_t first, uint32_t end, std::vector<PageRun>& runs) {
  for (uint64_t at = first; at < std::min<uint64_t>(end, Span(level_));) {
    const uint64_t base = at - at % Bitmap::kBits;
    const PageRun found = LeafOf(at).NextRun(at - base);
    const uint64_t start = base + found.first;
    at = std::min<uint64_t>(base + found.end(), end);
    if (start >= at) continue;
    runs.push_back({static_cast<uint32_t>(start), static_cast<uint32_t>(at - start)});
    Remove(runs.back());
  }
}

void FreeMap::Take(uint32_t from, uint32_t max_pages, size_t max_runs, std::vector<PageRun>& runs) {
  const Bitmap& bits = LeafOf(from);
  const uint32_t base = from - from % Bitmap::kBits;
  for (uint32_t at = from - base; max_pages != 0 && max_runs != 0; --max_runs) {
    const PageRun found = bits.NextRun(at);
    if (found.count == 0) break;
    const PageRun run{base + found.first, std::min(found.count, max_pages)};
    Remove(run);
    runs.push_back(run);
    max_pages -= run.count;
    at = found.end();
  }
}

uint64_t FreeMap::FreeBelow(Branch& branch, int level, uint64_t end) {
  const RunSummary& runs = Summary(branch, level);
  if (runs.free == 0 || end == Span(level)) return runs.trailing;
  Node& node = Load(branch, level);
  if (level == 0) return node.bits.FreeBelow(end);
  const uint64_t span = Span(level - 1);
  uint64_t at = end;
  while (at != 0) {
    const uint64_t part = (at - 1) % span + 1;
    const uint64_t free = FreeBelow(node.children[(at - 1) / span], level - 1, part);
    at -= free;
    if (free < part) break;
  }
  return end - at;
}

void FreeMap::TouchAll(Branch& branch, int level) {
  if (!branch.node && !branch.link.has_page()) return;
  for (Branch& child : Touch(branch, level).children) TouchAll(child, level - 1);
}

void FreeMap::Prune() {
  Prune(root_, level_);
  // The root gives way to its first child when no other lists anything.
  while (level_ > 0 && root_.node && root_.node->changed &&
         Summary(root_.node->children.front(), level_ - 1).free == free_pages_) {
    for (size_t i = 1; i < kFanOut; ++i) {
      TouchAll(root_.node->children[i], level_ - 1);
      Prune(root_.node->children[i], level_ - 1);
    }
    Branch first = std::move(root_.node->children.front());
    root_ = std::move(first);
    --changed_nodes_;
    --level_;
  }
}

void FreeMap::Prune(Branch& branch, int level) {
  if (!branch.node || !branch.node->changed) return;
  const bool empty = Summary(branch, level).free == 0;
  for (Branch& child : branch.node->children) {
    if (empty) TouchAll(child, level - 1);
    Prune(child, level - 1);
  }
  if (!empty) return;
  branch = {};
  --changed_nodes_;
}

FreeMap::Link FreeMap::Save() {
  Save(root_, level_);
  changed_nodes_ = 0;
  return root_.link;
}

void FreeMap::Save(Branch& branch, int level) {
  if (!branch.node || !std::exchange(branch.node->changed, false)) return;
  Node& node = *branch.node;
  Summary(branch, level);
  node.birth = pages_.id();
  if (level == 0) {
    branch.link.ref = pages_.Store(SpaceRole::kMap, level, BytesOf(node.bits));
    return;
  }
  Links links;
  for (size_t i = 0; i < kFanOut; ++i) {
    Save(node.children[i], level - 1);
    links[i] = node.children[i].link;
  }
  branch.link.ref = pages_.Store(SpaceRole::kMap, level, BytesOf(links));
}

void FreeMap::Visit(Branch& branch, int level, uint64_t base, const SpaceVisitor& visitor) {
  if (!branch.link.has_page() && branch.link.runs == RunSummary{}) return;
  if (base > UINT32_MAX) ThrowDamage(branch.link.ref.page, "it maps pages that cannot exist");
  Node& node = Load(branch, level);
  visitor.own_page(branch.link.ref.page);
  for (size_t i = 0; i < node.children.size(); ++i) {
    Visit(node.children[i], level - 1, base + i * Span(level - 1), visitor);
  }
  for (PageRun run = node.bits.NextRun(0); run.count != 0; run = node.bits.NextRun(run.end())) {
    const PageRun placed{static_cast<uint32_t>(base + run.first), run.count};
    pages_.CheckRun(placed, branch.link.ref.page);
    visitor.free(placed);
  }
}

}  // namespace ortet::pager
