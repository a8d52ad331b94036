#include "pager/background.h"

#include <utility>

#include "pager/error.h"

namespace ortet::pager {

Background::Background(FileSystem& file_system, ErrorHook on_error)
    : file_system_(file_system), on_error_(std::move(on_error)) {}

bool Background::Schedule(std::chrono::milliseconds delay, std::function<void()> task) noexcept {
  try {
    file_system_.Schedule(delay, [this, gate = gate_, task = std::move(task)] {
      std::unique_lock lock(gate->mutex);
      if (gate->stopped) return;
      ++gate->running;
      lock.unlock();
      RunReporting(task);
      lock.lock();
      if (--gate->running == 0) gate->idle.notify_all();
    });
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void Background::RunReporting(const std::function<void()>& task) const noexcept {
  absl::Status status;
  try {
    task();
  } catch (const Error& error) {
    status = error.status();
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  if (!status.ok() && on_error_) on_error_(status);
}

void Background::Stop() {
  std::unique_lock lock(gate_->mutex);
  gate_->stopped = true;
  gate_->idle.wait(lock, [&] { return gate_->running == 0; });
}

}  // namespace ortet::pager
