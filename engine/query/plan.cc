#include "engine/query/plan.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace ortet {

void internal::IdExpression::Add(IdExpression operand) {
  if (operand.kind != kind || operand.operands.empty()) {
    operands.push_back(std::move(operand));
  } else if (operands.empty()) {
    operands = std::move(operand.operands);
  } else {
    std::ranges::move(operand.operands, std::back_inserter(operands));
  }
}

namespace query {
namespace {

using internal::IdExpression;

Plan OfIndex(const IdExpression& expression, IdType id_type) {
  const ReadIndex& index = *expression.index;
  Plan plan{.kind = Plan::Kind::kIndex, .expression = &expression};
  Selection& selection = plan.selection.emplace(Must(index.Describe()), expression.conditions);
  selection.CheckIdType(id_type);
  if (selection.exact()) {
    for (const KeyRange& range : selection.ranges()) {
      plan.count += Must(index.CountPairs(range));
      plan.keys += Must(index.CountKeys(range));
    }
  } else {
    selection.ForEachKey(index, [&](const KeyCursor& key) {
      plan.count += key.count();
      ++plan.keys;
    });
  }
  return plan;
}

void ChooseDriver(Plan& intersection) {
  std::ranges::stable_sort(intersection.operands, {}, &Plan::count);
  intersection.count = intersection.operands[0].count;
}

void AppendLines(const Plan& plan, const char* role, size_t depth, std::string& out) {
  out.append(2 * depth, ' ').append(role);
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
      const bool unites = plan.kind == Plan::Kind::kUnion;
      absl::StrAppend(&out, unites ? "union" : "intersection", ": at most ",
                      Counted(plan.count, "id"), "\n");
      for (const Plan& operand : plan.operands) {
        const char* const part = &operand == plan.operands.data() ? "drive from " : "probe ";
        AppendLines(operand, unites ? "" : part, depth + 1, out);
      }
  }
}

}  // namespace

Plan Plan::Of(const IdExpression& expression, IdType id_type) {
  if (expression.kind == IdExpression::Kind::kIndex) return OfIndex(expression, id_type);
  if (expression.operands.size() == 1) return Of(expression.operands[0], id_type);
  Plan plan{.kind = Kind::kUnion};
  plan.operands.reserve(expression.operands.size());
  for (const IdExpression& operand : expression.operands) {
    plan.count += plan.operands.emplace_back(Of(operand, id_type)).count;
  }
  if (expression.kind == IdExpression::Kind::kIntersection) {
    if (plan.operands.empty()) internal::Refuse("an intersection needs at least one set");
    plan.kind = Kind::kIntersection;
    ChooseDriver(plan);
  }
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

}  // namespace query
}  // namespace ortet
