#pragma once

#include <pthread.h>

#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "pager/os/process.h"

namespace ortet::internal {

// Recycles objects, mostly through a per-thread cache, so that beginning a read or opening a cursor
// allocates nothing. No object is ever destroyed: a stale pointer to one stays safe to inspect.
// In a forked child, T::OnFork is called on each, if T has one.
template <typename T>
class Pool {
 public:
  static T* Take() {
    if (cache_.size != 0) [[likely]] {
      return cache_.objects[--cache_.size];
    }
    return TakeShared();
  }

  static void Give(T* object) {
    if (cache_.size < cache_.capacity) [[likely]] {
      cache_.objects[cache_.size++] = object;
    } else {
      GiveShared(object);
    }
  }

 private:
  // Trivial, so that it can be used at any point of a thread's exit.
  struct Cache {
    size_t size;
    size_t capacity;
    std::array<T*, 8> objects;
  };

  struct CacheOwner {
    CacheOwner() { cache_.capacity = cache_.objects.size(); }
    ~CacheOwner() {
      cache_.capacity = 0;
      while (cache_.size != 0) GiveShared(cache_.objects[--cache_.size]);
    }
  };

  struct Shared {
    std::mutex mutex;
    std::vector<std::unique_ptr<T>> all;
    std::vector<T*> idle;  // Has room for all, so giving one back cannot fail.
  };

  static Shared& shared() {
    std::ignore = watches_forks_;
    return shared_.value;
  }

  static void InChild() {
    if constexpr (requires(T& object) { object.OnFork(); }) {
      for (const auto& object : shared().all) object->OnFork();
    }
    shared().mutex.unlock();
  }

  [[gnu::noinline]] static T* TakeShared() {
    thread_local const CacheOwner owner;
    Shared& pool = shared();
    const std::lock_guard lock(pool.mutex);
    if (pool.idle.empty()) {
      if (pool.idle.capacity() == pool.all.size()) pool.idle.reserve(2 * pool.all.size() + 1);
      return pool.all.emplace_back(std::make_unique<T>()).get();
    }
    T* const object = pool.idle.back();
    pool.idle.pop_back();
    return object;
  }

  [[gnu::noinline]] static void GiveShared(T* object) {
    const std::lock_guard lock(shared().mutex);
    shared().idle.push_back(object);
  }

  static inline constinit thread_local Cache cache_{};
  static inline constinit pager::Immortal<Shared> shared_;
  // As the library loads: on first use, it would race with fork.
  static inline const int watches_forks_ =
      pthread_atfork([] { shared().mutex.lock(); }, [] { shared().mutex.unlock(); }, InChild);
};

}  // namespace ortet::internal
