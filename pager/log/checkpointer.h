#pragma once

#include <mutex>
#include <optional>

#include "pager/headers/tip.h"
#include "pager/os/file_lock.h"
#include "pager/storage/storage.h"

namespace ortet::pager {

// Moves the headers forward, and cuts off the end of the file once neither needs it.
class Checkpointer {
 public:
  // Excludes all other threads and processes.
  class Lock {
   public:
    explicit Lock(Checkpointer& checkpointer);
    Lock(Checkpointer& checkpointer, std::try_to_lock_t);

    explicit operator bool() const { return in_file_ && *in_file_; }

   private:
    std::unique_lock<std::mutex> in_handle_;
    std::optional<FileLock> in_file_;
  };

  explicit Checkpointer(Storage& storage) : storage_(storage) {}

  // These two need the Lock. Write makes a commit's pages durable, and then both headers.
  void Write(const CommitState& commit);
  // Finishes what a checkpointer that died may have left undone, and returns the checkpoint.
  CommitState Settle();

  // Whether both headers hold the checkpoint that the tip names.
  bool AgreesWith(const Tip& tip) const;

  // Needs the writer lock. Does nothing if a checkpoint is under way, or if no more than `slack`
  // pages would go.
  void TrimFile(const Tip& tip, uint64_t file_size, uint64_t slack);

 private:
  Storage& storage_;
  std::mutex mutex_;
  std::optional<TxnId> settled_;  // The last that this handle made durable in both headers.
};

}  // namespace ortet::pager
