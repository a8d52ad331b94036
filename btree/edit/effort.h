// What compaction tells a writer: how much to do, and what to move.
#pragma once

#include <cstdint>
#include <functional>

#include "pager/base/page.h"

namespace ortet::btree {

// The work that one transaction may do, measured in bytes written.
class Effort {
 public:
  explicit Effort(uint64_t limit) : limit_(limit) {}

  void Add(uint64_t bytes) { bytes_ += bytes; }
  void AddWritten(uint64_t pages) { Add(pages * pager::kPageSize); }
  void AddRead(uint64_t pages) { Add(pages * pager::kPageSize / 4); }

  uint64_t bytes() const { return bytes_; }
  bool spent() const { return bytes_ >= limit_; }

 private:
  uint64_t limit_;
  uint64_t bytes_ = 0;
};

using ShouldMove = std::function<bool(pager::PageNumber first, uint64_t pages)>;

}  // namespace ortet::btree
