#pragma once

#include <cstdint>
#include <vector>

#include "ortet/options.h"
#include "pager/space/free_map.h"
#include "pager/space/pending.h"
#include "pager/space/pins.h"

namespace ortet::pager {

// Up to this many pages, a commit tries to place them in one run and write them in one call.
inline constexpr size_t kSmallCommitPages = 12;

// The page allocator. Its root page holds a few spare runs and the latest freed pages, so a small
// commit mostly rewrites that page alone. It serves one transaction at a time, and keeps what it
// has read for the next. After an exception it refuses to Save.
class FreeSpace {
 public:
  // Starts on the free space of `base`, for the transaction `id`. `pins` includes the base. With an
  // overlay in `files`, every page comes from the end of the file.
  void Begin(const PageFiles& files, const CommitState& base, TxnId id, Pins pins,
             Placement placement);

  uint32_t page_count() const { return page_count_; }

  // One page, of about `expected` that will be asked for in a row.
  PageNumber TakePage(size_t expected);
  PageRun TakeRun(uint64_t count);

  // Transaction describes these two.
  uint32_t LowestFit(uint64_t count);
  void Avoid(uint32_t first, uint32_t end);

  // Pages that no commit has seen, which may be reused at once.
  void Return(PageRun run);
  // Pages that the base can see.
  void Free(PageRun run, TxnId birth);

  // Takes every page below `file_pages` that the base does not use out of reach until all earlier
  // commits are unpinned. For a recovery beside readers of commits that the base knows nothing of.
  void Quarantine(uint32_t file_pages);

  // Sets the commit's free space and page count, and returns the pages to write for them.
  std::span<const Page> Save(CommitState& commit);

  // Whether this object has itself made every commit so far, from an empty file on. Only then is a
  // broken invariant our own mistake, and not possibly a forged file's.
  bool is_self_made() const { return is_self_made_; }
  void NotePublished(const CommitState& commit) {
    if (is_self_made_) last_self_made_ = commit;
  }

  uint64_t used_pages() const;
  uint64_t PagesHeldBy(TxnId id) const { return pending_.PagesHeldBy(id, pins_); }

  // These two describe what Begin found. Reusable pages are free, or pending but seen by no pin.
  uint64_t CountReusable() const;
  void Visit(const SpaceVisitor& visitor);

 private:
  struct RootPage;

  auto BeginChange();
  void Load(PageRef root);
  void Restock(size_t expected);
  std::vector<PageRun>::iterator ChooseSpare(size_t expected);
  void ReclaimOnce();
  bool ReclaimMore(size_t list_pages);
  void ReleaseReusable();
  bool IsInTheWay(uint32_t page) const;
  void Release(PageRun run);
  void MoveSpareToMap(size_t keep);
  void RefillFromMap(size_t expected);
  PageRun Grow(uint64_t count);
  void CutOffFreeEnd();
  bool InvariantsHold() const;

  SpacePages pages_;
  FreeMap map_{pages_};
  Pending pending_{pages_};
  std::vector<PageRun> spare_;  // Free, but not in the map. Descending.
  std::vector<PageRun> reusable_;
  PageRef root_;
  TxnId root_birth_{};
  uint32_t page_count_ = 0;
  std::optional<TxnId> saved_as_;  // The commit that all this still describes.

  // A small commit expects to take as many pages as the one before, and to take them in a row.
  size_t taken_ = 0;
  size_t taken_last_time_ = 0;
  uint32_t next_page_ = 0;

  Pins pins_;
  bool lowest_ = false;
  bool grow_only_ = false;
  bool reclaimed_ = false;
  bool saving_ = false;
  bool left_gap_ = false;
  bool broken_ = false;
  bool is_self_made_ = false;
  CommitState last_self_made_;
};

}  // namespace ortet::pager
