// One table of plain rows, for tests that care about commits rather than content.
#pragma once

#include <string>

#include "ortet/database.h"
#include "tests/engine/must.h"

namespace ortet::test {

inline absl::Status Put(Database& database, std::string_view key, std::string_view value) {
  return database.Write([&](WriteTxn& txn) {
    absl::StatusOr<WriteTable> table = txn.OpenTable("t");
    return table.ok() ? table->Put(key, value) : table.status();
  });
}

inline std::string Get(const ReadTxn& txn, std::string_view key) {
  const absl::StatusOr<ReadTable> table = txn.OpenTable("t");
  if (absl::IsNotFound(table.status())) return "absent";
  return std::string(Must(Must(table).Get(key)).value_or("absent"));
}

inline std::string Get(const Database& database, std::string_view key) {
  return Get(Must(database.BeginRead()), key);
}

// After this, small commits go to the log.
inline void OpenTheLog(Database& database) {
  for (const char* value : {"first", "second"}) Must(Put(database, "log", value));
}

// Too long for the log, so its commit is a checkpoint.
inline std::string LongValue(char fill = 'x') { return std::string(300'000, fill); }

}  // namespace ortet::test
