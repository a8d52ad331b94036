// What programs do with conditions apart from running a query.
#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/checks.h"
#include "engine/guard.h"
#include "engine/query/selection.h"
#include "ortet/query.h"

namespace ortet {
namespace {

using query::Must;

// In the order of Op.
constexpr std::array kOpNames = {"eq", "ne", "lt", "le", "gt", "ge", "in", "like", "ilike"};

RowCursor KeysOf(const ReadTable& table, const KeyRange& range) { return table.Scan(range); }
KeyCursor KeysOf(const ReadIndex& index, const KeyRange& range) { return index.Keys(range); }

template <typename Target>
uint64_t EraseMatches(Target target, const std::vector<Condition>& conditions) {
  query::Selection selection(Must(target.Describe()), conditions);
  uint64_t erased = 0;
  for (const KeyRange& range : selection.ranges()) {
    if (selection.exact()) {
      erased += Must(target.EraseRange(range));
      continue;
    }
    auto keys = KeysOf(target, range);
    while (keys.Next()) {
      if (selection.Matches(keys.key())) erased += Must(target.Erase(keys.key()));
    }
    Must(keys.status());
  }
  return erased;
}

}  // namespace

std::string_view ToString(Op op) { return kOpNames.at(static_cast<size_t>(op)); }

absl::StatusOr<Op> ParseOp(std::string_view name) {
  const auto found = std::find(kOpNames.begin(), kOpNames.end(), name);
  if (found != kOpNames.end()) return static_cast<Op>(found - kOpNames.begin());
  return absl::InvalidArgumentError(absl::StrCat(
      internal::Quote(name), " is not a condition; use one of ", absl::StrJoin(kOpNames, ", ")));
}

absl::StatusOr<uint64_t> EraseWhere(WriteTable table, const std::vector<Condition>& conditions) {
  return internal::Guard([&] { return EraseMatches(table, conditions); });
}

absl::StatusOr<uint64_t> EraseWhere(WriteIndex index, const std::vector<Condition>& conditions) {
  return internal::Guard([&] { return EraseMatches(index, conditions); });
}

absl::StatusOr<std::vector<KeyRange>> internal::RangesOf(const absl::StatusOr<ObjectInfo>& object,
                                                         const std::vector<Condition>& conditions) {
  return Guard(
      [&]() -> query::Ranges { return query::Selection(Must(object), conditions).ranges(); });
}

}  // namespace ortet
