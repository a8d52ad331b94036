// Opening a cursor reads nothing. Errors, a stale handle included, come with its first move.
#pragma once

#include <string_view>

#include "ortet/cursor.h"

namespace ortet::internal {

RowCursor OpenRows(const ObjectHandle& table, const KeyRange& range, Direction direction);
KeyCursor OpenKeys(const ObjectHandle& index, const KeyRange& range, Direction direction);
IdCursor OpenIds(const ObjectHandle& index, std::string_view key, Direction direction);
PairCursor OpenPairs(const ObjectHandle& index, const KeyRange& range, Direction direction);

}  // namespace ortet::internal
