// When to log, how large a log to keep and when to checkpoint. Only speed and space depend on
// these.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "pager/base/format.h"

namespace ortet::pager::policy {

inline constexpr uint64_t kFirstLogBytes = 64 << 10;

// The log grows in steps, as it fills, to a sixteenth of the data.
inline uint64_t LogLimit(uint64_t used_pages) {
  return std::clamp(std::bit_floor(BytesIn(used_pages) / 16), uint64_t{256} << 10, kMaxLogBytes);
}

inline uint64_t NextLogSize(uint64_t capacity, uint64_t record_size, uint64_t limit) {
  return std::min(limit, std::max({kFirstLogBytes, 8 * capacity, std::bit_ceil(4 * record_size)}));
}

// Freed pages that only the last checkpoint needs. Past the first number a checkpoint starts in the
// background, and past the second the writer has outrun it and makes one itself. A small file may
// hold a larger share, since checkpoints have a fixed cost too.
inline uint64_t HeldPagesDue(uint64_t used_pages) {
  return std::max(used_pages / 8, std::clamp<uint64_t>(used_pages / 4, 128, 2048));
}
inline uint64_t HeldPagesOverdue(uint64_t used_pages) {
  return std::max(used_pages / 3, std::clamp<uint64_t>(used_pages * 2 / 3, 512, 4096));
}

// Fewer free pages than this at the end of the file would soon be needed again.
inline uint64_t TrimSlack(uint32_t page_count) { return std::max<uint64_t>(64, page_count / 16); }

// Whether so much has been erased that extra checkpoints to shrink the file are worth their cost.
inline bool WorthShrinking(uint64_t unused_pages, uint32_t page_count) {
  return unused_pages >= std::max<uint64_t>(128, page_count / 4);
}

}  // namespace ortet::pager::policy
