#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "pager/draft/run_buffer.h"
#include "pager/draft/transaction.h"
#include "pager/pages/mapped_pages.h"
#include "pager/space/free_space.h"

namespace ortet::pager {

// A commit in the making: its dirty pages, what it has written and freed, and its savepoints.
// Committing is left to a subclass; the pager's own drafts just call Finish.
class Draft : public MappedPages<Transaction> {
 public:
  struct Plan {
    PageFiles files;
    CommitState base;
    TxnId id;
    Pins pins;
    Placement placement;
    size_t memory_budget;
  };

  Draft(Plan plan, FreeSpace& space);

  std::string_view ReadExtent(const ExtentRef& ref) const final;
  std::string_view ConfirmExtent(const ExtentRef& ref) const final;

  Page* Writable(PageRef ref) override;
  Page& Allocate(PageRef& ref) final;
  void Free(PageRef ref, const Page& page) final;
  PageRef Seal(PageRef ref) final;
  void WriteSealed() final;
  ExtentRef AddExtent(std::string_view bytes) final;
  void FreeExtent(const ExtentRef& ref) final;

  uint32_t page_count() const final { return space_.page_count(); }
  uint64_t used_pages() const final { return space_.used_pages(); }
  PageNumber LowestFit(uint64_t pages) final { return PageNumber{space_.LowestFit(pages)}; }
  void Avoid(PageNumber first, PageNumber end) final { space_.Avoid(Number(first), Number(end)); }

  Savepoint SetSavepoint() final;
  void RollBackTo(const Savepoint& savepoint) final;
  void Release(const Savepoint& savepoint) final;

  void Commit(const Root& root, std::optional<std::string_view> record,
              Durability durability) override;

  Placement placement() const { return placement_; }

  // Call before writing to newly allocated pages other than through this draft.
  void WriteBuffered() { buffer_.Write(); }

  // Writes the free space, and returns the commit, with the base's log. Nothing is flushed.
  CommitState Finish(const Root& root);

 private:
  // Each savepoint starts a new era. What was made in an era before the latest savepoint's must
  // not change. A frame that is not in use has era 0.
  using Era = uint64_t;

  // A frame if `count` is 0, and otherwise pages that this transaction placed in the file.
  struct Owned {
    uint32_t first;
    uint32_t count;
  };

  const Page& Verify(PageRef ref, Validator validate) const final;
  void ReuseDiscards() final;

  bool has_savepoint() const { return oldest_writable_ != 1; }
  Era EraOf(Owned owned) const;
  void NoteMade(Owned owned);
  void GiveUp(Owned owned);
  void Discard(Owned owned);
  void FreeRun(PageRun run, TxnId birth);
  void CountKept(Owned owned, int change);
  void ReuseDiscardedFrames();
  void MapNewPages();
  bool InvariantsHold() const;

  FreeSpace& space_;
  const CommitState base_;
  const Placement placement_;
  const size_t full_budget_;

  Chunks arena_;
  std::vector<uint32_t> free_frames_;
  std::vector<Era> frame_eras_;
  std::vector<const Page*> sealed_;
  mutable RunBuffer buffer_;
  std::vector<Freed> freed_;  // Of the base's pages.
  // Given up during this operation, which may still be reading them.
  std::vector<uint32_t> discarded_frames_;
  std::vector<PageRun> discarded_runs_;

  Era era_ = 1;
  Era oldest_writable_ = 1;
  // These are kept only while there is a savepoint.
  std::vector<Owned> made_;
  std::vector<Owned> kept_;  // Given up, but a rollback may bring it back.
  size_t kept_frames_ = 0;
  struct PlacedRun {
    Era era;
    uint32_t count;
  };
  std::unordered_map<uint32_t, PlacedRun> placed_runs_;
};

}  // namespace ortet::pager
