#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "ortet/options.h"
#include "pager/draft/transaction.h"
#include "pager/headers/tip.h"
#include "pager/os/background.h"
#include "pager/pages/mapped_pages.h"
#include "pager/read/snapshot.h"
#include "pager/space/pins.h"

namespace ortet::pager {

class Readers;

// A pinned commit and the count of its readers. The object is reused but never freed, so a reader
// may count itself in without a lock, and check afterwards that the view is still the current one.
class View final : public MappedPages<CommitPages> {
 public:
  explicit View(Readers& owner) : MappedPages(MappedReader::Trust::kRecent), owner_(owner) {}

  static const View& Of(const Snapshot& snapshot) {
    return static_cast<const View&>(snapshot.pages());
  }

  const CommitState& state() const { return state_; }
  void ReleaseOrphan() const override;

 private:
  friend class Readers;

  // Threads spread over these, so that they share no cache line.
  struct alignas(64) Counter {
    std::atomic<uint64_t> readers = 0;
  };

  std::atomic<uint64_t>& CounterOfThisThread();
  bool idle() const;

  Readers& owner_;
  CommitState state_;
  TxnId pinned_{};
  std::unique_ptr<Storage> overlay_;
  std::array<Counter, 16> counters_;
};

// A handle's snapshots, and the pins that it holds for them. Any thread may use it.
class Readers {
 public:
  Readers(Storage& storage, Background& background, const Options& options, const Replay& replay);

  // The tip may be trusted from now on.
  void NoteVouching() { vouching_ = true; }

  Snapshot Begin();

  // Pins the latest commit without a snapshot.
  Tip PinLatest();
  void Unpin(TxnId id);

  // The pins of this handle and all others. Idle views older than `keep` are let go first.
  Pins AllPins(TxnId keep);

  // Refuses new snapshots, and keeps `handle` until the last one ends.
  void KeepWhileRead(std::shared_ptr<void> handle);

 private:
  friend class View;

  // These need the mutex.
  void PinLocked(TxnId id);
  void UnpinLocked(TxnId id);
  Tip PinLatestLocked();
  View& LatestView();
  View& ChooseView();
  bool UpdatePrivateView();
  View& NewView(const CommitState& state, TxnId pinned, const PageFiles& files);
  void RetireIdleViews(TxnId keep);
  // For as long as there are readers, a timer retires idle views and expires marks.
  void RetireLater();
  bool InvariantsHold() const;

  Snapshot BeginSlowly();
  void DropOrphans(uint64_t count);

  Storage& storage_;
  Background& background_;
  const Options& options_;
  const Replay& replay_;
  std::atomic<View*> current_ = nullptr;

  alignas(64) std::mutex mutex_;
  bool vouching_ = false;
  bool closed_ = false;
  bool retirement_scheduled_ = false;
  View* private_ = nullptr;  // Instead of current_, while no one vouches.
  std::vector<std::unique_ptr<View>> live_;
  std::vector<std::unique_ptr<View>> retired_;
  std::map<TxnId, size_t> pin_counts_;  // The kernel's locks do not nest.

  std::atomic<uint64_t> orphans_ = 0;  // Snapshots that have outlived Close.
  std::shared_ptr<void> kept_handle_;
};

}  // namespace ortet::pager
