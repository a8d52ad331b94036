#include "pager/read/readers.h"

#include <algorithm>
#include <cassert>

#include "absl/cleanup/cleanup.h"
#include "pager/base/error.h"
#include "pager/headers/headers.h"
#include "pager/log/log.h"
#include "pager/log/recovery.h"
#include "pager/os/process.h"

namespace ortet::pager {
namespace {

// How long an unused pin may hold back other processes.
constexpr std::chrono::milliseconds kIdlePinLife{100};

}  // namespace

void View::ReleaseOrphan() const { owner_.DropOrphans(1); }

std::atomic<uint64_t>& View::CounterOfThisThread() {
  return counters_[ThisThread() % counters_.size()].readers;
}

bool View::idle() const {
  return std::ranges::all_of(
      counters_, [](const Counter& counter) { return (counter.readers & ~kOrphaned) == 0; });
}

Readers::Readers(Storage& storage, Background& background, const Options& options,
                 const Replay& replay)
    : storage_(storage), background_(background), options_(options), replay_(replay) {}

Snapshot Readers::Begin() {
  if (View* const view = current_.load(std::memory_order_acquire)) [[likely]] {
    std::atomic<uint64_t>& counter = view->CounterOfThisThread();
    const uint64_t before = counter++;
    // A view is retired only if it is found idle after it has stopped being current.
    if (current_ == view && IsLatest(storage_, view->id())) [[likely]] {
      return {*view, counter};
    }
    // If the handle was closed in between, this reader was counted among the orphans.
    if ((counter-- & ~before & CommitPages::kOrphaned) != 0) DropOrphans(1);
  }
  return BeginSlowly();
}

Snapshot Readers::BeginSlowly() {
  const std::scoped_lock lock(mutex_);
  if (closed_) ThrowClosed();
  View& view = ChooseView();
  storage_.mappings().ExpireMarks();
  std::atomic<uint64_t>& counter = view.CounterOfThisThread();
  ++counter;
  Snapshot snapshot(view, counter);
  RetireIdleViews(view.id());
  RetireLater();
  return snapshot;
}

View& Readers::LatestView() {
  private_ = nullptr;
  View* view = current_;
  if (view != nullptr && IsLatest(storage_, view->id())) return *view;
  const CommitState state = PinLatestLocked().state;
  absl::Cleanup unpin = [&] { UnpinLocked(state.id); };
  current_ = view = &NewView(state, state.id, {&storage_, state.page_count});
  std::move(unpin).Cancel();
  return *view;
}

View& Readers::ChooseView() {
  for (;;) {
    if (!vouching_) vouching_ = TryVouch(storage_);
    if (vouching_) return LatestView();
    if (UpdatePrivateView()) return *private_;
  }
}

bool Readers::UpdatePrivateView() {
  const CommitState checkpoint = ReadHeaders(storage_.file()).newest();
  if (private_ != nullptr && private_->pinned_ == checkpoint.id &&
      !FindNextCommit(storage_, private_->state())) {
    return true;
  }
  PinLocked(checkpoint.id);
  absl::Cleanup unpin = [&] { UnpinLocked(checkpoint.id); };
  std::optional<PrivateCommit> replayed =
      ReplayPrivately(storage_, checkpoint, replay_, options_.memory_budget);
  if (!replayed) return false;
  const PageFiles files{&storage_, replayed->state.page_count, replayed->overlay.get(),
                        checkpoint.page_count};
  private_ = &NewView(replayed->state, checkpoint.id, files);
  private_->overlay_ = std::move(replayed->overlay);
  std::move(unpin).Cancel();
  return true;
}

View& Readers::NewView(const CommitState& state, TxnId pinned, const PageFiles& files) {
  assert(pin_counts_.contains(pinned) && pinned <= state.id);
  if (retired_.empty()) retired_.push_back(std::make_unique<View>(*this));
  View& view = *retired_.back();
  view.Attach(files);
  view.state_ = state;
  view.root_ = state.root;
  view.id_ = state.id;
  static std::atomic<uint64_t> views_made;
  view.serial_ = ++views_made;
  view.pinned_ = pinned;
  live_.push_back(std::move(retired_.back()));
  retired_.pop_back();
  return view;
}

void Readers::RetireIdleViews(TxnId keep) {
  retired_.reserve(retired_.size() + live_.size());  // So that nothing below throws.
  for (std::unique_ptr<View>& view : live_) {
    const bool is_current = view.get() == current_;
    if (view.get() == private_ || (is_current && view->id() >= keep) || !view->idle()) continue;
    if (is_current) current_ = nullptr;
    if (is_current && !view->idle()) continue;
    UnpinLocked(view->pinned_);
    view->overlay_.reset();
    retired_.push_back(std::move(view));
  }
  std::erase(live_, nullptr);
  assert(InvariantsHold());
}

void Readers::RetireLater() {
  const size_t lasting = private_ != nullptr && private_->idle() ? 1 : 0;
  if (retirement_scheduled_ || live_.size() == lasting) return;
  retirement_scheduled_ = background_.Schedule(kIdlePinLife, [this] {
    const std::scoped_lock lock(mutex_);
    retirement_scheduled_ = false;
    storage_.mappings().ExpireMarks();
    RetireIdleViews(kNever);
    RetireLater();
  });
}

void Readers::PinLocked(TxnId id) {
  if (!pin_counts_.contains(id)) LockShared(storage_.file(), PinLock(id));
  ++pin_counts_[id];
}

void Readers::UnpinLocked(TxnId id) {
  const auto pin = pin_counts_.find(id);
  assert(pin != pin_counts_.end() && pin->second != 0);
  if (--pin->second != 0) return;
  pin_counts_.erase(pin);
  FileLock::Unlock(storage_.file(), PinLock(id));
}

Tip Readers::PinLatestLocked() {
  // A pin counts only if it was there before the next commit was published: any writer that can
  // reuse this commit's pages looks for pins after that.
  for (;;) {
    const Tip tip = ReadTip(storage_);
    PinLocked(tip.state.id);
    const std::optional<Tip> again = FindTip(storage_);
    if (again && again->state.id == tip.state.id) return tip;
    UnpinLocked(tip.state.id);
  }
}

Tip Readers::PinLatest() {
  const std::scoped_lock lock(mutex_);
  return PinLatestLocked();
}

void Readers::Unpin(TxnId id) {
  const std::scoped_lock lock(mutex_);
  UnpinLocked(id);
}

Pins Readers::AllPins(TxnId keep) {
  Pins pins = Pins::OfOthers(storage_.file());
  const std::scoped_lock lock(mutex_);
  RetireIdleViews(keep);
  for (const auto& [id, count] : pin_counts_) pins.Add(id);
  return pins;
}

void Readers::KeepWhileRead(std::shared_ptr<void> handle) {
  // Until the readers have been counted, those that end must not take the count to zero.
  constexpr uint64_t kUncounted = uint64_t{1} << 62;
  uint64_t readers = 0;
  orphans_ = kUncounted;
  kept_handle_ = std::move(handle);
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    current_ = nullptr;
    for (const std::unique_ptr<View>& view : live_) {
      for (View::Counter& counter : view->counters_) {
        readers += counter.readers.fetch_or(CommitPages::kOrphaned);
      }
    }
  }
  DropOrphans(kUncounted - readers);
}

void Readers::DropOrphans(uint64_t count) {
  // This may destroy the Readers.
  if (orphans_.fetch_sub(count) == count) std::shared_ptr<void>(std::move(kept_handle_)).reset();
}

}  // namespace ortet::pager
