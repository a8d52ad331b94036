#include "engine/write_queue.h"

#include <algorithm>
#include <exception>
#include <optional>
#include <utility>

#include "engine/access.h"
#include "engine/engine.h"

namespace ortet::internal {

struct Outcome {
  absl::Status status;
  std::exception_ptr exception;

  bool ok() const { return status.ok() && !exception; }
};

namespace {

using Clock = std::chrono::steady_clock;

// Bounds how long the first caller waits for later ones.
constexpr size_t kMaxBatch = 1024;
constexpr std::chrono::microseconds kLongestWait{40};
constexpr size_t kBatchesAfterVainWait = 8;

// Runs one callback. Afterwards nothing that it kept can reach the transaction.
Outcome Lend(WriteTxn& txn, const Database::WriteCallback& callback) {
  TxnState& state = *Access::HandleOf(txn).state;
  state.write_state().lent = true;
  Outcome outcome;
  try {
    outcome.status = callback(txn);
  } catch (...) {
    outcome.exception = std::current_exception();
  }
  txn = Access::Make<WriteTxn>(state.TakeBack());
  return outcome;
}

// The same, but undoes the callback's writes unless it succeeds. Throws if all are lost.
Outcome RunAlone(WriteTxn& txn, const Database::WriteCallback& callback, bool is_first) {
  TxnState& state = *Access::HandleOf(txn).state;
  WriteState& write = state.write_state();
  // The first has no one else's writes to keep, so its failure just ends the transaction.
  if (!is_first) state.Write([](Editor& editor) { editor.SetSavepoint(); });
  write.savepoints.assign(is_first ? 0 : 1, ++write.last_savepoint);

  Outcome outcome = Lend(txn, callback);
  // The callback may have ignored a write that failed, and one that was deferred may yet fail.
  if (outcome.ok()) {
    outcome.status = Writing(Access::HandleOf(txn),
                             [](Editor& editor) { editor.CatchUpAll(Editor::Pages::kWritten); });
  }
  if (!outcome.ok() && is_first) return outcome;
  if (!outcome.ok()) {
    TxnState::ForRollback(Access::HandleOf(txn)).ClearFailure();
    state.Write([](Editor& editor) { editor.RollBackTo(0); });
  }
  if (!write.savepoints.empty()) state.Write([](Editor& editor) { editor.Release(0); });
  write.savepoints.clear();
  return outcome;
}

}  // namespace

struct WriteQueue::Request {
  const Database::WriteCallback* callback = nullptr;
  bool blocking = false;
  Clock::time_point arrival = Clock::now();
  Outcome outcome = {};

  std::chrono::milliseconds waited() const {
    return std::chrono::floor<std::chrono::milliseconds>(Clock::now() - arrival);
  }
};

struct WriteQueue::BlockingRequest : Request {
  enum class Stage { kWaiting, kLeading, kDone };

  Stage stage = Stage::kWaiting;
  std::condition_variable wake = {};
};

// Owned by the queue, from WriteAsync to Finish.
struct WriteQueue::AsyncRequest : Request {
  std::shared_ptr<Engine> owner;
  Database::WriteCallback owned_callback;
  std::promise<absl::Status> promise;
};

absl::Status WriteQueue::Write(const Database::WriteCallback& callback) {
  if (absl::Status refusal = Guard([&] { engine_.pager().CheckMayWait(); }); !refusal.ok()) {
    return refusal;
  }
  BlockingRequest request{{.callback = &callback, .blocking = true}};
  std::unique_lock lock(mutex_);
  if (!std::exchange(has_leader_, true) || AwaitLead(lock, request)) {
    lock.unlock();
    Lead(request);
  }
  if (request.outcome.exception) std::rethrow_exception(request.outcome.exception);
  return std::move(request.outcome.status);
}

// False if the request is settled instead.
bool WriteQueue::AwaitLead(std::unique_lock<std::mutex>& lock, BlockingRequest& request) {
  using Stage = BlockingRequest::Stage;
  waiting_.push_back(&request);
  arrived_.notify_one();
  const auto is_called = [&] { return request.stage != Stage::kWaiting; };
  const auto timeout = engine_.pager().write_timeout();
  // Once it is in a batch, it has had its turn.
  if (timeout && !request.wake.wait_until(lock, request.arrival + *timeout, is_called) &&
      std::erase(waiting_, &request) != 0) {
    request.outcome.status = pager::WriteTimeout().status();
    return false;
  }
  request.wake.wait(lock, is_called);
  return request.stage == Stage::kLeading;
}

std::future<absl::Status> WriteQueue::WriteAsync(std::shared_ptr<Engine> owner,
                                                 Database::WriteCallback callback) {
  engine_.pager().CheckNotInherited();
  auto request = std::make_unique<AsyncRequest>();
  request->owner = std::move(owner);
  request->owned_callback = std::move(callback);
  request->callback = &request->owned_callback;
  std::future<absl::Status> future = request->promise.get_future();
  const std::scoped_lock lock(mutex_);
  if (has_leader_) {
    waiting_.push_back(request.get());
  } else {
    engine_.pager().Post([this, leader = request.get()] { Lead(*leader); });
    has_leader_ = true;
  }
  std::ignore = request.release();
  return future;
}

void WriteQueue::Lead(Request& leader) {
  Batch batch = {&leader};
  absl::Status status;
  try {
    status = Guard([&] { RunBatch(batch); });
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  for (Request* request : batch) {
    // Each gets a status of its own, since copies of one would share memory across threads.
    if (request->outcome.ok()) request->outcome.status = {status.code(), status.message()};
  }
  Finish(batch);
}

void WriteQueue::RunBatch(Batch& batch) {
  Request& leader = *batch.front();
  WriteTxn txn = engine_.BeginWrite(pager::Placement::kAdjacent, leader.waited());
  leader.outcome = RunAlone(txn, *leader.callback, true);
  if (!leader.outcome.ok()) return;
  while (Extend(batch)) batch.back()->outcome = RunAlone(txn, *batch.back()->callback, false);
  Must(txn.Commit());
}

bool WriteQueue::Extend(Batch& batch) {
  std::unique_lock lock(mutex_);
  if (batch.size() < expected_ &&
      !arrived_.wait_for(lock, kLongestWait, [&] { return !waiting_.empty(); })) {
    batches_without_waiting_ = kBatchesAfterVainWait;
  }
  if (waiting_.empty() || batch.size() == kMaxBatch) return false;
  batch.push_back(waiting_.front());
  waiting_.pop_front();
  return true;
}

// Needs the mutex. A request for which no thread can be had joins the batch, as a failure.
void WriteQueue::PassLead(Batch& batch) {
  while (!waiting_.empty()) {
    Request* const next = waiting_.front();
    waiting_.pop_front();
    if (next->blocking) {
      auto& request = static_cast<BlockingRequest&>(*next);
      request.stage = BlockingRequest::Stage::kLeading;
      return request.wake.notify_one();
    }
    absl::Status status = Guard([&] { engine_.pager().Post([this, next] { Lead(*next); }); });
    if (status.ok()) return;
    next->outcome.status = std::move(status);
    batch.push_back(next);
  }
  has_leader_ = false;
}

void WriteQueue::Finish(Batch& batch) {
  std::vector<std::unique_ptr<AsyncRequest>> async;
  {
    const std::scoped_lock lock(mutex_);
    if (batches_without_waiting_ != 0) --batches_without_waiting_;
    expected_ = flushes_ && batches_without_waiting_ == 0
                    ? waiting_.size() + std::ranges::count(batch, true, &Request::blocking)
                    : 0;
    PassLead(batch);
    for (Request* request : batch) {
      if (request->blocking) {
        auto& blocked = static_cast<BlockingRequest&>(*request);
        blocked.stage = BlockingRequest::Stage::kDone;
        blocked.wake.notify_one();
      } else {
        async.emplace_back(static_cast<AsyncRequest*>(request));
      }
    }
  }
  // This may destroy the queue. It comes first so that whoever has waited for the futures, and then
  // destroys the Database, closes the file there and then.
  for (const auto& request : async) {
    request->owned_callback = nullptr;
    request->owner.reset();
  }
  for (const auto& request : async) {
    Outcome& outcome = request->outcome;
    outcome.exception ? request->promise.set_exception(std::move(outcome.exception))
                      : request->promise.set_value(std::move(outcome.status));
  }
}

}  // namespace ortet::internal
