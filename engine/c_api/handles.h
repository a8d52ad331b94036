// What the C API's opaque handles hold.
#pragma once

#include <variant>

#include "engine/c_api/boundary.h"
#include "engine/object/object.h"

namespace ortet::c_api {

using internal::Change;
using internal::Object;

// A pair cursor seeks to a key and an id, so it needs to know which id comes first.
struct Pairs : PairCursor {
  Object index;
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

struct ortet_table : ortet::internal::Object {};
struct ortet_index : ortet::internal::Object {};

struct ortet_cursor {
  std::variant<ortet::RowCursor, ortet::KeyCursor, ortet::c_api::Pairs> cursor;
};
