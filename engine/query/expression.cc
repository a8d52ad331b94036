// The parts that copies of a query share. They form chains of any length, so nothing here recurses.
#include "engine/query/expression.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "ortet/query.h"

namespace ortet::internal {
namespace {

// For a destructor. If another is running on this thread, that one destroys the part in its turn.
void ReleasePart(std::shared_ptr<const void> part) {
  using Parts = std::vector<std::shared_ptr<const void>>;
  static constinit thread_local Parts* waiting = nullptr;
  if (part.use_count() != 1) return;
  if (waiting != nullptr) {
    waiting->push_back(std::move(part));
    return;
  }
  Parts parts;
  waiting = &parts;
  part.reset();
  while (!parts.empty()) {
    part = std::move(parts.back());
    parts.pop_back();
    part.reset();
  }
  waiting = nullptr;
}

IdExpression RefusedSet(std::string why) {
  auto node = std::make_shared<IdExpression::Node>();
  node->refusal = std::move(why);
  return {std::move(node)};
}

}  // namespace

struct ConditionList::Link {
  ~Link() { ReleasePart(std::move(earlier)); }

  std::shared_ptr<const Link> earlier;
  std::vector<Condition> conditions;
};

void ConditionList::Add(std::initializer_list<Condition*> conditions) {
  auto link = std::make_shared<Link>();
  link->conditions.reserve(conditions.size());
  for (Condition* condition : conditions) link->conditions.push_back(std::move(*condition));
  link->earlier = std::move(last_);
  last_ = std::move(link);
}

std::shared_ptr<const std::vector<Condition>> ConditionList::All() const {
  if (last_ && !last_->earlier) return {last_, &last_->conditions};
  auto all = std::make_shared<std::vector<Condition>>();
  for (const Link* link = last_.get(); link != nullptr; link = link->earlier.get()) {
    all->insert(all->end(), link->conditions.rbegin(), link->conditions.rend());
  }
  std::ranges::reverse(*all);
  return all;
}

IdExpression::Node::~Node() {
  for (IdExpression& operand : operands) ReleasePart(std::move(operand.node));
}

IdExpression IdExpression::Of(const ReadIndex& index, std::vector<Condition> conditions) {
  auto node = std::make_shared<Node>();
  node->index.emplace(index);
  node->conditions = std::move(conditions);
  return {std::move(node)};
}

IdExpression IdExpression::Of(Kind kind, std::vector<IdExpression> operands) {
  if (operands.size() == 1) return std::move(operands[0]);
  if (operands.empty() && kind == Kind::kIntersection) {
    return RefusedSet("an intersection needs at least one set");
  }
  size_t depth = 0;
  size_t leaves = 0;
  for (const IdExpression& operand : operands) {
    if (!operand.node || !operand.node->refusal.empty()) return operand;
    depth = std::max(depth, operand.node->depth + (operand.node->MergesInto(kind) ? 0 : 1));
    leaves += operand.node->leaves;
  }
  if (depth > kMaxSetDepth) {
    return RefusedSet(absl::StrCat("unions and intersections lie within one another over ",
                                   kMaxSetDepth, " deep"));
  }
  if (leaves > kMaxSetOperands) {
    return RefusedSet(absl::StrCat("a set has over ", kMaxSetOperands,
                                   " operands; for many keys of one index, use In"));
  }
  auto node = std::make_shared<Node>();
  node->kind = kind;
  node->operands = std::move(operands);
  node->depth = depth;
  node->leaves = std::max<size_t>(leaves, 1);
  return {std::move(node)};
}

}  // namespace ortet::internal
