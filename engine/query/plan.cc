#include "engine/query/plan.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"

namespace ortet::query {
namespace {

using internal::IdExpression;

// Not inlined, so that each level of a deep expression takes little stack.
[[gnu::noinline]] void PlanIndex(const IdExpression::Node& expression, IdType id_type, Plan& plan) {
  const Object& index = *expression.index;
  plan.kind = Plan::Kind::kIndex;
  plan.expression = &expression;
  Selection& selection = plan.selection.emplace(index, expression.conditions);
  selection.CheckIdType(id_type);
  if (selection.exact()) {
    for (const KeyRange& range : selection.ranges()) {
      plan.count += index.Count(range);
      plan.keys += index.CountKeys(range);
    }
  } else {
    selection.ForEachKey([&](const KeyCursor& key) {
      plan.count += key.count();
      ++plan.keys;
    });
  }
}

[[gnu::noinline]] void ChooseDriver(Plan& intersection) {
  std::ranges::stable_sort(intersection.operands, {}, &Plan::count);
  intersection.count = intersection.operands[0].count;
}

[[gnu::noinline]] std::vector<const IdExpression::Node*> MergedOperands(
    const IdExpression::Node& combination) {
  std::vector<const IdExpression::Node*> merged;
  std::vector<const IdExpression::Node*> pending;
  const auto expand = [&](const IdExpression::Node& node) {
    for (const IdExpression& operand : std::views::reverse(node.operands)) {
      pending.push_back(operand.node.get());
    }
  };
  merged.reserve(combination.operands.size());
  pending.reserve(combination.operands.size());
  expand(combination);
  while (!pending.empty()) {
    const IdExpression::Node* const operand = pending.back();
    pending.pop_back();
    if (operand->MergesInto(combination.kind)) {
      expand(*operand);
    } else {
      merged.push_back(operand);
    }
  }
  return merged;
}

void PlanSet(const IdExpression::Node& expression, IdType id_type, Plan& plan) {
  if (expression.kind == IdExpression::Kind::kIndex) return PlanIndex(expression, id_type, plan);
  const std::vector<const IdExpression::Node*> operands = MergedOperands(expression);
  plan.kind = Plan::Kind::kUnion;
  plan.operands.resize(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    PlanSet(*operands[i], id_type, plan.operands[i]);
    plan.count += plan.operands[i].count;
  }
  if (expression.kind == IdExpression::Kind::kIntersection) {
    plan.kind = Plan::Kind::kIntersection;
    ChooseDriver(plan);
  }
}

[[gnu::noinline]] void AppendStep(const Plan& plan, std::string& out) {
  switch (plan.kind) {
    case Plan::Kind::kIndex:
      absl::StrAppend(&out, Describe(plan.selection->object(), plan.expression->conditions), ": ",
                      Counted(plan.count, "id"), " under ", Counted(plan.keys, "key"), "\n");
      return;
    case Plan::Kind::kList:
      absl::StrAppend(&out, "a list of ", Counted(plan.count, "id"), "\n");
      return;
    case Plan::Kind::kIntersection:
    case Plan::Kind::kUnion:
      absl::StrAppend(&out, plan.kind == Plan::Kind::kUnion ? "union" : "intersection",
                      ": at most ", Counted(plan.count, "id"), "\n");
  }
}

void AppendLines(const Plan& plan, const char* role, size_t depth, std::string& out) {
  out.append(2 * depth, ' ').append(role);
  AppendStep(plan, out);
  for (const Plan& operand : plan.operands) {
    const char* const part = &operand == plan.operands.data() ? "drive from " : "probe ";
    AppendLines(operand, plan.kind == Plan::Kind::kUnion ? "" : part, depth + 1, out);
  }
}

}  // namespace

Plan Plan::Of(const IdExpression& expression, IdType id_type) {
  if (!expression.node) internal::Refuse("a set was used after it had been moved from");
  if (!expression.node->refusal.empty()) internal::Refuse(expression.node->refusal);
  Plan plan;
  PlanSet(*expression.node, id_type, plan);
  return plan;
}

void Plan::AddList(uint64_t size) {
  if (kind != Kind::kIntersection) {
    Plan set = std::exchange(*this, {.kind = Kind::kIntersection});
    operands.push_back(std::move(set));
  }
  operands.push_back({.kind = Kind::kList, .count = size});
  ChooseDriver(*this);
}

std::string Plan::Explain() const {
  std::string text;
  AppendLines(*this, "", 0, text);
  return text;
}

}  // namespace ortet::query
