// The tip tells every handle of the latest commit. It is never flushed on purpose, so it means
// something only while a handle vouches for it.
#pragma once

#include <optional>
#include <string>

#include "pager/base/format.h"
#include "pager/storage/storage.h"

namespace ortet::pager {

// There are two copies, for even and odd commits, so one is whole while the other is being written.
struct Tip {
  static constexpr uint64_t kCopySpacing = 512;

  CommitState state;
  TxnId checkpoint{};        // The one known to be durable in both headers.
  uint64_t log_start = 0;    // The log's end at that checkpoint.
  uint64_t log_durable = 0;  // How far the log is known to be durable.
  uint64_t checksum = 0;     // Of all the above.

  static Tip AtCheckpoint(const CommitState& state) {
    return {state, state.id, state.log.end, state.log.end};
  }
  static constexpr uint64_t OffsetFor(TxnId id) {
    return BytesIn(kTipPage) + Number(id) % 2 * kCopySpacing;
  }

  uint64_t log_used() const { return state.log.end - log_start; }
};

// The newer of the copies that are whole.
std::optional<Tip> FindTip(const Storage& storage);
// The same, but throws DataLoss if neither is, or if its commit is outside the format's limits.
Tip ReadTip(const Storage& storage);

// True only if nothing has been published since `id`.
inline bool IsLatest(const Storage& storage, TxnId id) {
  return storage.PeekFixed(Tip::OffsetFor(After(id))) <= Number(id);
}

// The caller holds the writer lock. The commit's id is an odd step above the last one published.
void Publish(Storage& storage, const Tip& tip);

// What to write at the start of the page when no other handle is reading it.
std::string EncodeBothCopies(const Tip& tip);

}  // namespace ortet::pager
