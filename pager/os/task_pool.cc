#include "pager/os/task_pool.h"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <map>
#include <utility>

#include "pager/base/error.h"
#include "pager/os/process.h"

namespace ortet::pager {
namespace {

using Clock = std::chrono::steady_clock;

// If tasks are ready and none starts for this long, every worker is taken to be blocked.
constexpr std::chrono::milliseconds kPatience{10};
constexpr std::chrono::seconds kIdleLife{5};

class TaskPool {
 public:
  // A child has none of its parent's threads, so it leaves that pool alone and starts its own.
  static TaskPool& Get() {
    static TaskPool* pool = nullptr;
    const std::scoped_lock lock(ProcessMutex());
    if (pool == nullptr || pool->fork_.inherited()) pool = new TaskPool(pool);
    return *pool;
  }

  void Add(std::chrono::milliseconds delay, std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    if (!has_dispatcher_) has_dispatcher_ = Start<&TaskPool::Dispatch>();
    if (!has_dispatcher_) {
      throw Error(absl::StatusCode::kResourceExhausted, "cannot start a background thread");
    }
    const auto added = timed_.emplace(Clock::now() + delay, std::move(task));
    if (delay.count() == 0 && idle_workers_ > ready_.size()) return MakeReady(added);
    if (added == timed_.begin()) wake_dispatcher_.notify_one();
  }

 private:
  using Timed = std::multimap<Clock::time_point, std::function<void()>>;

  explicit TaskPool(const TaskPool* parents) : parents_(parents) {}

  // Not a std::thread, whose state a forked child's leak checker would report.
  template <void (TaskPool::*kLoop)()>
  bool Start() {
    // The program's signals are for its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigdelset(&all, SIGBUS);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto run = [](void* pool) -> void* {
      (static_cast<TaskPool*>(pool)->*kLoop)();
      return nullptr;
    };
    pthread_t thread;
    const bool started = pthread_create(&thread, nullptr, run, this) == 0;
    if (started) pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return started;
  }

  void MakeReady(Timed::iterator task) {
    if (ready_.empty()) last_progress_ = Clock::now();
    ready_.insert(timed_.extract(task));
    wake_worker_.notify_one();
  }

  void RunFirst(std::unique_lock<std::mutex>& lock) {
    Timed::node_type task = ready_.extract(ready_.begin());
    last_progress_ = Clock::now();
    lock.unlock();
    task.mapped()();
    task = {};
    lock.lock();
  }

  // If the process may start no more threads, this one does the work.
  void AddWorker(std::unique_lock<std::mutex>& lock) {
    last_progress_ = Clock::now();
    ++workers_;
    lock.unlock();
    const bool started = Start<&TaskPool::Work>();
    lock.lock();
    if (started) return;
    --workers_;
    if (!ready_.empty()) RunFirst(lock);
  }

  void Dispatch() {
    std::unique_lock lock(mutex_);
    for (;;) {
      const Clock::time_point now = Clock::now();
      while (!timed_.empty() && timed_.begin()->first <= now) MakeReady(timed_.begin());
      const bool stuck = idle_workers_ == 0 && now - last_progress_ >= kPatience;
      if (!ready_.empty() && (workers_ == 0 || stuck)) {
        AddWorker(lock);
        continue;
      }
      Clock::time_point next = now + (ready_.empty() ? kIdleLife : kPatience);
      if (!timed_.empty()) next = std::min(next, timed_.begin()->first);
      wake_dispatcher_.wait_until(lock, next);
      if (workers_ == 0 && timed_.empty() && ready_.empty()) break;
    }
    has_dispatcher_ = false;
  }

  void Work() {
    std::unique_lock lock(mutex_);
    for (;;) {
      ++idle_workers_;
      wake_worker_.wait_for(lock, kIdleLife, [&] { return !ready_.empty(); });
      --idle_workers_;
      if (ready_.empty()) break;
      RunFirst(lock);
    }
    --workers_;
  }

  const ForkWatch fork_;
  [[maybe_unused]] const TaskPool* const parents_;  // Keeps it from being reported as a leak.
  std::mutex mutex_;
  std::condition_variable wake_dispatcher_;
  std::condition_variable wake_worker_;
  Timed timed_;
  Timed ready_;
  Clock::time_point last_progress_;
  bool has_dispatcher_ = false;
  size_t workers_ = 0;
  size_t idle_workers_ = 0;
};

}  // namespace

void RunInBackground(std::chrono::milliseconds delay, std::function<void()> task) {
  TaskPool::Get().Add(delay, std::move(task));
}

}  // namespace ortet::pager
