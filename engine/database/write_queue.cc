#include "engine/database/write_queue.h"

#include <algorithm>
#include <exception>
#include <format>
#include <utility>

#include "engine/base/errors.h"
#include "engine/database/at_exit.h"
#include "engine/database/engine.h"
#include "engine/database/write_callback.h"
#include "engine/txn/txn_state.h"
#include "pager/os/process.h"

namespace ortet::internal {
namespace {

using Clock = std::chrono::steady_clock;

// Bounds how long the first caller waits for later ones.
constexpr size_t kMaxBatch = 1024;
constexpr std::chrono::microseconds kLongestWait{40};
constexpr size_t kBatchesAfterVainWait = 8;

// Marks a thread that leads a queue. A callback may write to another database, so these nest.
class Leading {
 public:
  explicit Leading(const WriteQueue* queue)
      : queue_(queue), outer_(std::exchange(innermost_, this)) {}
  Leading(const Leading&) = delete;
  Leading& operator=(const Leading&) = delete;
  ~Leading() { innermost_ = outer_; }

  static bool Any() { return innermost_ != nullptr; }
  static bool Includes(const WriteQueue* queue) {
    const Leading* mark = innermost_;
    while (mark != nullptr && mark->queue_ != queue) mark = mark->outer_;
    return mark != nullptr;
  }

 private:
  static inline thread_local const Leading* innermost_ = nullptr;
  const WriteQueue* const queue_;
  const Leading* const outer_;
};

// A status that shares no memory with another thread's. Without a message it needs none at all.
absl::Status FreshStatus(absl::StatusCode code, absl::string_view message) noexcept {
  try {
    return {code, message};
  } catch (const std::bad_alloc&) {
    return {code, ""};
  }
}

}  // namespace

struct WriteQueue::Request {
  Clock::time_point arrival = Clock::now();
  const Database::WriteCallback* callback = nullptr;
  bool started = false;
  Outcome outcome;

  // From Write: the request is answered by moving it back to its caller's list.
  Requests* home = nullptr;
  std::condition_variable wake;

  // From WriteAsync.
  Database::WriteCallback owned_callback;
  std::optional<std::promise<absl::Status>> promise;

  bool blocks() const { return home != nullptr; }
};

WriteQueue::WriteQueue(Engine& engine)
    : engine_(engine), flushes_(engine.pager().options().durability == Durability::kSync) {}

WriteQueue::~WriteQueue() = default;

absl::Status WriteQueue::Write(const Database::WriteCallback& callback) {
  Requests own;
  absl::Status refusal = Guard([&] {
    engine_.pager().CheckMayWait();
    const auto request = own.emplace(own.end());
    request->callback = &callback;
    request->home = &own;
    const std::function<bool()> is_answered = [&] { return !own.empty(); };

    Lock lock(mutex_);
    if (closed_) pager::ThrowClosed();
    waiting_.splice(waiting_.end(), own);
    arrived_.notify_one();
    if (!Await(lock, request->wake, DeadlineFromNow(), is_answered) && !request->started) {
      waiting_.erase(request);
      throw pager::WriteTimeout();
    }
    Await(lock, request->wake, std::nullopt, is_answered);
  });
  if (!refusal.ok()) return refusal;
  Outcome& outcome = own.front().outcome;
  if (outcome.exception) std::rethrow_exception(outcome.exception);
  return std::move(outcome.status);
}

std::future<absl::Status> WriteQueue::WriteAsync(Database::WriteCallback callback) {
  engine_.pager().CheckWritable();
  NoteAsyncWrite();
  Requests own;
  const auto request = own.emplace(own.end());
  request->owned_callback = std::move(callback);
  request->callback = &request->owned_callback;
  std::future<absl::Status> future = request->promise.emplace().get_future();

  Lock lock(mutex_);
  AwaitRoom(lock);
  waiting_.splice(waiting_.end(), own);
  const bool needs_this_thread = !has_leader_ && !PassLead();
  if (needs_this_thread && engine_.pager().HoldsTurn()) {
    own.splice(own.end(), waiting_, request);
    Refuse("cannot start a background thread", absl::StatusCode::kResourceExhausted);
  }
  ++unfinished_;
  if (needs_this_thread) Lead(lock);
  if (ProcessIsExiting()) AwaitUnlessInTheWay(lock, [this] { return unfinished_ == 0; });
  return future;
}

void WriteQueue::AwaitRoom(Lock& lock) {
  // What a queued callback adds is part of accepted work, but an endless chain must not hold up
  // the end.
  if (Leading::Includes(this) && (closed_ || ProcessIsExiting())) {
    if (follow_ups_left_ == 0 || (!has_work() && closed_)) pager::ThrowClosed();
    --follow_ups_left_;
    return;
  }
  const auto may_go_on = [this] {
    return closed_ || unfinished_ < (ProcessIsExiting() ? 1 : kRoom);
  };
  if (may_go_on()) {
    if (closed_) pager::ThrowClosed();
    return;
  }
  // Another database's callback does not wait either: two queues could wait for each other.
  if (Leading::Any() || engine_.pager().HoldsTurn()) {
    if (unfinished_ < kMostUnfinished) return;
    Refuse(std::format("{} writes are queued, which is the limit for a thread that has a write "
                       "transaction open",
                       kMostUnfinished),
           absl::StatusCode::kResourceExhausted);
  }
  if (!Await(lock, finished_, DeadlineFromNow(), may_go_on)) throw pager::WriteTimeout();
  if (closed_) pager::ThrowClosed();
}

bool WriteQueue::AwaitAsync() {
  Lock lock(mutex_);
  return AwaitUnlessInTheWay(lock, [this] { return unfinished_ == 0; });
}

bool WriteQueue::Close() {
  Lock lock(mutex_);
  closed_ = true;
  finished_.notify_all();
  if (AwaitUnlessInTheWay(lock, [this] { return !has_work() && unfinished_ == 0; })) return true;
  closes_file_ = true;
  return false;
}

absl::Status WriteQueue::TakeFailure() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(failure_, absl::OkStatus());
}

WriteQueue::Deadline WriteQueue::DeadlineFromNow() const {
  return engine_.pager().options().write_timeout.transform(
      [](std::chrono::milliseconds timeout) { return Clock::now() + timeout; });
}

// A thread that has to wait anyway takes a free lead, so it needs no background thread to be free.
// With a deadline, it does so only if its own request is first.
bool WriteQueue::Await(Lock& lock, std::condition_variable& wake, Deadline deadline,
                       const std::function<bool()>& done) {
  while (!done()) {
    if (!has_leader_ && !waiting_.empty() && (!deadline || &waiting_.front().wake == &wake)) {
      Lead(lock);
    } else if (!deadline) {
      wake.wait(lock);
    } else if (Clock::now() < *deadline) {
      wake.wait_until(lock, *deadline);
    } else {
      return false;
    }
  }
  return true;
}

bool WriteQueue::AwaitUnlessInTheWay(Lock& lock, const std::function<bool()>& done) {
  if (done() || Leading::Includes(this)) return done();
  if (has_work()) {
    lock.unlock();
    const bool holds_turn = engine_.pager().KeepsTurn();
    lock.lock();
    if (holds_turn && has_work()) return done();
  }
  return Await(lock, finished_, std::nullopt, done);
}

void WriteQueue::Lead(Lock& lock) {
  const Leading leading(this);
  for (bool passed = false; !passed && !has_leader_ && !waiting_.empty();) {
    has_leader_ = true;
    Requests batch;
    TakeNext(batch);
    lock.unlock();
    Run(batch);
    if (engine_.pager().inherited()) {  // A callback has forked, and this is the child.
      pager::Abandon(std::make_shared<Requests>(std::move(batch)));
      engine_.pager().CheckWritable();
    }
    lock.lock();
    has_leader_ = false;
    AnswerBlocked(batch);
    passed = PassLead();
    AnswerAsync(lock, batch);
  }
}

void WriteQueue::TakeNext(Requests& batch) {
  batch.splice(batch.end(), waiting_, waiting_.begin());
  batch.back().started = true;
}

void WriteQueue::Run(Requests& batch) noexcept {
  absl::Status failure;
  try {
    failure = Guard([&] { RunInOneTransaction(batch); });
  } catch (const std::bad_alloc&) {
    failure = absl::ResourceExhaustedError("");
  } catch (const std::exception& error) {
    failure = FreshStatus(absl::StatusCode::kInternal, error.what());
  }
  if (failure.ok()) return;
  // A callback's own error goes too: it may rest on earlier writes that have now never happened.
  for (Request& request : batch) {
    request.outcome = {FreshStatus(failure.code(), failure.message()), nullptr, true};
  }
}

void WriteQueue::RunInOneTransaction(Requests& batch) {
  Request& first = batch.front();
  const auto waited = std::chrono::floor<std::chrono::milliseconds>(Clock::now() - first.arrival);
  WriteTxn txn = engine_.BeginWrite(pager::Placement::kAdjacent, waited);
  first.outcome = RunCallback(txn, *first.callback, true);
  if (!first.outcome.ok()) return;
  while (Extend(batch)) batch.back().outcome = RunCallback(txn, *batch.back().callback, false);
  TxnState::Commit(txn);
}

bool WriteQueue::Extend(Requests& batch) {
  Lock lock(mutex_);
  if (batch.size() < expected_ &&
      !arrived_.wait_for(lock, kLongestWait, [&] { return !waiting_.empty(); })) {
    batches_without_waiting_ = kBatchesAfterVainWait;
  }
  if (waiting_.empty() || batch.size() == kMaxBatch) return false;
  TakeNext(batch);
  return true;
}

void WriteQueue::AnswerBlocked(Requests& batch) {
  if (batches_without_waiting_ != 0) --batches_without_waiting_;
  expected_ = flushes_ && batches_without_waiting_ == 0
                  ? waiting_.size() + std::ranges::count_if(batch, &Request::blocks)
                  : 0;
  for (auto next = batch.begin(); next != batch.end();) {
    const auto request = next++;
    if (!request->blocks()) continue;
    request->home->splice(request->home->end(), batch, request);
    request->wake.notify_one();
  }
}

// False if the next request needs a background thread, and none can be had.
bool WriteQueue::PassLead() {
  if (waiting_.empty()) return true;
  if (waiting_.front().blocks()) {
    waiting_.front().wake.notify_one();
    return true;
  }
  if (is_posted_) return true;
  try {
    engine_.pager().Post([this, owner = engine_.shared_from_this()] {
      Guard([&] {
        Lock lock(mutex_);
        is_posted_ = false;
        Lead(lock);
      }).IgnoreError();
    });
    is_posted_ = true;
  } catch (const std::exception&) {
    return false;
  }
  return true;
}

// Destructors of callbacks and exceptions are the caller's code, so they run without the mutex.
void WriteQueue::AnswerAsync(Lock& lock, Requests& batch) {
  for (const Request& request : batch) {
    const Outcome& outcome = request.outcome;
    if (outcome.is_engines_failure && failure_.ok()) {
      failure_ = FreshStatus(outcome.status.code(), outcome.status.message());
    }
  }
  if (!batch.empty()) {
    lock.unlock();
    for (Request& request : batch) request.owned_callback = nullptr;
    lock.lock();
  }
  if (closes_file_ && !has_work() && unfinished_ == batch.size()) {
    lock.unlock();
    engine_.Report(&Engine::CloseFile);
    lock.lock();
  }
  for (Request& request : batch) {
    if (request.outcome.exception) {
      request.promise->set_exception(std::move(request.outcome.exception));
    } else {
      request.promise->set_value(std::move(request.outcome.status));
    }
  }
  unfinished_ -= batch.size();
  finished_.notify_all();
  if (batch.empty()) return;
  lock.unlock();
  batch.clear();
  lock.lock();
}

}  // namespace ortet::internal
