#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace ortet::pager {

// For waits on other processes: the kernel's wait for a lock has no timeout.
template <typename Condition>
bool PollUntil(std::chrono::steady_clock::time_point deadline, const Condition& condition) {
  using Clock = std::chrono::steady_clock;
  constexpr Clock::duration kLongestPause = std::chrono::milliseconds(1);
  for (Clock::duration pause = std::chrono::microseconds(20); !condition(); pause += pause / 4) {
    if (Clock::now() >= deadline) return false;
    pause = std::min(pause, kLongestPause);
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace ortet::pager
