// What all databases in a process share, and what becomes of it in a forked child.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

namespace ortet::pager {

// For a constinit variable that threads may use after main. A static that is initialized on first
// use would not do, unless under ProcessMutex: a child forked meanwhile would wait for it for ever.
template <typename T>
union Immortal {
  constexpr Immortal() : value() {}
  ~Immortal() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

  T value;
};

// Guards process-wide state. It is held across fork, so a child finds that state consistent; and
// never across a call that can block.
std::mutex& ProcessMutex();

// For a forked child: keeps an object for ever, since threads that the child does not have may hold
// its mutexes or wait on it.
void Abandon(std::shared_ptr<void> inherited) noexcept;

// Never zero, and never that of another thread, even one that has ended.
inline uint64_t ThisThread() {
  static constinit std::atomic<uint64_t> last = 0;
  static constinit thread_local uint64_t number = 0;
  if (number == 0) [[unlikely]] {
    number = ++last;
  }
  return number;
}

// Tells whether the process has been forked off since this object was made.
class ForkWatch {
 public:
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
  uint32_t generation_ = forks_;
};

}  // namespace ortet::pager
