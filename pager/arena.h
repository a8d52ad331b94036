#pragma once

#include <cstdint>
#include <vector>

#include "pager/chunks.h"

namespace ortet::pager {

// Room for a transaction's dirty pages.
class Arena {
 public:
  // Changes when Take adds a chunk.
  Page* const* chunks() const { return chunks_.list(); }

  // Slots are numbered from 0 without gaps.
  uint32_t Take() {
    if (free_slots_.empty()) {
      if (slots_ % Chunks::kPages == 0) chunks_.Add();
      return slots_++;
    }
    const uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }
  void Give(uint32_t slot) { free_slots_.push_back(slot); }

 private:
  Chunks chunks_;
  std::vector<uint32_t> free_slots_;
  uint32_t slots_ = 0;
};

}  // namespace ortet::pager
