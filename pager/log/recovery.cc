#include "pager/log/recovery.h"

#include <algorithm>
#include <thread>

#include "pager/base/error.h"
#include "pager/draft/draft.h"
#include "pager/headers/headers.h"
#include "pager/headers/tip.h"
#include "pager/log/log.h"

namespace ortet::pager {
namespace {

bool HasVoucher(const Storage& storage) { return IsHeld(storage.file(), locks::kVoucher); }

// After a clean close the tip equals both headers and the log is shut: nothing needs recovery.
bool WasClosedCleanly(const Storage& storage, const Headers& headers) {
  const CommitState& checkpoint = headers.newest();
  if (!headers.agree() || checkpoint.log.open() || storage.poisoned()) return false;
  const std::optional<Tip> tip = FindTip(storage);
  return tip && tip->state == checkpoint;
}

// Reading the headers first refuses a foreign or truncated file before its mapping is touched.
bool MayVouch(const Storage& storage) {
  const Headers headers = ReadHeaders(storage.file());
  return HasVoucher(storage) || WasClosedCleanly(storage, headers);
}

// The caller holds the recovery lock, so no recovery starts between the look and the lock.
bool VouchIfMay(Storage& storage) {
  if (!MayVouch(storage)) return false;
  storage.file().Lock(locks::kVoucher, LockMode::kShared);
  return true;
}

CommitState ReplayOn(Draft& draft, const Replay& replay, const LogContent& log) {
  return draft.Finish(log.records == 0 ? draft.root() : replay(draft, draft.root(), log.payloads));
}

}  // namespace

bool TryVouch(Storage& storage) {
  while (MayVouch(storage)) {
    // With nothing to recover, whoever holds this lock exclusively is about to let go.
    const FileLock lock(storage.file(), locks::kRecovery, LockMode::kShared, std::try_to_lock);
    if (lock) return VouchIfMay(storage);
    if (!HasVoucher(storage)) break;
    std::this_thread::yield();
  }
  return false;
}

void VouchOrRecover(Storage& storage, const std::function<void()>& recover) {
  if (TryVouch(storage)) return;
  const FileLock lock = LockForRecovery(storage.file());
  if (VouchIfMay(storage)) return;
  recover();
  storage.file().Lock(locks::kVoucher, LockMode::kShared);
}

void Recover(Storage& storage, Checkpointer& checkpointer, const Replay& replay,
             size_t memory_budget, bool tip_in_use) {
  const CommitState checkpoint = checkpointer.Settle();
  const LogContent log = ReadLog(storage, checkpoint);
  CommitState commit = checkpoint;
  commit.id = After(checkpoint.id, log.records + 1);
  if (tip_in_use) {
    const TxnId published = ReadTip(storage).state.id;
    commit.id = std::max(commit.id, After(published));
    commit.id = After(commit.id, (Number(commit.id) - Number(published) + 1) % 2);
  }
  if (log.records != 0 || tip_in_use) {
    // Only pages that the checkpoint leaves free are written, so this can be done again.
    Pins pins = Pins::OfOthers(storage.file());
    pins.Add(checkpoint.id);
    FreeSpace space;
    const PageFiles files{&storage, checkpoint.page_count};
    Draft draft({files, checkpoint, commit.id, pins, Placement::kAdjacent, memory_budget}, space);
    if (tip_in_use) space.Quarantine(storage.file().Size() / kPageSize);
    commit = ReplayOn(draft, replay, log);
    storage.CoverPages(commit.page_count, storage.file().Size());
  }
  commit.log = {.ring = checkpoint.log.ring};
  checkpointer.Write(commit);

  const Tip tip = Tip::AtCheckpoint(commit);
  if (tip_in_use) {
    Publish(storage, tip);
  } else {
    storage.Write(BytesIn(kTipPage), EncodeBothCopies(tip));
  }
  if (storage.poisoned()) storage.ClearPoison();
}

std::optional<PrivateCommit> ReplayPrivately(Storage& storage, const CommitState& checkpoint,
                                             const Replay& replay, size_t memory_budget) {
  // If the checkpoint is still the newest, neither its log nor its pages have been reused.
  const auto has_moved = [&] { return ReadHeaders(storage.file()).newest().id != checkpoint.id; };
  LogContent log;
  try {
    log = ReadLog(storage, checkpoint);
  } catch (const Error&) {
    // A record that was being appended can look damaged, but not twice.
    if (has_moved() || HasVoucher(storage)) return std::nullopt;
    log = ReadLog(storage, checkpoint);
  }
  if (has_moved()) return std::nullopt;
  if (log.records == 0) return PrivateCommit{checkpoint, nullptr};

  auto overlay = std::make_unique<Storage>(NewMemoryFile());
  Pins pins;
  pins.Add(checkpoint.id);
  FreeSpace space;
  const PageFiles files{&storage, checkpoint.page_count, overlay.get(), checkpoint.page_count};
  const TxnId id = After(checkpoint.id, log.records);
  Draft draft({files, checkpoint, id, pins, Placement::kAdjacent, memory_budget}, space);
  CommitState state = ReplayOn(draft, replay, log);
  state.log = log.state;
  return PrivateCommit{state, std::move(overlay)};
}

}  // namespace ortet::pager
