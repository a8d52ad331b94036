#pragma once

#include <array>
#include <cstdint>

#include "pager/space/space_pages.h"

namespace ortet::pager {

// The runs of free pages in a span of the file.
struct RunSummary {
  uint32_t free = 0;
  uint32_t leading = 0;
  uint32_t trailing = 0;
  uint32_t longest = 0;

  // Extends a summary of `span` pages by that of the `next_span` pages after them.
  void Append(uint64_t span, const RunSummary& next, uint64_t next_span);

  friend bool operator==(const RunSummary&, const RunSummary&) = default;
};

// One page's worth of bits, each set where a page is free.
class Bitmap {
 public:
  static constexpr uint32_t kBits = SpacePages::kBodySize * 8;

  // Inverts bits that all differ from `value`. False, with some inverted, if one does not.
  bool Set(PageRun run, bool value);

  RunSummary Summarize() const;

  // The start of the first `count` free pages in a row, which must exist.
  uint32_t Find(uint32_t count) const;

  // The first run at or after `from`; its count is 0 if there is none.
  PageRun NextRun(uint32_t from) const;

  // How many free pages lie just below `end`.
  uint32_t FreeBelow(uint32_t end) const;

 private:
  uint32_t Next(uint32_t from, bool value) const;

  std::array<uint64_t, kBits / 64> words_{};
};

}  // namespace ortet::pager
