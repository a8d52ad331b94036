#include "btree/read/read_ahead.h"

#include <algorithm>
#include <vector>

#include "pager/os/disk_activity.h"

namespace ortet::btree {
namespace {

constexpr uint64_t kMaxPagesOfOneExtent = 64;
constexpr uint64_t kFirstWindowPages = 16;
constexpr uint64_t kMaxWindowPages = 1024;

}  // namespace

void ReadChildrenAhead(const PageSource& pages, Node node, int begin, int end, bool even_if_seen) {
  std::array<pager::PageNumber, kMaxEntriesInNode> cold;
  size_t count = 0;
  for (int i = begin; i < end; ++i) {
    const PageRef ref = node.Child(i).ref;
    if (pages.IsCold(ref, even_if_seen)) cold[count++] = ref.page;
  }
  if (count != 0) pages.ReadAhead({cold.data(), count});
}

void ReadExtentsAhead(const PageSource& pages, std::span<const ExtentRef> extents) {
  std::vector<pager::PageNumber> cold;
  const bool evicted = pager::PagesAreBeingEvicted();
  for (const ExtentRef& extent : extents) {
    if (pages.HasSeen(extent) && !evicted) continue;
    for (uint32_t i = 0; i < std::min(extent.pages(), kMaxPagesOfOneExtent); ++i) {
      cold.push_back(pager::PageNumber{Number(extent.first) + i});
    }
  }
  std::ranges::sort(cold);
  if (cold.size() > 1) pages.ReadAhead(cold);
}

void ValueReadAhead::Before(const PageSource& pages, Node leaf, int i, int step) {
  const std::optional<ExtentRef> current = leaf.ValueExtent(i);
  if (!current || (leaf_ == &leaf.page() && (unrequested_ - i) * step > 0)) return;
  if (pages.HasSeen(*current) && !pager::PagesAreBeingEvicted()) {
    constexpr int kUncheckedEntries = 16;
    leaf_ = &leaf.page();
    unrequested_ = i + kUncheckedEntries * step;
    return;
  }

  std::vector<ExtentRef> coming;
  for (uint64_t total = 0; total < window_pages_ && i >= 0 && i < leaf.count(); i += step) {
    if (const std::optional<ExtentRef> extent = leaf.ValueExtent(i)) {
      coming.push_back(*extent);
      total += extent->pages();
    }
  }
  ReadExtentsAhead(pages, coming);
  leaf_ = &leaf.page();
  unrequested_ = i;
  window_pages_ = std::clamp(2 * window_pages_, kFirstWindowPages, kMaxWindowPages);
}

}  // namespace ortet::btree
