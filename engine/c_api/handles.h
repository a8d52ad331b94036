// What the C API's opaque handles hold.
#pragma once

#include <optional>
#include <variant>

#include "engine/c_api/boundary.h"
#include "ortet/database.h"

namespace ortet::c_api {

[[noreturn]] inline void RefuseWrite() {
  internal::Refuse("a read transaction cannot write", absl::StatusCode::kFailedPrecondition);
}

// C has one type of handle where C++ has one to read and one to write.
template <typename Read, typename Write>
struct ReadOrWrite {
  ReadOrWrite(const Read& handle) : read(handle) {}  // NOLINT(google-explicit-constructor)
  ReadOrWrite(const Write& handle)                   // NOLINT(google-explicit-constructor)
      : read(handle), maybe_write(handle) {}

  Write& write() {
    if (!maybe_write) RefuseWrite();
    return *maybe_write;
  }

  Read read;
  std::optional<Write> maybe_write;
};

// A pair cursor seeks to a key and an id, so it needs to know which id comes first.
struct Pairs : PairCursor {
  ReadIndex index;
  Direction direction;
};

}  // namespace ortet::c_api

struct ortet_db {
  ortet::Database database;
};

struct ortet_txn {
  // The pointer is to the transaction of a Write callback.
  std::variant<ortet::ReadTxn, ortet::WriteTxn, ortet::WriteTxn*> txn;
};

struct ortet_table : ortet::c_api::ReadOrWrite<ortet::ReadTable, ortet::WriteTable> {};
struct ortet_index : ortet::c_api::ReadOrWrite<ortet::ReadIndex, ortet::WriteIndex> {};

struct ortet_cursor {
  std::variant<ortet::RowCursor, ortet::KeyCursor, ortet::c_api::Pairs> cursor;
};
