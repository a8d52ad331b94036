#include "engine/query/selection.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/txn/checks.h"

namespace ortet::query {
namespace {

void AppendConstant(std::string* out, const Constant& constant) {
  const std::string columns = absl::StrJoin(
      constant, ", ", [](std::string* text, const Datum& datum) { *text += datum.ToString(); });
  *out += constant.size() == 1 ? columns : absl::StrCat("(", columns, ")");
}

void AppendCondition(std::string* out, const Condition& condition) {
  constexpr size_t kMostListed = 8;
  out->append(ToString(condition.op)).append(" ");
  if (condition.op != Op::kIn) return AppendConstant(out, condition.constants[0]);
  *out += condition.constants.size() > kMostListed
              ? Counted(condition.constants.size(), "value")
              : absl::StrCat("[", absl::StrJoin(condition.constants, ", ", AppendConstant), "]");
}

}  // namespace

Selection::Selection(const Object& source, std::span<const Condition> conditions)
    : source_(source), object_(source.Describe()) {
  // By halves, so that a range is copied once for each level and not once for each condition.
  const auto overlap = [this](const auto& self, std::span<const Condition> some) -> Ranges {
    if (some.size() == 1) {
      Ranges ranges = Add(some[0]);
      Normalize(ranges);
      return ranges;
    }
    const Ranges first = self(self, some.first(some.size() / 2));
    return Overlap(first, self(self, some.subspan(some.size() / 2)));
  };
  try {
    CheckWideNe(conditions);
    ranges_ = conditions.empty() ? Ranges(1) : overlap(overlap, conditions);
  } catch (internal::Error& error) {
    error.BlameObject(internal::Quote(object_.name));
    throw;
  }
}

Ranges Selection::Add(const Condition& condition) {
  const Op op = condition.op;
  if (op < Op::kEq || op > Op::kILike) internal::Refuse("a condition has no valid operator");
  if (op != Op::kIn && condition.constants.size() != 1) {
    internal::Refuse(std::string(ToString(op)).append(" takes one constant"));
  }
  if (op == Op::kLike || op == Op::kILike) return AddPattern(condition);
  Ranges ranges;
  for (const Constant& constant : condition.constants) {
    AppendComparison(object_.key, op == Op::kIn ? Op::kEq : op, constant, ranges);
  }
  return ranges;
}

Ranges Selection::AddPattern(const Condition& condition) {
  const Columns& columns = object_.key;
  if (!columns.empty() && columns[0].type != ColumnType::kString &&
      columns[0].type != ColumnType::kBytes) {
    internal::Refuse("a pattern needs a first column of text or bytes, but the key is " +
                     ToString(columns));
  }
  Pattern pattern(TextOf(condition.constants[0], "a pattern"), condition.op == Op::kILike);
  Ranges ranges;
  for (const std::string& prefix : pattern.Prefixes()) {
    if (pattern.is_literal()) {
      AppendComparison(columns, Op::kEq, {prefix}, ranges);
    } else {
      ranges.push_back(TextPrefix(columns, prefix));
    }
  }
  if (!pattern.is_literal() && !pattern.is_prefix()) patterns_.push_back(std::move(pattern));
  return ranges;
}

bool Selection::Contains(std::string_view key) {
  const auto above = std::ranges::upper_bound(ranges_, key, {}, &KeyRange::begin);
  return above != ranges_.begin() && above[-1].Contains(key) && Matches(key);
}

bool Selection::MatchesPatterns(std::string_view key) {
  std::string_view text = key;
  if (!object_.key.empty()) {
    const Column column = object_.key[0];
    const auto code =
        column.type == ColumnType::kString ? internal::kStringCode : internal::kBytesCode;
    internal::Decoder in(key, Layout::kKey);
    if (!in.BeginColumn(column.descending) || !in.ReadString(code, text, scratch_)) {
      RefuseDamagedKey(in.status());
    }
    key.remove_suffix(in.remaining());
  }
  const auto matches = [&](Pattern& pattern) { return pattern.Matches(text); };
  const bool is_unique = object_.kind == ObjectKind::kTable && object_.key.size() <= 1;
  if (is_unique) return std::ranges::all_of(patterns_, matches);
  if (alike_count_ == 0 || key != alike_) {
    alike_ = key;
    alike_count_ = 0;
    alike_match_ = std::ranges::all_of(patterns_, matches);
  }
  ++alike_count_;
  return alike_match_;
}

KeyRange Selection::Alike() const {
  return object_.key.empty() ? KeyRange::Only(alike_) : KeyRange::TuplePrefix(alike_);
}

void Selection::CheckIdType(IdType wanted) const {
  if (object_.id != wanted) internal::RefuseIdType(object_.name, object_.id);
}

void Selection::Refuse(std::string_view why) const {
  auto error = internal::Error::Refusal(absl::StatusCode::kInvalidArgument, std::string(why));
  error.BlameObject(internal::Quote(object_.name));
  throw error;
}

void Selection::RefuseDamagedKey(const absl::Status& cause) const {
  // Raised within a read, so that the transaction learns of it as of any other damage.
  source_.Read([&](auto&, const auto&) {
    throw internal::Error(absl::StatusCode::kDataLoss,
                          absl::StrCat("it has a damaged key: ", cause.message()));
  });
  std::unreachable();
}

std::string Describe(const ObjectInfo& object, std::span<const Condition> conditions) {
  return absl::StrCat(internal::Quote(object.name), conditions.empty() ? "" : " ",
                      absl::StrJoin(conditions, " and ", AppendCondition));
}

std::string Describe(const Condition& condition) {
  std::string text;
  AppendCondition(&text, condition);
  return text;
}

std::string Counted(uint64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace ortet::query
