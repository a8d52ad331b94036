#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "pager/space/bitmap.h"
#include "pager/space/space_pages.h"

namespace ortet::pager {

// The free pages, findable by position and by size: a copy-on-write radix tree of bitmaps in which
// each link sums up the runs below it. Nodes are read when first needed.
class FreeMap {
 public:
  // With no free page below it, a link needs no node, and its page is 0.
  struct Link {
    PageRef ref;
    RunSummary runs;

    bool has_page() const { return ref.page != PageNumber{}; }
  };
  static constexpr int kMaxLevel = 3;

  explicit FreeMap(SpacePages& pages) : pages_(pages) {}

  void Reset(const Link& root, int level);

  int level() const { return level_; }
  uint32_t free_pages() const { return free_pages_; }

  // Add throws DataLoss if a page is free already.
  void Add(PageRun run);
  void Remove(PageRun run);

  // The lowest place at which `count` pages in a row are free.
  std::optional<uint32_t> Find(uint32_t count);

  // Removes neighbouring runs from the free page `from` upwards, and appends them to `runs`.
  void Take(uint32_t from, uint32_t max_pages, size_t max_runs, std::vector<PageRun>& runs);

  // The same for every free page in [first, end).
  void TakeAll(uint32_t first, uint32_t end, std::vector<PageRun>& runs);

  // How many free pages lie just below `end`.
  uint32_t FreeBelow(uint32_t end) {
    return end > Span(level_) ? 0 : FreeBelow(root_, level_, end);
  }

  // Counts every node as changed, so that Save moves it.
  void TouchAll() { TouchAll(root_, level_); }
  // Drops the changed nodes that list nothing.
  void Prune();
  // How many pages Save will store.
  size_t changed_nodes() const { return changed_nodes_; }
  Link Save();

  void Visit(const SpaceVisitor& visitor) { Visit(root_, level_, 0, visitor); }

  // No page of `elsewhere` may be free here.
  bool InvariantsHold(std::span<const PageRun> elsewhere, uint32_t page_count) const;

 private:
  static constexpr size_t kFanOut = SpacePages::kBodySize / sizeof(Link);
  using Links = std::array<Link, kFanOut>;

  // How many pages a node covers.
  static constexpr uint64_t Span(int level) {
    return level == 0 ? Bitmap::kBits : kFanOut * Span(level - 1);
  }

  struct Node;
  struct Branch {
    Link link;
    std::unique_ptr<Node> node;
  };
  // A leaf's body is a Bitmap, and an inner node's is Links.
  struct Node {
    Bitmap bits;
    std::vector<Branch> children;
    TxnId birth{};
    bool changed = false;
    bool summary_stale = false;
  };

  Node& Load(Branch& branch, int level);
  Node& Touch(Branch& branch, int level);
  const Bitmap& LeafOf(uint32_t page);
  const RunSummary& Summary(Branch& branch, int level);
  void Set(Branch& branch, int level, uint64_t base, PageRun run, bool free);
  uint64_t FreeBelow(Branch& branch, int level, uint64_t end);
  void TouchAll(Branch& branch, int level);
  void Prune(Branch& branch, int level);
  void Save(Branch& branch, int level);
  void Visit(Branch& branch, int level, uint64_t base, const SpaceVisitor& visitor);

  SpacePages& pages_;
  Branch root_;
  int level_ = 0;
  uint32_t free_pages_ = 0;
  size_t changed_nodes_ = 0;
};

}  // namespace ortet::pager
