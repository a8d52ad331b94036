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
  void FlushLatestSoon();

 private:
  Storage& storage_;
  Background& background_;
  std::atomic<bool> scheduled_ = false;
  std::mutex mutex_;
  LogState flushed_;
};

}  // namespace ortet::pager
