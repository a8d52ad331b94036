#include "engine/query/erase_check.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/query/selection.h"

namespace ortet::query {
namespace {

bool IsEquality(Op op) { return op == Op::kEq || op == Op::kIn; }
bool IsPattern(Op op) { return op == Op::kLike || op == Op::kILike; }
bool IsLowerBound(Op op) { return op == Op::kGt || op == Op::kGe; }
bool IsUpperBound(Op op) { return op == Op::kLt || op == Op::kLe; }

// Types of one family take the same constants.
ColumnType FamilyOf(ColumnType type) {
  switch (type) {
    case ColumnType::kFloat:
    case ColumnType::kDouble:
    case ColumnType::kDecimal:
      return ColumnType::kInt;
    case ColumnType::kString:
      return ColumnType::kBytes;
    default:
      return type;
  }
}

// Whether a constant for the first column could be mistaken for one for a later column, or for an
// index's id. A table's values count only beside an Eq, which leaves no other reading.
bool HasLookalikeColumn(const ObjectInfo& object, Op op) {
  Columns columns = object.key.empty() ? Columns{{ColumnType::kBytes}} : object.key;
  if (object.kind == ObjectKind::kIndex) {
    columns.push_back({object.id == IdType::kInteger ? ColumnType::kInt : ColumnType::kBytes});
  } else if (op == Op::kEq) {
    columns.insert(columns.end(), object.value.begin(), object.value.end());
  }
  return std::ranges::any_of(std::span(columns).subspan(1), [&](Column column) {
    return FamilyOf(column.type) == FamilyOf(columns[0].type);
  });
}

size_t WidthOf(const Condition& condition) {
  size_t width = 0;
  for (const Constant& constant : condition.constants) width = std::max(width, constant.size());
  return width;
}

// Whether `other` needs to show that it is for the same columns as `anchor`. A lower bound, an
// upper bound and any number of Ne go together on one column; so each other pair has an anchor.
bool NeedsProof(Op anchor, Op other) {
  if (IsEquality(anchor)) return true;
  if (IsPattern(anchor)) return !IsEquality(other);
  return (IsLowerBound(anchor) && IsLowerBound(other)) ||
         (IsUpperBound(anchor) && IsUpperBound(other));
}

// The proof is that each constant starts with what the anchor names, and then goes on to a later
// column; or, for a pattern, that it matches.
bool Repeats(const Condition& other, Selection& anchor, size_t width, bool is_pattern) {
  if (IsPattern(other.op)) return false;
  return std::ranges::all_of(other.constants, [&](const Constant& constant) {
    if (constant.size() < width + (is_pattern ? 0 : 1)) return false;
    Ranges equal;
    AppendComparison(anchor.object().key, Op::kEq, {constant.begin(), constant.begin() + width},
                     equal);
    return !equal.empty() && anchor.Contains(equal[0].begin);
  });
}

[[noreturn]] void RefusePair(const Selection& selection, const Condition& one,
                             const Condition& other) {
  selection.Refuse(absl::StrCat(
      "nothing was erased, since ", Describe(one), " and ", Describe(other),
      " look as if they were meant for different columns, but every condition starts at the key's "
      "first column. For a later column, repeat the earlier ones: Eq(3), Lt(3, 1000) is the keys "
      "that start with 3 and go on below 1000. For one column, give the one condition that says "
      "both. For an id or a value, read the matches and erase those you choose"));
}

}  // namespace

// Few anchors can pass, since any two of one sort must differ in width. So this is not quadratic.
void CheckSameColumns(const Object& source, std::span<const Condition> conditions) {
  if (conditions.size() < 2) return;
  const ObjectInfo object = source.Describe();
  for (const Condition& anchor : conditions) {
    if (anchor.op == Op::kNe || !HasLookalikeColumn(object, anchor.op)) continue;
    // An empty list erases nothing, whatever was meant.
    if (anchor.constants.empty()) return;
    const bool is_pattern = IsPattern(anchor.op);
    const Condition named = {is_pattern ? anchor.op : Op::kIn, anchor.constants};
    Selection selection(source, {&named, 1});
    const size_t width = WidthOf(anchor);
    for (const Condition& other : conditions) {
      if (&other == &anchor || !NeedsProof(anchor.op, other.op)) continue;
      // Of two anchors, the wider gives the proof.
      if (NeedsProof(other.op, anchor.op) && WidthOf(other) < width) continue;
      if (!Repeats(other, selection, width, is_pattern)) RefusePair(selection, anchor, other);
    }
  }
}

}  // namespace ortet::query
