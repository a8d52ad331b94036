// Queries of one table or index. Conditions become ranges of keys, and no row outside them is read.
//
//   auto top = scores.Where(ortet::Ge(38)).Limit(10);             // a typed table
//   auto logs = ortet::Select(table).Where(ortet::Like("log/%"));  // a raw handle
//
// Results come in stored order, or its reverse, and follow writes as a cursor does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/condition.h"
#include "ortet/detail/query_run.h"
#include "ortet/status_macros.h"
#include "ortet/tuple.h"

namespace ortet {

// What every query can do. A query is a value that reads nothing until it is run, and may be run
// any number of times while its transaction lasts.
//
//   for (const auto& row : query) {
//     if (!row.ok()) return row.status();
//     Use(row->key, row->value);
//   }
//
// As a range it yields absl::StatusOr<Item>: an error is one last element, so it cannot pass for
// the end. `Query` is the derived class.
template <typename Query, typename Run, typename Item>
class Results {
  using Id = typename Run::Id;

 public:
  using Iterator = internal::ResultIterator<Query, Run, Item>;

  // Each of these returns a new query. In whatever order they are called, the offset applies after
  // the filters, and the limit after the offset. Filters add up; an offset or a limit replaces an
  // earlier one.
  [[nodiscard]] Query Reverse() const& { return Copy().Reverse(); }
  [[nodiscard]] Query Reverse() && {
    spec_.slice.direction = Direction::kBackward;
    return Move();
  }

  [[nodiscard]] Query Offset(uint64_t count) const& { return Copy().Offset(count); }
  [[nodiscard]] Query Offset(uint64_t count) && {
    spec_.slice.offset = count;
    return Move();
  }

  [[nodiscard]] Query Limit(uint64_t count) const& { return Copy().Limit(count); }
  [[nodiscard]] Query Limit(uint64_t count) && {
    spec_.slice.limit = count;
    return Move();
  }

  // Keeps only results with one of these ids, given in any order; with none, nothing. A table's
  // ids are the last column of its key.
  [[nodiscard]] Query Among(std::vector<Id> ids) const& { return Copy().Among(std::move(ids)); }
  [[nodiscard]] Query Among(std::vector<Id> ids) && {
    spec_.slice.KeepAmong(std::move(ids));
    return Move();
  }

  // How many results there are. Counting ranges of keys reads no rows.
  absl::StatusOr<uint64_t> Count() const { return Run::Count(spec_); }

  // How the query would run, with the counts that decide it: a line for each step.
  absl::StatusOr<std::string> Explain() const { return Run::Explain(spec_); }

  // Calls `visit` with each Item. If it returns an absl::Status, an error stops the query.
  template <typename Visit>
  absl::Status ForEach(Visit visit) const {
    Run run(spec_);
    for (Item item{}; run.Next();) {
      ORTET_RETURN_IF_ERROR(Query::Read(run, item));
      ORTET_RETURN_IF_ERROR(internal::CallVisitor(visit, item));
    }
    return run.status();
  }

  // Not for raw keys, which are views that last only until the next result.
  absl::StatusOr<std::vector<Item>> ToVector() const
    requires(Query::kOwnsItems)
  {
    std::vector<Item> items;
    ORTET_RETURN_IF_ERROR(ForEach([&](const Item& item) { items.push_back(item); }));
    return items;
  }

  absl::StatusOr<std::optional<Item>> First() const
    requires(Query::kOwnsItems)
  {
    const Iterator first = begin();
    if (first == end()) return std::optional<Item>();
    if (!first->ok()) return first->status();
    return std::optional<Item>(**first);
  }

  Iterator begin() const { return Iterator(spec_); }
  std::default_sentinel_t end() const { return {}; }

 protected:
  Query Copy() const { return static_cast<const Query&>(*this); }
  Query Move() { return static_cast<Query&&>(*this); }

  typename Run::Spec spec_;

 private:
  friend Query;

  explicit Results(typename Run::Spec&& spec) : spec_(std::move(spec)) {}
};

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
  explicit KeyQuery(const Source& source) : Base(typename Run::Spec(source)) {}

  // Adds conditions, all of which must hold.
  [[nodiscard]] KeyQuery Where(ConditionOn<K> auto... conditions) const& {
    return this->Copy().Where(std::move(conditions)...);
  }
  [[nodiscard]] KeyQuery Where(ConditionOn<K> auto... conditions) && {
    this->spec_.conditions.Add({&conditions...});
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
  friend typename Base::Iterator;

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
RowQuery<> Select(const ReadTable& table);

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

// Past a limit, running a set is InvalidArgument. Depth counts only unions within intersections and
// intersections within unions. An index's set counts as an operand each time that it appears.
inline constexpr size_t kMaxSetDepth = 100;
inline constexpr size_t kMaxSetOperands = size_t{1} << 20;

// Queries of several indexes at once. A set of ids yields each id once, in ascending order.
//
//   auto late = ortet::Intersect(by_status.Ids(ortet::Eq(kOpen)), by_day.Ids(ortet::Lt(today)));
//   auto count = late.Count();
//
// An intersection drives from the operand with the smallest count and skips through the others.
// After a write in its transaction a set continues from its last id, as a cursor does.
//
// `Id` is uint64_t, or std::string for byte-string ids.
template <typename Id = uint64_t>
class IdQuery : public Results<IdQuery<Id>, internal::IdRun<Id>, Id> {
  using Base = Results<IdQuery, internal::IdRun<Id>, Id>;

 public:
  static constexpr bool kOwnsItems = true;

  // Resumes beyond this id, in the direction of the scan.
  [[nodiscard]] IdQuery After(internal::IdView<Id> id) const {
    IdQuery query = *this;
    query.spec_.after = id;
    return query;
  }

 protected:
  explicit IdQuery(internal::IdExpression expression) : Base({std::move(expression)}) {}

 private:
  friend Base;
  friend typename Base::Iterator;

  static absl::Status Read(const internal::IdRun<Id>& run, Id& id) {
    id = run.id();
    return absl::OkStatus();
  }
};

// A query that has no limit, offset or filter yet, and so can be combined with others.
template <typename Id = uint64_t>
class IdSet : public IdQuery<Id> {
  using Kind = internal::IdExpression::Kind;

 public:
  // The ids under every key of the index that meets all the conditions.
  explicit IdSet(const ReadIndex& index, std::vector<Condition> conditions = {})
      : IdQuery<Id>(internal::IdExpression::Of(index, std::move(conditions))) {}

  // The intersection of no sets is InvalidArgument; their union is empty.
  static IdSet IntersectionOf(std::vector<IdSet> sets) { return {Kind::kIntersection, sets}; }
  static IdSet UnionOf(std::vector<IdSet> sets) { return {Kind::kUnion, sets}; }

 private:
  IdSet(Kind kind, std::vector<IdSet>& operands) : IdQuery<Id>(internal::IdExpression()) {
    std::vector<internal::IdExpression> expressions;
    expressions.reserve(operands.size());
    for (IdSet& set : operands) expressions.push_back(std::move(set.spec_.expression));
    this->spec_.expression = internal::IdExpression::Of(kind, std::move(expressions));
  }
};

template <typename Id, std::same_as<IdSet<Id>>... Sets>
IdSet<Id> Intersect(IdSet<Id> first, Sets... rest) {
  return IdSet<Id>::IntersectionOf(
      internal::VectorOf<IdSet<Id>>(std::move(first), std::move(rest)...));
}

template <typename Id, std::same_as<IdSet<Id>>... Sets>
IdSet<Id> Unite(IdSet<Id> first, Sets... rest) {
  return IdSet<Id>::UnionOf(internal::VectorOf<IdSet<Id>>(std::move(first), std::move(rest)...));
}

}  // namespace ortet
