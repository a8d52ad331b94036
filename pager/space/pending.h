#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pager/space/pins.h"
#include "pager/space/space_pages.h"

namespace ortet::pager {

// Freed pages that a commit may still need. A few lie loose in the free space's root. The rest are
// in lists, each filed under the oldest pinned commit that can see its pages, and a list is not
// read again until that pin is gone: a long reader costs later commits nothing.
class Pending {
 public:
  struct List {
    TxnId holder{};
    PageRef first;  // Page 0 if there is none.
    uint64_t pages = 0;
  };
  static constexpr size_t kMaxLists = 32;
  static constexpr size_t kMaxLoose = 112;

  explicit Pending(SpacePages& pages) : pages_(pages) {}

  void Reset(std::span<const List> lists, std::span<const Freed> loose);

  std::span<const List> lists() const { return lists_; }
  std::span<const Freed> loose() const { return loose_; }

  void Add(const Freed& freed) { loose_.push_back(freed); }

  // These move what no pin can see to `reusable`: the loose entries, or those in up to `max_pages`
  // pages of lists whose holder is gone. The second returns false if there is no such list.
  void ReclaimLoose(const Pins& pins, std::vector<PageRun>& reusable, size_t from = 0);
  bool ReclaimListed(const Pins& pins, size_t max_pages, std::vector<PageRun>& reusable);

  // Keeps everything from reuse until all commits before this transaction's are unpinned.
  void HoldAll();

  uint64_t total_pages() const;
  uint64_t PagesHeldBy(TxnId holder, const Pins& pins) const;

  // The root has room for kMaxLoose loose entries. Returns how many pages Save will store.
  size_t MoveExcessToLists(const Pins& pins);
  void Save();
  std::span<const std::vector<Freed>> unsaved() const { return unsaved_; }

  // Skips the lists whose holder is in `skipped`.
  void Visit(const SpaceVisitor& visitor, const Pins& skipped) const;

 private:
  struct ListPage;

  TxnId LoadPage(PageRef ref, ListPage& page) const;
  void PopPage(List& list, std::vector<Freed>& entries);
  void Coalesce();
  size_t ListFor(TxnId holder, const Pins& pins);

  SpacePages& pages_;
  std::vector<Freed> loose_;
  std::vector<List> lists_;
  std::vector<std::vector<Freed>> unsaved_;  // For each list, until Save.
};

}  // namespace ortet::pager
