#include "pager/log/checkpointer.h"

#include <algorithm>

#include "pager/headers/headers.h"

namespace ortet::pager {

Checkpointer::Lock::Lock(Checkpointer& checkpointer) : in_handle_(checkpointer.mutex_) {
  in_file_.emplace(checkpointer.storage_.file(), locks::kCheckpoint, LockMode::kExclusive);
}

Checkpointer::Lock::Lock(Checkpointer& checkpointer, std::try_to_lock_t)
    : in_handle_(checkpointer.mutex_, std::try_to_lock) {
  if (!in_handle_) return;
  in_file_.emplace(checkpointer.storage_.file(), locks::kCheckpoint, LockMode::kExclusive,
                   std::try_to_lock);
}

void Checkpointer::Write(const CommitState& commit) {
  storage_.Flush();
  storage_.CheckMayWrite();
  WriteHeaders(storage_, commit);
  storage_.CheckMayWrite();
  settled_ = commit.id;
}

CommitState Checkpointer::Settle() {
  const Headers headers = ReadHeaders(storage_.file());
  const CommitState& newest = headers.newest();
  // After a failed flush, what the headers seem to hold may not be what the disk holds.
  const bool rewrite = !headers.agree() || storage_.poisoned();
  if (rewrite || settled_ != newest.id) FlushHeaders(storage_);
  if (rewrite) WriteHeaders(storage_, newest);
  storage_.CheckMayWrite();
  settled_ = newest.id;
  return newest;
}

bool Checkpointer::AgreesWith(const Tip& tip) const {
  return PeekHeaderId(storage_, 0) == tip.checkpoint && PeekHeaderId(storage_, 1) == tip.checkpoint;
}

void Checkpointer::TrimFile(const Tip& tip, uint64_t file_size, uint64_t slack) {
  const uint64_t needed = std::max(tip.state.page_count, PeekHeaderPageCount(storage_, 0));
  if (file_size <= BytesIn(needed + slack)) return;
  const Lock lock(*this, std::try_to_lock);
  if (!lock || !AgreesWith(tip)) return;
  const uint32_t checkpointed = ReadHeaders(storage_.file()).newest().page_count;
  const uint64_t size = BytesIn(std::max(tip.state.page_count, checkpointed));
  if (size < file_size) storage_.file().Truncate(size);
}

}  // namespace ortet::pager
