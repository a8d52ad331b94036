#include "engine/query/ranges.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/errors.h"

namespace ortet::query {
namespace {

using internal::Refuse;
using Side = Located::Side;

// Above the first byte of any column.
constexpr char kPastColumn = '\xFF';

bool WantsLess(Op op) { return op == Op::kLt || op == Op::kLe || op == Op::kNe; }
bool WantsGreater(Op op) { return op == Op::kGt || op == Op::kGe || op == Op::kNe; }
bool WantsEqual(Op op) { return op == Op::kEq || op == Op::kLe || op == Op::kGe; }

std::string Extended(std::string prefix, const Datum& value, Column column) {
  value.AppendToKey(prefix, column.descending);
  return prefix;
}

// The keys under `prefix` whose next column is not null. Null is at one end, as the least value.
KeyRange NotNull(const std::string& prefix, Column column) {
  std::string null = Extended(prefix, {}, column);
  if (column.descending) return {prefix + '\0', std::move(null)};
  return {std::move(null) + kPastColumn, prefix + kPastColumn};
}

// The keys under `prefix` whose next column equals the constant. If none can, it is an empty range
// at the constant's place.
KeyRange Equal(const std::string& prefix, Column column, const Located& constant) {
  const bool beyond = constant.side == Side::kBelowAll || constant.side == Side::kAboveAll;
  KeyRange range = beyond ? NotNull(prefix, column)
                          : KeyRange::TuplePrefix(Extended(prefix, constant.value, column));
  if (constant.side == Side::kAt) return range;
  if ((constant.side < Side::kAt) != column.descending) {
    range.end = range.begin;
  } else {
    range.begin = *range.end;
  }
  return range;
}

// Compares from the left: a column decides for the keys in which it differs from its constant, and
// leaves the equal ones to the next column.
void AppendRow(std::span<const Column> columns, Op op, std::span<const Located> constants,
               const std::string& prefix, Ranges& out) {
  if (constants.empty()) {
    if (WantsEqual(op)) out.push_back(prefix.empty() ? KeyRange() : KeyRange::TuplePrefix(prefix));
    return;
  }
  const Column column = columns[0];
  const Located& constant = constants[0];
  const auto go_on_under = [&](const Datum& value) {
    AppendRow(columns.subspan(1), op, constants.subspan(1), Extended(prefix, value, column), out);
  };
  if (constant.side == Side::kAt && constant.value == Datum()) {
    if (op == Op::kNe) out.push_back(NotNull(prefix, column));
    if (op == Op::kNe || op == Op::kEq) go_on_under({});
    return;
  }
  if (op != Op::kEq) {
    KeyRange all = NotNull(prefix, column);
    KeyRange equal = Equal(prefix, column, constant);
    if (column.descending ? WantsGreater(op) : WantsLess(op)) {
      out.push_back({std::move(all.begin), std::move(equal.begin)});
    }
    if (column.descending ? WantsLess(op) : WantsGreater(op)) {
      out.push_back({*std::move(equal.end), std::move(all.end)});
    }
  }
  if (constant.side == Side::kAt) go_on_under(constant.value);
  // As in SQL, rows differ if any column does, even after a null.
  if (op == Op::kNe) go_on_under({});
}

void AppendRaw(Op op, const Constant& constant, Ranges& out) {
  if (constant.size() == 1 && constant[0] == Datum()) {
    if (op == Op::kNe) out.emplace_back();
    return;
  }
  std::string key = TextOf(constant, "the constant for a raw key");
  if (op == Op::kGe) return out.push_back({std::move(key), std::nullopt});
  if (WantsLess(op)) out.push_back(KeyRange::Before(key));
  if (WantsEqual(op)) out.push_back(KeyRange::Only(key));
  if (WantsGreater(op)) out.push_back(KeyRange::After(key));
}

bool EndsBefore(const KeyRange& left, const KeyRange& right) {
  return left.end && (!right.end || *left.end < *right.end);
}

}  // namespace

void AppendComparison(std::span<const Column> columns, Op op, const Constant& constant,
                      Ranges& out) {
  if (columns.empty()) return AppendRaw(op, constant, out);
  if (constant.size() > columns.size()) {
    Refuse(absl::StrCat("a constant of ", constant.size(), " columns is longer than the key ",
                        ToString(columns)));
  }
  std::vector<Located> constants;
  constants.reserve(constant.size());
  for (size_t i = 0; i < constant.size(); ++i) {
    absl::StatusOr<Located> located = constant[i].Locate(columns[i].type);
    if (!located.ok()) {
      Refuse(absl::StrCat("the constant does not fit ", ToString(columns), ": column ", i + 1, ": ",
                          located.status().message()));
    }
    constants.push_back(*std::move(located));
  }
  AppendRow(columns, op, constants, "", out);
}

void CheckWideNe(std::span<const Condition> conditions) {
  constexpr size_t kFewColumns = 4;
  constexpr size_t kBytesPerRange = 64;
  uint64_t bytes = 0;
  for (const Condition& condition : conditions) {
    if (condition.op != Op::kNe || condition.constants.empty()) continue;
    const Constant& constant = condition.constants[0];
    if (constant.size() <= kFewColumns) continue;
    if (constant.size() > kMaxNeColumns) {
      Refuse(absl::StrCat("ne compares at most ", kMaxNeColumns, " columns"));
    }
    std::string key;
    for (const Datum& value : constant) value.AppendToKey(key);
    // Each column doubles the ranges, since it may be null.
    bytes += (kBytesPerRange + key.size()) << constant.size();
    if (bytes > kMaxWideNeBytes) {
      Refuse(absl::StrCat("the ne conditions of over ", kFewColumns, " columns come to over ",
                          kMaxWideNeBytes >> 20, " MiB of ranges; compare fewer columns"));
    }
  }
}

KeyRange TextPrefix(std::span<const Column> columns, std::string_view prefix) {
  if (columns.empty()) return KeyRange::Prefix(prefix);
  const std::string whole = Extended("", Datum(prefix).Locate(columns[0].type)->value, columns[0]);
  const size_t terminator = columns[0].descending ? 2 : 1;
  return KeyRange::Prefix(std::string_view(whole).substr(0, whole.size() - terminator));
}

void Normalize(Ranges& ranges) {
  std::erase_if(ranges, [](const KeyRange& range) { return range.empty(); });
  if (ranges.empty()) return;
  std::ranges::sort(ranges, {}, &KeyRange::begin);
  auto kept = ranges.begin();
  for (auto range = kept + 1; range != ranges.end(); ++range) {
    if (kept->end && *kept->end < range->begin) {
      std::swap(*++kept, *range);
    } else if (EndsBefore(*kept, *range)) {
      kept->end = std::move(range->end);
    }
  }
  ranges.erase(kept + 1, ranges.end());
}

Ranges Overlap(const Ranges& left, const Ranges& right) {
  Ranges both;
  for (auto a = left.begin(), b = right.begin(); a != left.end() && b != right.end();) {
    if (KeyRange range = a->Intersect(*b); !range.empty()) both.push_back(std::move(range));
    ++(EndsBefore(*a, *b) ? a : b);
  }
  return both;
}

std::string TextOf(const Constant& constant, std::string_view purpose) {
  std::optional<std::string> text = constant.size() == 1 ? constant[0].bytes() : std::nullopt;
  if (!text) Refuse(std::string(purpose).append(" must be one string"));
  return *std::move(text);
}

}  // namespace ortet::query
