// The names of conditions' operators.
#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/txn/checks.h"
#include "ortet/condition.h"

namespace ortet {
namespace {

// In the order of Op.
constexpr std::array kOpNames = {"eq", "ne", "lt", "le", "gt", "ge", "in", "like", "ilike"};

}  // namespace

std::string_view ToString(Op op) { return kOpNames.at(static_cast<size_t>(op)); }

absl::StatusOr<Op> ParseOp(std::string_view name) {
  const auto found = std::find(kOpNames.begin(), kOpNames.end(), name);
  if (found != kOpNames.end()) return static_cast<Op>(found - kOpNames.begin());
  return absl::InvalidArgumentError(absl::StrCat(
      internal::Quote(name), " is not a condition; use one of ", absl::StrJoin(kOpNames, ", ")));
}

}  // namespace ortet
