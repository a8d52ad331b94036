// Deciding whether the tip can be trusted, and what to do when it cannot. A handle that knows the
// tip to be right "vouches" for it, by holding a shared lock that later handles look for.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "pager/draft/transaction.h"
#include "pager/log/checkpointer.h"
#include "pager/storage/storage.h"

namespace ortet::pager {

// Vouches for the tip if another handle does, or if the file was closed cleanly. Never waits for
// a recovery, and needs only read permission.
bool TryVouch(Storage& storage);

// Vouches for the tip, after calling `recover` if TryVouch would not.
void VouchOrRecover(Storage& storage, const std::function<void()>& recover);

// Replays the log on the newest checkpoint, writes a checkpoint of the result and publishes it. The
// caller holds the writer and checkpoint locks. `tip_in_use` means that handles are still open, as
// they can be after a failed flush.
void Recover(Storage& storage, Checkpointer& checkpointer, const Replay& replay,
             size_t memory_budget, bool tip_in_use);

struct PrivateCommit {
  CommitState state;
  std::unique_ptr<Storage> overlay;  // Null if the log is empty.
};

// Replays the log into memory, on a checkpoint that the caller has just pinned. Returns nothing if
// a writer has got in the way.
std::optional<PrivateCommit> ReplayPrivately(Storage& storage, const CommitState& checkpoint,
                                             const Replay& replay, size_t memory_budget);

}  // namespace ortet::pager
