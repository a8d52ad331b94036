#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/object/object.h"
#include "ortet/detail/query_run.h"

namespace ortet::internal {

struct IdExpression::Node {
  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  // Whether this operand's own operands can stand in its place, in a combination of that kind.
  bool MergesInto(Kind outer) const { return kind == outer && !operands.empty(); }

  Kind kind = Kind::kIndex;
  std::optional<Object> index;
  std::vector<Condition> conditions;
  std::vector<IdExpression> operands;

  // Once operands are merged. A chain of unions may be long, but has a depth of one.
  size_t depth = 0;
  size_t leaves = 1;
  std::string refusal;  // Why it cannot run, if so. It then has no operands.
};

}  // namespace ortet::internal
