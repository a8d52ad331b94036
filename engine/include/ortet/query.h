// Queries of one table or index. Conditions become ranges of keys, and no row outside them is read.
//
//   auto top = scores.Where(ortet::Ge(38)).Limit(10);             // a typed table
//   auto logs = ortet::Select(table).Where(ortet::Like("log/%"));  // a raw handle
//
// Results come in stored order, or its reverse, and follow the transaction's writes as a cursor
// does. results.h has the ways to read them.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/condition.h"
#include "ortet/raw.h"
#include "ortet/results.h"

namespace ortet {

template <typename K, typename V>
struct RowOf {
  typename K::Decoded key;
  typename V::Decoded value;
};

template <typename K, typename Id>
struct PairOf {
  typename K::Decoded key;
  Id id;
};

// A query of a table's rows, if `Source` is ReadTable, or of an index's (key, id) pairs.
template <typename Source, typename K, typename V, typename Id, typename Item>
class KeyQuery
    : public Results<KeyQuery<Source, K, V, Id, Item>, internal::KeyRun<Source, Id>, Item> {
  using Run = internal::KeyRun<Source, Id>;
  using Base = Results<KeyQuery, Run, Item>;
  static constexpr bool kOfRows = std::is_same_v<Source, ReadTable>;

 public:
  static constexpr bool kOwnsItems = !std::is_same_v<K, Raw>;

  // Everything in the source.
  explicit KeyQuery(const Source& source) : Base({source}) {}

  // Adds conditions, all of which must hold.
  [[nodiscard]] KeyQuery Where(ConditionOn<K> auto... conditions) const& {
    return this->Copy().Where(std::move(conditions)...);
  }
  [[nodiscard]] KeyQuery Where(ConditionOn<K> auto... conditions) && {
    this->spec_.conditions.Add(internal::VectorOf<Condition>(std::move(conditions)...));
    return this->Move();
  }

  // Resumes beyond a result, in the direction of the scan. That result may be from an earlier
  // transaction, and need not exist any more.
  [[nodiscard]] KeyQuery After(const typename K::Args& key) const
    requires kOfRows
  {
    KeyQuery query = *this;
    query.spec_.after_key = K::Encode(key);
    return query;
  }
  [[nodiscard]] KeyQuery After(const typename K::Args& key, internal::IdView<Id> id) const
    requires(!kOfRows)
  {
    KeyQuery query = *this;
    query.spec_.after_key = K::Encode(key);
    query.spec_.after_id = id;
    return query;
  }

  // What the conditions come to: ascending, and apart. They hold exactly the matching keys, unless
  // a pattern is more than a prefix.
  absl::StatusOr<std::vector<KeyRange>> Ranges() const { return Run::Ranges(this->spec_); }

 private:
  friend Base;

  static absl::Status Read(const Run& run, Item& item) {
    if constexpr (kOfRows) {
      ORTET_RETURN_IF_ERROR(V::DecodeTo(run.cursor().value(), item.value));
    } else {
      item.id = internal::IdOf<Id>(run.cursor());
    }
    return K::DecodeTo(run.cursor().key(), item.key);
  }
};

template <typename K = Raw, typename V = Raw>
using RowQuery = KeyQuery<ReadTable, K, V, uint64_t, RowOf<K, V>>;

// `Id` is uint64_t, or std::string for byte-string ids.
template <typename K = Raw, typename Id = uint64_t>
using PairQuery = KeyQuery<ReadIndex, K, Raw, Id, PairOf<K, Id>>;

// These give keys and values as stored. Conditions are checked against the catalog's columns.
inline RowQuery<> Select(const ReadTable& table) { return RowQuery<>(table); }

template <typename Id = uint64_t>
PairQuery<Raw, Id> Select(const ReadIndex& index) {
  return PairQuery<Raw, Id>(index);
}

// Erases what meets every condition, a range at a time, and returns how many rows or pairs that
// was. If it fails once it has begun to erase, the transaction cannot commit.
//
// Every condition starts at the key's first column. Conditions that look as if they were meant for
// different columns are InvalidArgument: for Eq(3), Lt(1000), write Eq(3), Lt(3, 1000).
absl::StatusOr<uint64_t> EraseWhere(WriteTable table, const std::vector<Condition>& conditions);
absl::StatusOr<uint64_t> EraseWhere(WriteIndex index, const std::vector<Condition>& conditions);

}  // namespace ortet
