// The declared types of a tuple's columns.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ortet/toolchain.h"

namespace ortet {

// The numbers are stored in files.
enum class ColumnType : uint8_t {
  kInt = 1,
  kFloat = 2,
  kDouble = 3,
  kDecimal = 4,
  kString = 5,
  kBytes = 6,
  kBool = 7,
  kUuid = 8,
  kTuple = 9,
};

// Any column may hold null.
struct Column {
  ColumnType type = ColumnType::kInt;
  bool descending = false;

  friend bool operator==(const Column&, const Column&) = default;
};

using Columns = std::vector<Column>;

// A key's bytes sort as its columns do. A value's bytes are more compact instead, keep the sign of
// zero, and ignore `descending`.
enum class Layout : bool { kKey, kValue };

// How deeply tuples may lie inside one another.
inline constexpr int kMaxTupleDepth = 64;

// "int", "int desc" and "(int desc, string)".
std::string_view ToString(ColumnType type);
std::string ToString(const Column& column);
std::string ToString(std::span<const Column> columns);

// Reads "int" or "int desc".
absl::StatusOr<Column> ParseColumn(std::string_view name);

// Reads "int desc, string"; "" is no columns.
absl::StatusOr<Columns> ParseColumnList(std::string_view list);

// InvalidArgument unless the bytes are the one encoding of a key, or a value, with these columns.
absl::Status CheckKey(std::string_view bytes, std::span<const Column> columns);
absl::Status CheckValue(std::string_view bytes, std::span<const Column> columns);

}  // namespace ortet
