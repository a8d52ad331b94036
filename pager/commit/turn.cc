#include "pager/commit/turn.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "pager/base/error.h"
#include "pager/os/file_lock.h"
#include "pager/os/poll.h"

namespace ortet::pager {
namespace {

using Clock = std::chrono::steady_clock;
using Deadline = std::optional<Clock::time_point>;

// A thread that has just handed its transaction to another still looks like the holder.
constexpr std::chrono::milliseconds kHandOverGrace{500};

// For this long a handle may take a free turn without looking who waits, which saves a system call.
constexpr std::chrono::microseconds kStreak{500};

void LockBy(File& file, ByteRange range, Deadline deadline) {
  if (!deadline) return file.Lock(range, LockMode::kExclusive);
  if (!PollUntil(*deadline, [&] { return file.TryLock(range, LockMode::kExclusive); })) {
    throw WriteTimeout();
  }
}

// Whoever waits holds a second lock, which keeps the last writer from taking the turn straight
// back.
void LockOutOtherHandles(File& file, Deadline deadline) {
  const absl::Cleanup leave_line = [&] { FileLock::Unlock(file, locks::kNextWriter); };
  static_assert(locks::kNextWriter.offset + 1 == locks::kWriter.offset);
  if (file.TryLock({locks::kNextWriter.offset, 2}, LockMode::kExclusive)) return;
  LockBy(file, locks::kNextWriter, deadline);
  LockBy(file, locks::kWriter, deadline);
}

}  // namespace

struct TurnQueue::Line {
  // Under ProcessMutex.
  static std::map<FileId, std::weak_ptr<Line>>& All() {
    static auto& lines = *new std::map<FileId, std::weak_ptr<Line>>;
    return lines;
  }

  void Enter(Deadline deadline) {
    std::unique_lock lock(mutex);
    if (!std::exchange(taken, true)) return;
    Waiter me;
    waiters.push_back(&me);
    const auto served = [&] { return me.served; };
    if (!deadline) return me.wake.wait(lock, served);
    if (me.wake.wait_until(lock, *deadline, served)) return;
    std::erase(waiters, &me);
    throw WriteTimeout();
  }

  void Leave() {
    const std::scoped_lock lock(mutex);
    holder.store(0, std::memory_order_relaxed);
    taken = !waiters.empty();
    if (!taken) return;
    waiters.front()->served = true;
    waiters.front()->wake.notify_one();
    waiters.pop_front();
  }

  struct Waiter {
    std::condition_variable wake;
    bool served = false;
  };

  const ForkWatch fork;
  std::mutex mutex;
  std::deque<Waiter*> waiters;
  bool taken = false;
  std::atomic<uint64_t> holder = 0;
};

TurnQueue::TurnQueue(File& file) : file_(file) {
  const std::scoped_lock lock(ProcessMutex());
  std::weak_ptr<Line>& known = Line::All()[file.id()];
  line_ = known.lock();
  if (!line_ || line_->fork.inherited()) known = line_ = std::make_shared<Line>();
}

TurnQueue::~TurnQueue() {
  const std::scoped_lock lock(ProcessMutex());
  if (line_.use_count() == 1) Line::All().erase(file_.id());
  line_.reset();
}

bool TurnQueue::IsHeldHere() const {
  return line_->holder.load(std::memory_order_relaxed) == ThisThread();
}

bool TurnQueue::IsKeptHere(Timeout timeout) const {
  const auto grace = std::min(kHandOverGrace, timeout.value_or(kHandOverGrace));
  return IsHeldHere() && !PollUntil(Clock::now() + grace, [&] { return !IsHeldHere(); });
}

void TurnQueue::CheckNotHolder(Timeout timeout) const {
  if (!IsKeptHere(timeout)) return;
  throw Error(absl::StatusCode::kFailedPrecondition,
              "this thread has a write transaction open on the file, and would wait for itself");
}

bool TurnQueue::taken() const {
  return line_->holder.load(std::memory_order_relaxed) != 0 || file_.FindLock(locks::kWriter);
}

TurnQueue::Turn::Turn(TurnQueue& queue, Timeout timeout) : queue_(queue) {
  Deadline deadline;
  if (timeout) deadline = Clock::now() + *timeout;
  queue.CheckNotHolder(timeout);
  queue.line_->Enter(deadline);
  absl::Cleanup leave = [&] { queue.line_->Leave(); };
  const Clock::time_point now = Clock::now();
  if (now > queue.last_in_line_ + kStreak ||
      !queue.file_.TryLock(locks::kWriter, LockMode::kExclusive)) {
    queue.last_in_line_ = now;
    LockOutOtherHandles(queue.file_, deadline);
  }
  std::move(leave).Cancel();
  holder().store(ThisThread(), std::memory_order_relaxed);
}

std::atomic<uint64_t>& TurnQueue::Turn::holder() const { return queue_.line_->holder; }

TurnQueue::Turn::~Turn() {
  if (queue_.fork_.inherited()) return;
  FileLock::Unlock(queue_.file_, locks::kWriter);
  queue_.line_->Leave();
}

}  // namespace ortet::pager
