// What all databases in a process share, and what becomes of it in a forked child.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace ortet::pager {

// Guards process-wide state. It is held across fork, so a child finds that state consistent.
std::mutex& ProcessMutex();

// Never zero, and never that of another thread, even one that has ended.
uint64_t ThisThread();

// Tells whether the process has been forked off since this object was made.
class ForkWatch {
 public:
  ForkWatch();

  bool inherited() const { return generation_ != forks_.load(std::memory_order_relaxed); }

  // Throws FailedPrecondition in a child.
  void Check() const {
    if (inherited()) [[unlikely]] {
      ThrowInherited();
    }
  }

 private:
  friend class Process;

  [[noreturn]] static void ThrowInherited();

  static inline std::atomic<uint32_t> forks_ = 0;
  uint32_t generation_;
};

}  // namespace ortet::pager
