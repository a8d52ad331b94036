#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "pager/os/file_system.h"
#include "pager/storage/marks.h"

namespace ortet::pager {

// Stays valid until the file closes.
struct Mapping {
  const Page* pages = nullptr;
  Marks marks;
  uint64_t capacity = 0;  // In pages.
};

// One file's mappings, each larger than the one before, and their marks. Any thread may use it.
class Mappings {
 public:
  explicit Mappings(File& file);

  // A mapping of at least this many pages.
  Mapping Covering(uint64_t page_count);

  // The process's limit on address space when the file was opened, in bytes.
  std::optional<uint64_t> address_limit() const { return address_limit_; }

  // The page, or every page, is verified again before it is next trusted.
  void Distrust(PageNumber page);
  void DistrustAll();

  // Expires recent marks in rotation, as many as the time since the last call is worth.
  void ExpireMarks();

 private:
  using Clock = std::chrono::steady_clock;

  struct Owned {
    Mapping mapping;
    std::shared_ptr<void> marks;  // Unmaps them.
  };

  // These need the mutex.
  void Grow(uint64_t page_count);
  void Add(uint64_t capacity);
  void Expire(uint64_t begin, uint64_t end);

  File& file_;
  const std::optional<uint64_t> address_limit_;

  std::mutex mutex_;
  std::vector<Owned> mappings_;
  uint64_t pages_in_use_ = 0;
  uint64_t next_to_expire_ = 0;
  Clock::time_point expired_at_ = Clock::now();
};

}  // namespace ortet::pager
