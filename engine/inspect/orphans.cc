#include "engine/inspect/orphans.h"

#include <algorithm>
#include <tuple>

namespace ortet::internal {
namespace {

using pager::Page;
using pager::PageNumber;

constexpr uint64_t kBatch = 64;

// A page in the wrong place counts, unless it is a copy of one that has been read in the right one.
bool IsOrphan(const Page& page, const std::vector<bool>& reached) {
  const auto number = pager::Number(page.number);
  return page.level == 0 && number < reached.size() && !reached[number] && btree::IsSound(page);
}

}  // namespace

Orphans FindOrphans(const btree::PageReader& pages, const std::vector<bool>& reached,
                    const std::vector<bool>& freed) {
  Orphans orphans;
  std::vector<Page> batch(kBatch);
  const auto search = [&](uint64_t first, uint64_t count) {
    const auto read = std::span(batch).first(count);
    if (btree::DamageFrom([&] { pages.Read(static_cast<PageNumber>(first), read); })) return false;
    for (const Page& page : read) {
      const auto position = static_cast<PageNumber>(first++);
      if (!IsOrphan(page, reached)) continue;
      const bool is_freed = !freed.empty() && freed[pager::Number(page.number)];
      orphans[page.tree].push_back({position, page.checksum, page.kind, page.birth, is_freed});
    }
    return true;
  };
  for (uint64_t first = 0; first < reached.size();) {
    uint64_t end = first;
    while (end < std::min<uint64_t>(first + kBatch, reached.size()) && !reached[end]) ++end;
    if (end > first && !search(first, end - first)) {
      for (uint64_t page = first; page < end; ++page) search(page, 1);
    }
    first = std::max(end, first + 1);
  }
  for (auto& [tree, leaves] : orphans) {
    std::ranges::stable_sort(leaves, [](const Orphan& a, const Orphan& b) {
      return std::tie(a.freed, b.birth) < std::tie(b.freed, a.birth);
    });
  }
  return orphans;
}

std::optional<btree::Node> Reread(const btree::PageReader& pages, const Orphan& orphan,
                                  Page& page) {
  if (btree::DamageFrom([&] { pages.Read(orphan.position, {&page, 1}); }) ||
      page.checksum != orphan.checksum || !btree::IsSound(page)) {
    return std::nullopt;
  }
  return btree::Node(page);
}

}  // namespace ortet::internal
