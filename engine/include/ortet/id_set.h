// Queries of several indexes at once. A set of ids yields each id once, in ascending order.
//
//   auto late = ortet::Intersect(by_status.Ids(ortet::Eq(kOpen)), by_day.Ids(ortet::Lt(today)));
//   auto count = late.Count();
//
// An intersection drives from the operand with the smallest count and skips through the others.
// After a write in its transaction a set continues from its last id, as a cursor does. results.h
// has the ways to read them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "ortet/condition.h"
#include "ortet/results.h"

namespace ortet {

// Past a limit, running a set is InvalidArgument. Depth counts only unions within intersections and
// intersections within unions. An index's set counts as an operand each time that it appears.
inline constexpr size_t kMaxSetDepth = 100;
inline constexpr size_t kMaxSetOperands = size_t{1} << 20;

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
