#include "pager/checkpointer.h"

#include <algorithm>

#include "pager/headers.h"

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
  WriteSlots(storage_, commit);
  storage_.CheckMayWrite();
  settled_ = commit.id;
}

CommitState Checkpointer::Settle() {
  const Slots slots = ReadSlots(storage_.file());
  const CommitState& newest = slots.newest();
  // After a failed flush, what the slots seem to hold may not be what the disk holds.
  const bool rewrite = !slots.agree() || storage_.poisoned();
  if (rewrite || settled_ != newest.id) FlushSlots(storage_);
  if (rewrite) WriteSlots(storage_, newest);
  storage_.CheckMayWrite();
  settled_ = newest.id;
  return newest;
}

bool Checkpointer::AgreesWith(const Head& head) const {
  return PeekSlotId(storage_, 0) == head.checkpoint && PeekSlotId(storage_, 1) == head.checkpoint;
}

void Checkpointer::TrimFile(const Head& head, uint64_t file_size, uint64_t slack) {
  const uint64_t needed = std::max(head.state.page_count, PeekSlotPageCount(storage_, 0));
  if (file_size <= BytesIn(needed + slack)) return;
  const Lock lock(*this, std::try_to_lock);
  if (!lock || !AgreesWith(head)) return;
  const uint32_t checkpointed = ReadSlots(storage_.file()).newest().page_count;
  const uint64_t size = BytesIn(std::max(head.state.page_count, checkpointed));
  if (size < file_size) storage_.file().Truncate(size);
}

}  // namespace ortet::pager
