// The ids of a query's Among, as a filter on a cursor that can skip to the next of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/query/selection.h"
#include "ortet/cursor.h"

namespace ortet::query {

template <typename Id>
class SortedIds {
 public:
  explicit SortedIds(std::vector<Id> ids) : ids_(std::move(ids)) { std::ranges::sort(ids_); }

  bool Contains(internal::IdView<Id> id) const {
    return std::binary_search(ids_.begin(), ids_.end(), id);
  }

  // The nearest other id in the direction, or null.
  const Id* Beyond(internal::IdView<Id> id, Direction direction) const {
    if (direction == Direction::kForward) {
      const auto above = std::upper_bound(ids_.begin(), ids_.end(), id);
      return above == ids_.end() ? nullptr : &*above;
    }
    const auto not_below = std::lower_bound(ids_.begin(), ids_.end(), id);
    return not_below == ids_.begin() ? nullptr : &not_below[-1];
  }

 private:
  std::vector<Id> ids_;
};

// Both filters have Accepts(cursor), and Skip(cursor, direction) for after a refusal. If no wanted
// id is left in the cursor's group of keys, Skip leaves the cursor and returns the group.
template <typename Source, typename Id>
class IdFilter {
 public:
  IdFilter(const Selection&, const std::vector<Id>& ids) : ids_(ids) {}

  bool Accepts(const PairCursor& pair) const { return ids_.Contains(internal::IdOf<Id>(pair)); }

  std::optional<KeyRange> Skip(PairCursor& pair, Direction direction) const {
    const Id* const next = ids_.Beyond(internal::IdOf<Id>(pair), direction);
    if (next == nullptr) return KeyRange::Only(pair.key());
    pair.Seek(std::string(pair.key()), *next);
    return std::nullopt;
  }

 private:
  SortedIds<Id> ids_;
};

// A table's id is the last column of its key, and is compared as it is stored.
template <>
class IdFilter<ReadTable, uint64_t> {
 public:
  IdFilter(const Selection& selection, const std::vector<uint64_t>& ids)
      : selection_(selection), ids_(Encode(ids)) {}

  bool Accepts(const RowCursor& row) const {
    return ids_.Contains(row.key().substr(IdOffset(row.key())));
  }

  std::optional<KeyRange> Skip(RowCursor& row, Direction direction) const {
    const std::string group(row.key().substr(0, IdOffset(row.key())));
    const std::string* const next = ids_.Beyond(row.key().substr(group.size()), direction);
    if (next == nullptr) return KeyRange::TuplePrefix(group);
    row.Seek(group + *next);
    return std::nullopt;
  }

 private:
  std::vector<std::string> Encode(const std::vector<uint64_t>& ids) const {
    const Columns& columns = selection_.object().key;
    if (columns.empty() || columns.back().type != ColumnType::kInt) {
      selection_.Refuse("filtering by id needs a key whose last column is an int");
    }
    std::vector<std::string> encoded(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) {
      Datum(ids[i]).AppendToKey(encoded[i], columns.back().descending);
    }
    return encoded;
  }

  size_t IdOffset(std::string_view key) const {
    const Columns& columns = selection_.object().key;
    internal::Decoder in(key, Layout::kKey);
    for (const Column column : std::span(columns).first(columns.size() - 1)) {
      if (!in.BeginColumn(column.descending) || !(in.TakeNull() || in.Skip(column.type))) {
        selection_.RefuseDamagedKey(in.status());
      }
    }
    return key.size() - in.remaining();
  }

  const Selection& selection_;
  SortedIds<std::string> ids_;
};

}  // namespace ortet::query
