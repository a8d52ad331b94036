// What is true of a block of ids that has just been written, for assertions. See base/invariants.h.
#pragma once

#include "btree/ids/id_block.h"

namespace ortet::btree {

// Whether these ids ascend, and the block holds just them.
inline bool DecodesTo(std::string_view bytes, std::span<const uint64_t> ids) {
  if (!TrustedFiles::promised()) return true;
  const IdBlock block(bytes);
  if (block.count() != ids.size() || block.last() != ids.back()) return false;
  if (std::ranges::adjacent_find(ids, std::greater_equal()) != ids.end()) return false;
  std::array<uint64_t, 64> batch;
  for (IdBlock::Position at = block.LowerBound(0); !at.past_end;) {
    const size_t size = block.Decode(at, batch);
    if (size > ids.size() || !std::ranges::equal(std::span(batch).first(size), ids.first(size))) {
      return false;
    }
    ids = ids.subspan(size);
  }
  return ids.empty();
}

// Whether `bytes` is a block that has gained (1) or lost (-1) `id`, judged by its count, its bounds
// and a search. Only the count and bounds of `before` are used, so it may have been overwritten.
inline bool IsOneIdFrom(const IdBlock& before, std::string_view bytes, uint64_t id, int change) {
  if (!TrustedFiles::promised()) return true;
  const IdBlock after(bytes);
  const IdBlock& larger = change > 0 ? after : before;
  const IdBlock& smaller = change > 0 ? before : after;
  return larger.count() == smaller.count() + 1 && after.Contains(id) == (change > 0) &&
         larger.first() == std::min(smaller.first(), id) &&
         larger.last() == std::max(smaller.last(), id) &&
         after.CountBelow(after.last()) + 1 == after.count();
}

}  // namespace ortet::btree
