// The declared types of a tuple's columns, and classes for the types that C++ lacks.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/detail/toolchain.h"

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

// Whether a string column can hold these bytes. NUL is a character; a surrogate is not.
bool IsUtf8(std::string_view bytes);

namespace internal {
template <typename T>
struct Element;
}  // namespace internal

// An integer whose magnitude takes up to 255 bytes, which is 614 digits. It is stored and compared;
// arithmetic is for a library of your choice, by way of text.
class BigInt {
 public:
  BigInt() = default;

  // Reads any notation whose value is whole: "-12", "12.0", "1e30".
  static absl::StatusOr<BigInt> Parse(std::string_view text);
  std::string ToString() const;

  friend auto operator<=>(const BigInt&, const BigInt&) = default;

 private:
  friend struct internal::Element<BigInt>;

  std::string encoded_ = "\x14";
};

// An exact decimal number with any number of digits. 1.5 and 1.50 are the same number.
class Decimal {
 public:
  Decimal() = default;

  // Reads "-12", "0.001" or "6.02e23". The exponent is limited to +-10^18.
  static absl::StatusOr<Decimal> Parse(std::string_view text);

  // A JSON number, with an exponent only where that saves over 40 zeros.
  std::string ToString() const;

  friend auto operator<=>(const Decimal&, const Decimal&) = default;

 private:
  friend struct internal::Element<Decimal>;

  std::string encoded_ = "\x41\x02";
};

struct Uuid {
  std::array<uint8_t, 16> bytes = {};

  // "123e4567-e89b-12d3-a456-426614174000"; Parse takes either case.
  static absl::StatusOr<Uuid> Parse(std::string_view text);
  std::string ToString() const;

  friend auto operator<=>(const Uuid&, const Uuid&) = default;
};

// Any bytes, where a std::string column holds UTF-8 text.
struct Bytes {
  std::string data;

  friend auto operator<=>(const Bytes&, const Bytes&) = default;
};

}  // namespace ortet
