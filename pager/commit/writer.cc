#include "pager/commit/writer.h"

#include <cassert>
#include <format>

#include "absl/cleanup/cleanup.h"
#include "pager/base/error.h"
#include "pager/commit/commit_policy.h"
#include "pager/headers/headers.h"
#include "pager/log/log.h"
#include "pager/log/recovery.h"

namespace ortet::pager {

Writer::Writer(Storage& storage, Readers& readers, Background& background, bool has_name,
               const Options& options)
    : storage_(storage),
      readers_(readers),
      background_(background),
      options_(options),
      has_name_(has_name),
      turns_(storage.file()),
      checkpointer_(storage),
      flusher_(storage, background) {}

void Writer::Open(const Replay& replay) {
  VouchOrRecover(storage_, [&] { RecoverWithLocks(replay, false); });
  if (IsHeld(storage_.file(), locks::kFailedFlush)) storage_.Poison();
  if (storage_.AcceptFailureCounter()) RecoverWithLocks(replay, true);
  storage_.file().Lock(locks::kWritableHandle, LockMode::kShared);
}

void Writer::RecoverWithLocks(const Replay& replay, bool tip_in_use) {
  const TurnQueue::Turn turn(turns_, options_.write_timeout);
  const Checkpointer::Lock lock(checkpointer_);
  if (!storage_.AcceptFailureCounter() && tip_in_use) return;
  Recover(storage_, checkpointer_, replay, options_.memory_budget, tip_in_use);
}

void Writer::Close() {
  File& file = storage_.file();
  // The lock that stood in for the failure counter is about to go.
  if (storage_.poisoned() && !storage_.AcceptFailureCounter()) storage_.Poison();
  if (!has_name_ || storage_.poisoned() || !storage_.may_write()) return;
  // Of two handles that close at once, at least one finds itself the last.
  FileLock::Unlock(file, locks::kWritableHandle);
  if (commits_ != 0) flusher_.FlushLatest();
  if (file.FindLock(locks::kWritableHandle) || turns_.taken() || !file.SizeIfInPlace()) return;

  std::optional<TurnQueue::Turn> turn;
  try {
    turn.emplace(turns_, std::chrono::milliseconds(0));
  } catch (const Error& error) {
    if (error.code() == absl::StatusCode::kDeadlineExceeded) return;
    throw;
  }
  Tip tip = CatchUp();
  if (tip.state.log.open()) {
    CommitState commit = tip.state;
    commit.id = After(commit.id);
    commit.log = {.ring = commit.log.ring};
    tip = CommitByCheckpoint(commit);
  }
  const bool mostly_log = commits_ != 0 && tip.state.log.ring.count > tip.state.page_count / 2;
  if (mostly_log || policy::WorthShrinking(unused_pages_, tip.state.page_count)) ShrinkFile(tip);
  checkpointer_.TrimFile(tip, file.Size(), 0);
}

Tip Writer::CatchUp() {
  assert(turns_.IsHeldHere());
  storage_.CheckMayWrite();
  outcome_unknown_ = false;
  Tip tip = ReadTip(storage_);
  if (!checkpointer_.AgreesWith(tip)) AdoptHeaders(tip);
  while (const std::optional<CommitState> next = FindNextCommit(storage_, tip.state)) {
    tip.state = *next;
    flusher_.Flush(tip);
    Publish(storage_, tip);
  }
  return tip;
}

void Writer::AdoptHeaders(Tip& tip) {
  // A checkpoint under way in the background is left to finish. A header that is ahead of the tip
  // is a commit whose writer died, and has to be adopted now.
  std::optional<Checkpointer::Lock> lock;
  if (std::max(PeekHeaderId(storage_, 0), PeekHeaderId(storage_, 1)) > tip.state.id) {
    lock.emplace(checkpointer_);
  } else if (!lock.emplace(checkpointer_, std::try_to_lock)) {
    return;
  }
  storage_.CheckMayWrite();
  const CommitState checkpoint = checkpointer_.Settle();
  if (checkpoint.id > tip.state.id) {
    tip = Tip::AtCheckpoint(checkpoint);
    Publish(storage_, tip);
  } else if (checkpoint.id > tip.checkpoint) {
    tip.checkpoint = checkpoint.id;
    tip.log_start = checkpoint.log.end;
  }
}

Draft::Plan Writer::PlanAfter(const Tip& base, Placement placement) {
  const CommitState& state = base.state;
  // Pins first: a checkpointer writes a header before it drops its pin, so one or the other is
  // seen.
  Pins pins = readers_.AllPins(state.id);
  for (const TxnId id :
       {PeekHeaderId(storage_, 0), PeekHeaderId(storage_, 1), base.checkpoint, state.id}) {
    if (id <= state.id) pins.Add(id);
  }
  return {{&storage_, state.page_count}, state, After(state.id), std::move(pins), placement,
          options_.memory_budget};
}

void Writer::Commit(const Tip& base, Draft& draft, const Root& root,
                    std::optional<std::string_view> record, Durability durability) {
  assert(turns_.IsHeldHere());
  const bool lowest = draft.placement() == Placement::kLowest;
  if (root == base.state.root && !lowest) {
    // Its writes may repeat those of a deferred commit, which then has to be made durable.
    if (durability == Durability::kSync) flusher_.FlushLatest();
    return Abort(base);
  }
  storage_.CheckMayWrite();

  const LogState& log = base.state.log;
  const uint64_t used_pages = space_.used_pages();
  const uint64_t limit = std::max(policy::LogLimit(used_pages), log.capacity());
  const uint64_t record_size = record ? RecordSize(record->size()) : 0;
  // A handle that commits only once is better off without opening the log.
  const bool wants_log = has_name_ && !lowest && (log.open() || commits_ != 0);
  const bool loggable = wants_log && record && record_size <= limit / 2;
  const uint64_t log_used = base.log_used() + record_size;
  const bool outgrown = loggable && log_used > log.capacity() / 2 && log.capacity() < limit;
  const bool logged = loggable && log.open() && !outgrown && log_used <= log.capacity() &&
                      space_.PagesHeldBy(base.checkpoint) <= policy::HeldPagesOverdue(used_pages);

  PageRun ring = log.ring;
  if (lowest) ring = ReplaceRing(base.state, 0);
  if (outgrown) {
    draft.WriteBuffered();
    ring = ReplaceRing(base.state, policy::NextLogSize(log.capacity(), record_size, limit));
  }
  CommitState commit = draft.Finish(root);
  const uint64_t file_size = CheckInPlaceAndExtend(commit);
  if (!logged) {
    commit.log =
        ring.count != 0 && (loggable || log.open()) ? OpenLog(ring) : LogState{.ring = ring};
  }
  Tip tip;
  try {
    tip = logged ? CommitToLog(base, commit, *record, durability) : CommitByCheckpoint(commit);
  } catch (const Error& error) {
    if (!outcome_unknown_) throw;
    throw Error(error.code(), std::format("{}; the commit may still take effect", error.what()));
  }
  ++commits_;
  space_.NotePublished(tip.state);
  AfterCommit(tip, file_size, lowest);
}

Tip Writer::CommitToLog(const Tip& base, const CommitState& commit, std::string_view record,
                        Durability durability) {
  Tip tip = base;
  tip.log_durable = flusher_.DurableEnd(base);
  tip.state = commit;
  outcome_unknown_ = true;
  AppendRecord(storage_, tip.state, tip.log_durable, record);
  if (durability == Durability::kSync) flusher_.Flush(tip);
  Publish(storage_, tip);
  if (durability == Durability::kDeferred) flusher_.FlushLatestSoon();
  return tip;
}

Tip Writer::CommitByCheckpoint(const CommitState& commit) {
  const Checkpointer::Lock lock(checkpointer_);
  storage_.CheckMayWrite();
  outcome_unknown_ = true;
  checkpointer_.Write(commit);
  const Tip tip = Tip::AtCheckpoint(commit);
  Publish(storage_, tip);
  return tip;
}

PageRun Writer::ReplaceRing(const CommitState& base, uint64_t bytes) {
  const PageRun ring = bytes == 0 ? PageRun{} : space_.TakeRun(bytes / kPageSize);
  try {
    ClearRing(storage_, ring);
  } catch (const Error& error) {
    // The commit itself may still fit on the disk.
    if (error.code() != absl::StatusCode::kResourceExhausted) throw;
    space_.Return(ring);
    return base.log.ring;
  }
  // No snapshot reads the log, so only the base needs it.
  if (base.log.ring.count != 0) space_.Free(base.log.ring, base.id);
  return ring;
}

uint64_t Writer::CheckInPlaceAndExtend(const CommitState& commit) {
  const std::optional<uint64_t> size = storage_.file().SizeIfInPlace();
  if (!size) {
    throw Error(absl::StatusCode::kFailedPrecondition,
                "the database's file has been deleted, moved or replaced since it was opened");
  }
  storage_.CoverPages(commit.page_count, *size);
  return *size;
}

void Writer::AfterCommit(Tip tip, uint64_t file_size, bool was_lowest) {
  const CommitState& state = tip.state;
  const uint64_t used_pages = space_.used_pages();
  unused_pages_ = state.page_count - used_pages;
  peak_used_pages_ = was_lowest ? used_pages : std::max(peak_used_pages_, used_pages);
  try {
    if (policy::WorthShrinking(peak_used_pages_ - used_pages, state.page_count)) {
      peak_used_pages_ = used_pages;
      ShrinkFile(tip);
    }
    checkpointer_.TrimFile(tip, file_size, was_lowest ? 0 : policy::TrimSlack(state.page_count));
  } catch (const std::exception&) {
    // The commit stands, so this is not the caller's error.
    background_.Schedule({}, [error = std::current_exception()] { std::rethrow_exception(error); });
    return;
  }
  if (tip.checkpoint == state.id) return;
  if (tip.log_used() > state.log.capacity() / 2 ||
      space_.PagesHeldBy(tip.checkpoint) > policy::HeldPagesDue(used_pages)) {
    CheckpointSoon();
  }
}

void Writer::ShrinkFile(Tip& tip) {
  // The first round frees the log and moves the free space's own pages down, and the second can
  // then cut off where they were.
  for (int round = 0; round < 2; ++round) {
    Draft draft(PlanAfter(tip, Placement::kLowest), space_);
    ReplaceRing(tip.state, 0);
    CommitState commit = draft.Finish(tip.state.root);
    commit.log = {};
    CheckInPlaceAndExtend(commit);
    tip = CommitByCheckpoint(commit);
    space_.NotePublished(commit);
  }
  unused_pages_ = 0;
}

void Writer::Abort(const Tip& base) noexcept {
  if (outcome_unknown_ || space_.page_count() <= base.state.page_count) return;
  try {
    if (storage_.may_write()) checkpointer_.TrimFile(base, storage_.file().Size(), 0);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a later commit trims it.
  }
}

void Writer::CheckpointSoon() {
  if (checkpoint_scheduled_.exchange(true)) return;
  const bool queued = background_.Schedule({}, [this] {
    const absl::Cleanup done = [this] { checkpoint_scheduled_ = false; };
    CheckpointLatest();
  });
  if (!queued) checkpoint_scheduled_ = false;
}

void Writer::CheckpointLatest() {
  const Checkpointer::Lock lock(checkpointer_, std::try_to_lock);
  if (!lock || !storage_.may_write()) return;
  const Tip tip = readers_.PinLatest();
  const absl::Cleanup unpin = [&] { readers_.Unpin(tip.state.id); };
  // Until a writer has taken note of the last checkpoint, another would hide it from writers while
  // it could still be on the disk.
  if (tip.checkpoint != tip.state.id && checkpointer_.AgreesWith(tip)) {
    checkpointer_.Write(tip.state);
  }
}

}  // namespace ortet::pager
