#include "ortet/column.h"

#include <algorithm>
#include <array>
#include <format>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "codec/quote.h"
#include "ortet/detail/decoder.h"
#include "ortet/status_macros.h"

namespace ortet {
namespace {

// In the order of ColumnType, which starts at 1.
constexpr std::array<const char*, 9> kTypeNames = {"int",   "float", "double", "decimal", "string",
                                                   "bytes", "bool",  "uuid",   "tuple"};
constexpr std::string_view kDescending = " desc";

[[gnu::cold]] absl::Status Misfit(const char* what, std::span<const Column> columns,
                                  const absl::Status& cause) {
  return absl::InvalidArgumentError(std::format("the {} does not fit {}: {}", what,
                                                ToString(columns), std::string(cause.message())));
}

absl::Status Check(std::string_view bytes, std::span<const Column> columns, Layout layout) {
  internal::Decoder in(bytes, layout);
  const auto fits = [&](const Column& column) {
    if (!in.BeginColumn(column.descending)) return false;
    if (in.TakeNull()) return true;
    if (internal::Int value; column.type == ColumnType::kInt && !in.big_int_is_next()) {
      return in.ReadInt(value);  // The usual case, kept inline.
    }
    return in.Skip(column.type);
  };
  for (const Column& column : columns) {
    if (!fits(column)) break;
  }
  if (!in.failed() && in.Finish()) return absl::OkStatus();
  return Misfit(layout == Layout::kKey ? "key" : "value", columns, in.status());
}

}  // namespace

std::string_view ToString(ColumnType type) {
  const size_t index = static_cast<size_t>(type) - 1;
  return index < kTypeNames.size() ? kTypeNames[index] : "unknown";
}

std::string ToString(const Column& column) {
  return std::string(ToString(column.type)).append(column.descending ? kDescending : "");
}

std::string ToString(std::span<const Column> columns) {
  const auto append = [](std::string* out, const Column& column) { *out += ToString(column); };
  return std::format("({})", absl::StrJoin(columns, ", ", append));
}

absl::StatusOr<Column> ParseColumn(std::string_view name) {
  const bool descending = name.ends_with(kDescending);
  const std::string_view type = name.substr(0, name.size() - (descending ? kDescending.size() : 0));
  const auto found = std::ranges::find(kTypeNames, type);
  if (found != kTypeNames.end()) {
    return Column{static_cast<ColumnType>(found - kTypeNames.begin() + 1), descending};
  }
  return internal::BadText(
      name, std::format(R"(is not a column type; use one of {}, optionally followed by " desc")",
                        absl::StrJoin(kTypeNames, ", ")));
}

absl::StatusOr<Columns> ParseColumnList(std::string_view list) {
  Columns columns;
  if (list.empty()) return columns;
  for (const absl::string_view name : absl::StrSplit(std::string(list), ',')) {
    const std::string trimmed(absl::StripAsciiWhitespace(name));
    ORTET_ASSIGN_OR_RETURN(columns.emplace_back(), ParseColumn(trimmed));
  }
  return columns;
}

absl::Status CheckKey(std::string_view bytes, std::span<const Column> columns) {
  return Check(bytes, columns, Layout::kKey);
}

absl::Status CheckValue(std::string_view bytes, std::span<const Column> columns) {
  return Check(bytes, columns, Layout::kValue);
}

}  // namespace ortet
