#include "pager/os/background.h"

#include <utility>

#include "pager/base/error.h"

namespace ortet::pager {
namespace {

thread_local const void* entered_gate = nullptr;
thread_local const void* reporting_gate = nullptr;

}  // namespace

Background::Background(FileSystem& file_system, ErrorHook on_error) : file_system_(file_system) {
  gate_->on_error = std::move(on_error);
}

bool Background::Schedule(std::chrono::milliseconds delay, std::function<void()> task) noexcept {
  try {
    file_system_.Schedule(delay, [gate = gate_, task = std::move(task)] {
      std::unique_lock lock(gate->mutex);
      if (gate->stopped) return;
      ++gate->running;
      lock.unlock();
      entered_gate = gate.get();
      gate->RunReporting(task);
      entered_gate = nullptr;
      lock.lock();
      --gate->running;
      gate->idle.notify_all();
    });
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void Background::Gate::RunReporting(const std::function<void()>& task) const noexcept {
  absl::Status status;
  try {
    try {
      task();
    } catch (...) {
      status = CaughtError().status();
    }
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("");
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  // A hook that closes the database is not entered again with the same news.
  if (status.ok() || !on_error || reporting_gate == this) return;
  const void* const outer = std::exchange(reporting_gate, this);
  on_error(status);
  reporting_gate = outer;
}

void Background::Stop() {
  std::unique_lock lock(gate_->mutex);
  gate_->stopped = true;
  gate_->idle.wait(lock, [&] { return gate_->running == (entered_gate == gate_.get() ? 1 : 0); });
}

}  // namespace ortet::pager
