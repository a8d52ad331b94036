// Opening a cursor reads nothing. Errors, a stale handle included, come with its first move.
#pragma once

#include <optional>
#include <string_view>

#include "engine/base/errors.h"
#include "engine/base/view_copies.h"
#include "ortet/cursor.h"
#include "ortet/database.h"

namespace ortet::internal {

// What every public cursor owns.
class CursorState {
 public:
  virtual void Recycle() = 0;

  ObjectHandle handle;
  std::optional<Error> error;
  ViewCopies key_copies;  // Of the current batch.

 protected:
  ~CursorState() = default;
};

RowCursor OpenRows(const ObjectHandle& table, const KeyRange& range, Direction direction);
KeyCursor OpenKeys(const ObjectHandle& index, const KeyRange& range, Direction direction);
IdCursor OpenIds(const ObjectHandle& index, std::string_view key, Direction direction);
PairCursor OpenPairs(const ObjectHandle& index, const KeyRange& range, Direction direction);

// Throws the error that stopped the cursor, if one did.
template <typename Item>
void CheckCursor(const BatchCursor<Item>& cursor) {
  const auto& state = Access::StateOf(cursor);
  if (state == nullptr) Refuse("the cursor is not open", absl::StatusCode::kFailedPrecondition);
  if (state->error) throw *state->error;
}

}  // namespace ortet::internal
