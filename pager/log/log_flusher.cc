#include "pager/log/log_flusher.h"

#include <algorithm>

#include "pager/log/log.h"

namespace ortet::pager {

uint64_t LogFlusher::DurableEnd(const Tip& tip) {
  const std::scoped_lock lock(mutex_);
  const uint64_t here = flushed_.salt == tip.state.log.salt ? flushed_.end : 0;
  return std::min(std::max({here, tip.log_start, tip.log_durable}), tip.state.log.end);
}

void LogFlusher::Flush(Tip& tip) {
  const LogState& log = tip.state.log;
  if (log.open()) FlushLog(storage_, log, DurableEnd(tip));
  storage_.CheckMayWrite();
  tip.log_durable = log.end;
  const std::scoped_lock lock(mutex_);
  if (flushed_.salt != log.salt || flushed_.end < log.end) flushed_ = log;
}

void LogFlusher::FlushLatest() {
  storage_.CheckMayWrite();
  const uint64_t commits = deferred_commits_;
  Tip tip = ReadTip(storage_);
  Flush(tip);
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
