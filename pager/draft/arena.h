#pragma once

#include <cstdint>
#include <vector>

#include "pager/os/chunks.h"

namespace ortet::pager {

// Room for a transaction's dirty pages.
class Arena {
 public:
  // Changes when Take adds a chunk.
  Page* const* chunks() const { return chunks_.list(); }

  // Frames are numbered from 0 without gaps.
  uint32_t Take() {
    if (free_frames_.empty()) {
      if (frames_ % Chunks::kPages == 0) chunks_.Add();
      return frames_++;
    }
    const uint32_t frame = free_frames_.back();
    free_frames_.pop_back();
    return frame;
  }
  void Give(uint32_t frame) { free_frames_.push_back(frame); }

 private:
  Chunks chunks_;
  std::vector<uint32_t> free_frames_;
  uint32_t frames_ = 0;
};

}  // namespace ortet::pager
