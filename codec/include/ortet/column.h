// The declared types of a tuple's columns.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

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

// "(int desc, string)".
std::string ToString(std::span<const Column> columns);

// InvalidArgument unless the bytes are the one encoding of a key, or a value, with these columns.
absl::Status CheckKey(std::string_view bytes, std::span<const Column> columns);
absl::Status CheckValue(std::string_view bytes, std::span<const Column> columns);

}  // namespace ortet
