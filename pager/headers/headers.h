// The two headers, which hold the latest checkpoint.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "pager/base/format.h"
#include "pager/storage/storage.h"

namespace ortet::pager {

struct Headers {
  std::array<std::optional<CommitState>, 2> states;  // Empty where a header is damaged.

  bool agree() const { return states[0] == states[1]; }
  int newer() const { return !states[0] || (states[1] && states[1]->id >= states[0]->id) ? 1 : 0; }
  const CommitState& newest() const { return *states[newer()]; }
};

// At least one header of the result is whole. Throws if the file is foreign, truncated, of a newer
// format, or has lost both.
Headers ReadHeaders(const File& file);

// For a file that ReadHeaders refuses: one header's commit, if it is whole. Throws if its format is
// newer.
std::optional<CommitState> DecodeHeader(const Page& page);

// Whether the numbers in a commit are within the format's limits.
bool IsPossible(const CommitState& state);

// What a header says, unchecked and without a system call.
TxnId PeekHeaderId(const Storage& storage, int which);
uint32_t PeekHeaderPageCount(const Storage& storage, int which);

// Writes and flushes each header in turn, the older first. The caller holds the checkpoint lock,
// and has flushed the commit's pages and whatever the headers held.
void WriteHeaders(Storage& storage, const CommitState& state);

void FlushHeaders(Storage& storage);

// A whole file that holds nothing.
std::string EmptyFile();

}  // namespace ortet::pager
