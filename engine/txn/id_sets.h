// What indexes with either type of id have in common.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "btree/ids/byte_set.h"
#include "btree/ids/integer_set.h"
#include "btree/read/cursor.h"

namespace ortet::internal {

template <typename Id>
using SetOf = std::conditional_t<std::is_same_v<Id, uint64_t>, btree::IntegerSet, btree::ByteSet>;

// The number of an index's pairs that are below (key, id).
template <typename Id>
uint64_t PairRank(const btree::Tree& index, std::string_view key, Id id) {
  btree::Cursor cursor(index);
  const bool found = cursor.Seek(key);
  return cursor.TotalBefore().weight +
         (found ? SetOf<Id>(*index.pages, cursor.Value()).CountBelow(id) : 0);
}

}  // namespace ortet::internal
