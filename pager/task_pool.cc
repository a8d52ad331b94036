#include "pager/task_pool.h"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <map>
#include <system_error>
#include <thread>

#include "pager/error.h"
#include "pager/process.h"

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
    if (!has_dispatcher_) has_dispatcher_ = Start(&TaskPool::Dispatch);
    if (!has_dispatcher_) {
      throw Error(absl::StatusCode::kResourceExhausted, "cannot start a background thread");
    }
    if (delay.count() == 0 && idle_workers_ > ready_.size()) return MakeReady(std::move(task));
    const auto added = timed_.emplace(Clock::now() + delay, std::move(task));
    if (added == timed_.begin()) wake_dispatcher_.notify_one();
  }

 private:
  explicit TaskPool(const TaskPool* parents) : parents_(parents) {}

  bool Start(void (TaskPool::*loop)()) {
    // The program's signals are for its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigdelset(&all, SIGBUS);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = true;
    try {
      std::thread(loop, this).detach();
    } catch (const std::system_error&) {
      started = false;
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return started;
  }

  void MakeReady(std::function<void()> task) {
    if (ready_.empty()) last_progress_ = Clock::now();
    ready_.push_back(std::move(task));
    wake_worker_.notify_one();
  }

  void Dispatch() {
    std::unique_lock lock(mutex_);
    for (;;) {
      const Clock::time_point now = Clock::now();
      while (!timed_.empty() && timed_.begin()->first <= now) {
        MakeReady(std::move(timed_.extract(timed_.begin()).mapped()));
      }
      const bool stuck = idle_workers_ == 0 && now - last_progress_ >= kPatience;
      if (!ready_.empty() && (workers_ == 0 || stuck)) {
        if (Start(&TaskPool::Work)) ++workers_;
        last_progress_ = now;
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
      std::function<void()> task = std::move(ready_.front());
      ready_.pop_front();
      last_progress_ = Clock::now();
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
    }
    --workers_;
  }

  const ForkWatch fork_;
  [[maybe_unused]] const TaskPool* const parents_;  // Keeps it from being reported as a leak.
  std::mutex mutex_;
  std::condition_variable wake_dispatcher_;
  std::condition_variable wake_worker_;
  std::multimap<Clock::time_point, std::function<void()>> timed_;
  std::deque<std::function<void()>> ready_;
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
