#include "ortet/column.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "codec/bad_text.h"
#include "ortet/detail/decoder.h"

namespace ortet {
namespace {

// In the order of ColumnType, which starts at 1.
constexpr std::array<const char*, 9> kTypeNames = {"int",   "float", "double", "decimal", "string",
                                                   "bytes", "bool",  "uuid",   "tuple"};
constexpr std::string_view kDescending = " desc";

[[gnu::cold]] absl::Status Misfit(const char* what, std::span<const Column> columns,
                                  const absl::Status& cause) {
  return absl::InvalidArgumentError(
      absl::StrFormat("the %s does not fit %s: %s", what, ToString(columns), cause.message()));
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
  return absl::StrFormat("(%s)", absl::StrJoin(columns, ", ", append));
}

absl::StatusOr<Column> ParseColumn(std::string_view name) {
  const bool descending = name.ends_with(kDescending);
  const auto found = std::find(kTypeNames.begin(), kTypeNames.end(),
                               name.substr(0, name.size() - (descending ? kDescending.size() : 0)));
  if (found != kTypeNames.end()) {
    return Column{static_cast<ColumnType>(found - kTypeNames.begin() + 1), descending};
  }
  return internal::BadText(
      name,
      absl::StrFormat(R"(is not a column type; use one of %s, optionally followed by " desc")",
                      absl::StrJoin(kTypeNames, ", ")));
}

absl::StatusOr<Columns> ParseColumnList(std::string_view list) {
  Columns columns;
  if (list.empty()) return columns;
  for (const absl::string_view name : absl::StrSplit(std::string(list), ',')) {
    const auto column = ParseColumn(std::string(absl::StripAsciiWhitespace(name)));
    if (!column.ok()) return column.status();
    columns.push_back(*column);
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
