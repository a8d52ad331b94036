// What a handle remembers of the pages that it has verified.
#pragma once

#include <atomic>
#include <cstdint>

#include "pager/base/page.h"

namespace ortet::pager {

// One word for each page of the file, zero if nothing is known. An extent uses its first page's.
using Mark = std::atomic<uint32_t>;

struct Marks {
  static constexpr size_t kBytesPerPage = 4 * sizeof(Mark);

  // The checksum of the version whose structure is known to be sound. It never expires.
  Mark* seen = nullptr;
  // MarkOf what has been verified lately, which snapshots trust.
  Mark* recent = nullptr;
  // MarkOf what the current write transaction has verified itself. It trusts nothing else.
  Mark* in_draft = nullptr;
  // The checksum of a version that was written with a sector of zeros, so that is no damage.
  Mark* blank = nullptr;
};

// Always odd. It mixes in the start of the page, where a node keeps its level and sizes, so a page
// in which those have changed since it was verified no longer matches its mark.
inline uint32_t MarkOf(const Page& page, PageRef ref) {
  const auto word = [&](size_t at) { return FromBytes<uint32_t>(BytesOf(page).data() + at); };
  return ref.checksum + 2 * (word(4) + word(24) + word(28));
}

// Always even, so never a page's. It mixes in the size, so a damaged size no longer matches.
inline uint32_t MarkOf(const ExtentRef& ref) {
  const auto size = static_cast<uint32_t>(ref.size ^ (ref.size >> 30));
  return ((ref.checksum + 4 * size) & ~uint32_t{1}) | 2;
}

inline uint32_t ReadMark(const Mark& mark) { return mark.load(std::memory_order_relaxed); }

// Looks first, so that marks which were never set take no memory, and cache lines stay shared.
inline void SetMark(Mark& mark, uint32_t value) {
  if (ReadMark(mark) != value) mark.store(value, std::memory_order_relaxed);
}

}  // namespace ortet::pager
