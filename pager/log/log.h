// The redo log's records. What a record's payload means is the engine's business.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pager/base/format.h"
#include "pager/storage/storage.h"

namespace ortet::pager {

// The room that a record takes in the log.
uint64_t RecordSize(size_t payload_size);

// An empty log in `ring`, under a new salt.
LogState OpenLog(PageRun ring);

// Gives a new ring its blocks, so that flushing a record changes no file-system metadata.
void ClearRing(Storage& storage, PageRun ring);

// Writes the record of `commit` at the end of its log, and moves that end past it. `durable` is how
// far the log has been flushed.
void AppendRecord(Storage& storage, CommitState& commit, uint64_t durable,
                  std::string_view payload);

// Flushes from `start` to the end.
void FlushLog(Storage& storage, const LogState& log, uint64_t start);

// The commit after `commit`, if its whole record is in the log.
std::optional<CommitState> FindNextCommit(Storage& storage, const CommitState& commit);

struct LogContent {
  std::string payloads;  // Joined end to end.
  uint64_t records = 0;
  LogState state;  // After the last.
};

// Every record after a checkpoint, up to a torn tail. Throws DataLoss if a bad record had been
// durable.
LogContent ReadLog(const Storage& storage, const CommitState& checkpoint);

}  // namespace ortet::pager
