// The two header slots, which hold the latest checkpoint.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "pager/format.h"
#include "pager/storage.h"

namespace ortet::pager {

struct Slots {
  std::array<std::optional<CommitState>, 2> states;  // Empty where a slot is damaged.

  bool agree() const { return states[0] == states[1]; }
  int newer() const { return !states[0] || (states[1] && states[1]->id >= states[0]->id) ? 1 : 0; }
  const CommitState& newest() const { return *states[newer()]; }
};

// At least one slot of the result is whole. Throws if the file is foreign, truncated, of a newer
// format, or has lost both.
Slots ReadSlots(const File& file);

// For a file that ReadSlots refuses: one slot's commit, if it is whole. Throws if its format is
// newer.
std::optional<CommitState> DecodeSlot(const Page& page);

// Whether the numbers in a commit are within the format's limits.
bool IsPossible(const CommitState& state);

// What a slot says, unchecked and without a system call.
TxnId PeekSlotId(const Storage& storage, int slot);
uint32_t PeekSlotPageCount(const Storage& storage, int slot);

// Writes and flushes each slot in turn, the older first. The caller holds the checkpoint lock, and
// has flushed the commit's pages and whatever the slots held.
void WriteSlots(Storage& storage, const CommitState& state);

void FlushSlots(Storage& storage);

// A whole file that holds nothing.
std::string EmptyFile();

}  // namespace ortet::pager
