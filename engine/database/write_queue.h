#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <optional>

#include "ortet/database.h"

namespace ortet::internal {

class Engine;

// Group commit. One thread at a time leads: it runs the waiting requests in one transaction, and
// then passes the lead to the next one's caller or to a background thread. Nothing allocates
// between a request's arrival and its answer, except inside the transaction.
class WriteQueue {
 public:
  // WriteAsync waits while this many of its requests are unfinished.
  static constexpr size_t kRoom = 2048;
  // A caller that cannot wait, since the queue waits for it, is refused at this many.
  static constexpr size_t kMostUnfinished = 100'000;

  explicit WriteQueue(Engine& engine);
  ~WriteQueue();

  // The caller of each of these keeps the Engine alive.

  // Throws what the callback does.
  absl::Status Write(const Database::WriteCallback& callback);
  std::future<absl::Status> WriteAsync(Database::WriteCallback callback);

  // Waits for WriteAsync's requests. Returns false if they are waiting for this thread.
  bool AwaitAsync();

  // Refuses new requests and waits for the rest. Returns false if they are waiting for this thread;
  // the last of them then closes the file.
  bool Close();

  // The first failure of a WriteAsync request that was not its callback's own choice. Its future
  // may have been dropped.
  absl::Status TakeFailure();

 private:
  struct Request;
  using Requests = std::list<Request>;
  using Lock = std::unique_lock<std::mutex>;
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  // These need the mutex. Those that take the Lock may release it for a while.
  bool Await(Lock& lock, std::condition_variable& wake, Deadline deadline,
             const std::function<bool()>& done);
  bool AwaitUnlessInTheWay(Lock& lock, const std::function<bool()>& done);
  void AwaitRoom(Lock& lock);
  void Lead(Lock& lock);
  void TakeNext(Requests& batch);
  void AnswerBlocked(Requests& batch);
  void AnswerAsync(Lock& lock, Requests& batch);
  bool PassLead();
  bool has_work() const { return has_leader_ || !waiting_.empty(); }

  void Run(Requests& batch) noexcept;
  void RunInOneTransaction(Requests& batch);
  bool Extend(Requests& batch);
  Deadline DeadlineFromNow() const;

  Engine& engine_;
  const bool flushes_;
  std::mutex mutex_;
  Requests waiting_;
  bool has_leader_ = false;
  bool is_posted_ = false;  // A background task is on its way to lead.

  size_t unfinished_ = 0;  // Of WriteAsync's requests.
  std::condition_variable finished_;
  absl::Status failure_;

  bool closed_ = false;
  bool closes_file_ = false;
  size_t follow_ups_left_ = kRoom;  // What callbacks may still add once the queue is being emptied.

  // Callers that have just been answered tend to come straight back, and are worth a short wait.
  std::condition_variable arrived_;
  size_t expected_ = 0;
  size_t batches_without_waiting_ = 0;  // Counts down after a wait in vain.
};

}  // namespace ortet::internal
