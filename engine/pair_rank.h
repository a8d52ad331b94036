#pragma once

#include <cstdint>
#include <string_view>

#include "btree/cursor.h"
#include "engine/editor.h"

namespace ortet::internal {

// The number of an index's pairs that are below (key, id).
template <typename Id>
uint64_t PairRank(const btree::Tree& index, std::string_view key, Id id) {
  btree::Cursor cursor(index);
  const bool found = cursor.Seek(key);
  return cursor.TotalBefore().weight +
         (found ? SetOf<Id>(*index.pages, cursor.Value()).CountBelow(id) : 0);
}

}  // namespace ortet::internal
