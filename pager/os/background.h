#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "absl/status/status.h"
#include "pager/os/file_system.h"

namespace ortet::pager {

// One handle's work on the shared pool. None of it runs after Stop.
class Background {
 public:
  using ErrorHook = std::function<void(const absl::Status&)>;

  Background(FileSystem& file_system, ErrorHook on_error);

  // What the task throws goes to `on_error`. Returns false if the task could not be queued.
  bool Schedule(std::chrono::milliseconds delay, std::function<void()> task) noexcept;

  // The same for a task that runs at once, on this thread.
  void RunReporting(const std::function<void()>& task) const noexcept { gate_->RunReporting(task); }

  // Waits for the tasks that have started. `on_error` may call it, and destroy this object.
  void Stop();

 private:
  // Shared with the queued tasks, which may outlive this object.
  struct Gate {
    void RunReporting(const std::function<void()>& task) const noexcept;

    ErrorHook on_error;
    std::mutex mutex;
    std::condition_variable idle;
    int running = 0;
    bool stopped = false;
  };

  FileSystem& file_system_;
  const std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();
};

}  // namespace ortet::pager
