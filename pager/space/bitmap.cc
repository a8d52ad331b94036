#include "pager/space/bitmap.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace ortet::pager {
namespace {

constexpr uint64_t kAll = ~uint64_t{0};

// The bits at which `count` set bits in a row begin.
uint64_t RunStarts(uint64_t word, uint32_t count) {
  if (count > 64) return 0;
  for (uint32_t covered = 1; covered < count && word != 0;) {
    const uint32_t step = std::min(covered, count - covered);
    word &= word >> step;
    covered += step;
  }
  return word;
}

}  // namespace

void RunSummary::Append(uint64_t span, const RunSummary& next, uint64_t next_span) {
  longest = std::max({longest, next.longest, trailing + next.leading});
  if (free == span) leading += next.leading;
  trailing = next.free == next_span ? trailing + next.free : next.trailing;
  free += next.free;
}

bool Bitmap::Set(PageRun run, bool value) {
  assert(run.end() <= kBits);
  for (uint32_t at = run.first; at < run.end();) {
    const uint32_t count = std::min<uint64_t>(64 - at % 64, run.end() - at);
    const uint64_t mask = kAll >> (64 - count) << (at % 64);
    uint64_t& word = words_[at / 64];
    if ((word & mask) != (value ? 0 : mask)) return false;
    word ^= mask;
    at += count;
  }
  return true;
}

RunSummary Bitmap::Summarize() const {
  RunSummary total;
  uint32_t span = 0;
  for (const uint64_t word : words_) {
    if (word == 0) {
      total.trailing = 0;
    } else {
      RunSummary part{static_cast<uint32_t>(std::popcount(word)),
                      static_cast<uint32_t>(std::countr_one(word)),
                      static_cast<uint32_t>(std::countl_one(word)), total.longest};
      while (RunStarts(word, part.longest + 1) != 0) ++part.longest;
      total.Append(span, part, 64);
    }
    span += 64;
  }
  return total;
}

uint32_t Bitmap::Find(uint32_t count) const {
  uint32_t run = 0;  // Free pages just before this word.
  for (uint32_t at = 0; at < kBits; at += 64) {
    const uint64_t word = words_[at / 64];
    if (run + std::countr_one(word) >= count) return at - run;
    if (const uint64_t starts = RunStarts(word, count)) return at + std::countr_zero(starts);
    run = word == kAll ? run + 64 : std::countl_one(word);
  }
  return kBits;
}

uint32_t Bitmap::Next(uint32_t from, bool value) const {
  for (uint32_t at = from; at < kBits; at += 64 - at % 64) {
    const uint64_t matches = (value ? words_[at / 64] : ~words_[at / 64]) >> (at % 64);
    if (matches != 0) return at + std::countr_zero(matches);
  }
  return kBits;
}

PageRun Bitmap::NextRun(uint32_t from) const {
  const uint32_t first = Next(from, true);
  return {first, Next(first, false) - first};
}

uint32_t Bitmap::FreeBelow(uint32_t end) const {
  uint32_t at = end;
  while (at != 0) {
    const uint32_t bits = (at - 1) % 64 + 1;
    const uint32_t free = std::countl_one(words_[(at - 1) / 64] << (64 - bits));
    at -= free;
    if (free < bits) break;
  }
  return end - at;
}

}  // namespace ortet::pager
