#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "ortet/options.h"
#include "pager/base/format.h"
#include "pager/base/page.h"
#include "pager/os/process.h"
#include "pager/pages/page_store.h"

namespace ortet::pager {

// A write transaction. It holds the writer's turn and keeps the file open until it is destroyed,
// and aborts unless committed. It may move between threads.
class Transaction : public PageStore {
 public:
  // A longer record is of no use to Commit.
  static constexpr size_t max_record_size() { return size_t{1} << 20; }

  virtual ~Transaction() = default;

  // The writer's turn belongs to the thread that last called this, or that began the transaction.
  void NoteUse() const {
    if (turn_holder_ != nullptr) turn_holder_->store(ThisThread(), std::memory_order_relaxed);
  }

  // The root of the commit on which this transaction builds.
  const Root& root() const { return root_; }

  // The birth of the pages it writes.
  TxnId id() const { return id_; }

  // What sealing every tree and calling WriteSealed would release.
  size_t dirty_bytes() const { return dirty_pages_ * kPageSize; }
  size_t budget_bytes() const { return budget_pages_ * kPageSize; }
  bool over_half_budget() const { return dirty_pages_ > budget_pages_ / 2; }

  // Call between operations. Pages and extents that the transaction both wrote and freed keep
  // their bytes until then, so a view passed to a write outlives that write.
  void EndOperation() {
    if (has_discards_) ReuseDiscards();
  }

  // For compaction, in a kLowest transaction. Used pages are neither free nor pending.
  virtual uint32_t page_count() const = 0;
  virtual uint64_t used_pages() const = 0;
  // Where a run of this many pages would go now: at page_count() if no hole fits.
  virtual PageNumber LowestFit(uint64_t pages) = 0;
  // Keeps the transaction from using the pages in [first, end) that are free now.
  virtual void Avoid(PageNumber first, PageNumber end) = 0;

  // A state to which the transaction can return. Only the pager looks inside.
  struct Savepoint {
    uint64_t era;
    uint64_t outer_era;
    size_t made;
    size_t kept;
    size_t freed;
  };

  // Savepoints nest. RollBackTo keeps its savepoint and Release ends it; both end all later ones.
  // They throw only bad_alloc.
  virtual Savepoint SetSavepoint() = 0;
  virtual void RollBackTo(const Savepoint& savepoint) = 0;
  virtual void Release(const Savepoint& savepoint) = 0;

  // Everything that `root` reaches must be sealed. `record` is what Replay needs to repeat the
  // changes; without one the commit is a checkpoint. If the root is the same, nothing is written.
  // Afterwards, even if it throws, the transaction may only be destroyed.
  virtual void Commit(const Root& root, std::optional<std::string_view> record,
                      Durability durability) = 0;

 protected:
  virtual void ReuseDiscards() = 0;

  Root root_{};
  TxnId id_{};
  size_t dirty_pages_ = 0;
  size_t budget_pages_ = 0;
  bool has_discards_ = false;
  std::atomic<uint64_t>* turn_holder_ = nullptr;  // Null in the pager's own transactions.
};

// Applies the changes in `records` to the trees under `root`, seals and writes their pages, and
// returns the new root. `records` is those of several commits, in order and joined end to end. It
// must not commit the transaction. It may be called on any thread for as long as the file is open.
using Replay = std::function<Root(Transaction&, const Root& root, std::string_view records)>;

}  // namespace ortet::pager
