// The tip tells every handle of the latest commit. It is never flushed on purpose, so it means
// something only while a handle vouches for it.
#pragma once

#include <optional>
#include <string>

#include "pager/base/format.h"
#include "pager/storage/storage.h"

namespace ortet::pager {

// offset size
//      0   88  the commit
//     88    8  the checkpoint known to be durable in both headers
//     96    8  the log's end at that checkpoint
//    104    8  how far the log is known to be durable
//    112    8  XXH3 of all that
// Even commits go at byte 0 of the page and odd ones at byte 512.
struct Tip {
  static constexpr uint64_t kCopySpacing = 512;

  CommitState state;
  TxnId checkpoint{};
  uint64_t log_start = 0;
  uint64_t log_durable = 0;
  uint64_t checksum = 0;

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
// The same, but throws DataLoss if neither is.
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
