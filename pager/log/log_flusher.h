#pragma once

#include <atomic>
#include <mutex>

#include "pager/headers/tip.h"
#include "pager/os/background.h"

namespace ortet::pager {

// Makes log records durable, whichever handle wrote them. Any thread may use it.
class LogFlusher {
 public:
  LogFlusher(Storage& storage, Background& background)
      : storage_(storage), background_(background) {}

  // How far the log is known to be durable. A flush outside a commit cannot tell the tip.
  uint64_t DurableEnd(const Tip& tip);

  // Flushes every record up to the tip's commit, and notes that in `tip`.
  void Flush(Tip& tip);

  void FlushLatest();
  // Call after each deferred commit.
  void FlushLatestSoon();
  // Does nothing if all of this handle's deferred commits are known to be durable.
  void FlushDeferred();

 private:
  Storage& storage_;
  Background& background_;
  std::atomic<bool> scheduled_ = false;
  std::mutex mutex_;
  LogState flushed_;
  std::atomic<uint64_t> deferred_commits_ = 0;
  std::atomic<uint64_t> flushed_commits_ = 0;  // At least this many of those.
};

}  // namespace ortet::pager
