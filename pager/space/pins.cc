#include "pager/space/pins.h"

#include <algorithm>
#include <cassert>

namespace ortet::pager {

Pins Pins::OfOthers(const File& file) {
  Pins pins;
  // The kernel names any one lock in a range, so both sides of each answer are searched in turn.
  absl::InlinedVector<ByteRange, 8> unsearched = {locks::kPins};
  while (!unsearched.empty()) {
    const ByteRange range = unsearched.back();
    unsearched.pop_back();
    const std::optional<ByteRange> lock = file.FindLock(range);
    if (!lock) continue;
    const uint64_t begin = std::max(lock->offset, range.offset);
    const uint64_t end = std::min(lock->end(), range.end());
    pins.Add(TxnId{begin - locks::kPins.offset}, TxnId{end - locks::kPins.offset});
    if (end < range.end()) unsearched.push_back({end, range.end() - end});
    if (begin > range.offset) unsearched.push_back({range.offset, begin - range.offset});
  }
  return pins;
}

void Pins::Add(TxnId begin, TxnId end) {
  assert(begin < end);
  const auto first = std::ranges::lower_bound(spans_, begin, {}, &Span::end);
  auto last = first;
  for (; last != spans_.end() && last->begin <= end; ++last) {
    begin = std::min(begin, last->begin);
    end = std::max(end, last->end);
  }
  spans_.insert(spans_.erase(first, last), {begin, end});
  assert(InvariantsHold());
}

std::optional<TxnId> Pins::OldestIn(TxnId begin, TxnId end) const {
  const auto span = std::ranges::upper_bound(spans_, begin, {}, &Span::end);
  if (span == spans_.end()) return std::nullopt;
  const TxnId oldest = std::max(span->begin, begin);
  return oldest < end ? std::optional(oldest) : std::nullopt;
}

}  // namespace ortet::pager
