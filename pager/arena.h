#pragma once

#include <cstdint>
#include <vector>

#include "pager/page.h"

namespace ortet::pager {

// Room for a transaction's dirty pages, in huge-page chunks that later transactions use again.
class Arena {
 public:
  static constexpr uint32_t kPagesPerChunk = 512;

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Changes when Take adds a chunk.
  Page* const* chunks() const { return chunks_.data(); }

  // Slots are numbered from 0 without gaps.
  uint32_t Take() {
    if (free_slots_.empty()) {
      if (slots_ % kPagesPerChunk == 0) AddChunk();
      return slots_++;
    }
    const uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }
  void Give(uint32_t slot) { free_slots_.push_back(slot); }

 private:
  void AddChunk();

  std::vector<Page*> chunks_;
  std::vector<uint32_t> free_slots_;
  uint32_t slots_ = 0;
};

}  // namespace ortet::pager
