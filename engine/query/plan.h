// The planner: it counts each set of ids, and puts an intersection's smallest operand first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/query/expression.h"
#include "engine/query/selection.h"
#include "ortet/detail/query_run.h"

namespace ortet::query {

struct Plan {
  enum class Kind { kIndex, kList, kIntersection, kUnion };

  // Borrows the expression. Throws InvalidArgument.
  static Plan Of(const internal::IdExpression& expression, IdType id_type);

  // Intersects with a list of this many ids.
  void AddList(uint64_t size);

  std::string Explain() const;

  Kind kind = Kind::kList;
  // Of an index's matching pairs, exactly, and so never less than the number of distinct ids.
  uint64_t count = 0;
  std::vector<Plan> operands = {};

  // For an index.
  const internal::IdExpression::Node* expression = nullptr;
  std::optional<Selection> selection = std::nullopt;
  uint64_t keys = 0;
};

}  // namespace ortet::query
