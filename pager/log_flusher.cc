#include "pager/log_flusher.h"

#include <algorithm>

#include "pager/log.h"

namespace ortet::pager {

uint64_t LogFlusher::DurableEnd(const Head& head) {
  const std::scoped_lock lock(mutex_);
  const uint64_t here = flushed_.salt == head.state.log.salt ? flushed_.end : 0;
  return std::min(std::max({here, head.log_start, head.log_durable}), head.state.log.end);
}

void LogFlusher::Flush(Head& head) {
  const LogState& log = head.state.log;
  if (log.open()) FlushLog(storage_, log, DurableEnd(head));
  storage_.CheckMayWrite();
  head.log_durable = log.end;
  const std::scoped_lock lock(mutex_);
  if (flushed_.salt != log.salt || flushed_.end < log.end) flushed_ = log;
}

void LogFlusher::FlushLatest() {
  storage_.CheckMayWrite();
  const uint64_t commits = deferred_commits_;
  Head head = ReadHead(storage_);
  Flush(head);
  flushed_commits_ = commits;
}

void LogFlusher::FlushDeferred() {
  if (flushed_commits_ != deferred_commits_) FlushLatest();
}

void LogFlusher::FlushLatestSoon() {
  constexpr std::chrono::milliseconds kDelay{750};
  ++deferred_commits_;
  if (scheduled_.exchange(true)) return;
  const bool queued = background_.Schedule(kDelay, [this] {
    scheduled_ = false;
    FlushLatest();
  });
  if (queued) return;
  scheduled_ = false;
  FlushLatest();
}

}  // namespace ortet::pager
