#pragma once

#include <atomic>
#include <mutex>

#include "pager/background.h"
#include "pager/head.h"

namespace ortet::pager {

// Makes log records durable, whichever handle wrote them. Any thread may use it.
class LogFlusher {
 public:
  LogFlusher(Storage& storage, Background& background)
      : storage_(storage), background_(background) {}

  // How far the log is known to be durable. A flush outside a commit cannot tell the head.
  uint64_t DurableEnd(const Head& head);

  // Flushes every record up to the head's commit, and notes that in `head`.
  void Flush(Head& head);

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
