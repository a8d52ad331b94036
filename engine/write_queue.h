#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <vector>

#include "ortet/database.h"

namespace ortet::internal {

class Engine;

// Group commit. The request at the front leads: its thread, or a background one, runs all that
// are waiting in one transaction, and then passes the lead on.
class WriteQueue {
 public:
  WriteQueue(const Engine& engine, Durability durability)
      : engine_(engine), flushes_(durability == Durability::kSync) {}

  // Throws what the callback does.
  absl::Status Write(const Database::WriteCallback& callback);
  std::future<absl::Status> WriteAsync(std::shared_ptr<Engine> owner,
                                       Database::WriteCallback callback);

 private:
  struct Request;
  struct BlockingRequest;
  struct AsyncRequest;
  using Batch = std::vector<Request*>;

  bool AwaitLead(std::unique_lock<std::mutex>& lock, BlockingRequest& request);
  void Lead(Request& leader);
  void RunBatch(Batch& batch);
  bool Extend(Batch& batch);
  void PassLead(Batch& batch);
  void Finish(Batch& batch);

  const Engine& engine_;
  const bool flushes_;
  std::mutex mutex_;
  std::deque<Request*> waiting_;
  bool has_leader_ = false;

  // Callers that have just been answered tend to come straight back, and are worth a short wait.
  std::condition_variable arrived_;
  size_t expected_ = 0;
  size_t batches_without_waiting_ = 0;  // Counts down after a wait in vain.
};

}  // namespace ortet::internal
