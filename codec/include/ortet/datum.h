// One value of any column type, or null: what a query compares a column with.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/column.h"
#include "ortet/detail/element.h"

namespace ortet {

struct Located;

class Datum {
 public:
  // Null.
  Datum() = default;
  Datum(std::nullopt_t) {}  // NOLINT(google-explicit-constructor)

  // From anything that a Key's column takes.
  template <internal::Storable T>
  Datum(const T& value) : encoded_() {  // NOLINT(google-explicit-constructor)
    internal::AppendElement(encoded_, value, {});
  }
  Datum(const char* text)  // NOLINT(google-explicit-constructor)
      : Datum(std::string_view(text)) {}

  // From a scalar's text, as TupleWriter::Add takes it.
  static absl::StatusOr<Datum> Parse(ColumnType type, std::string_view text);

  // The columns of any key, whatever their directions.
  static absl::StatusOr<std::vector<Datum>> DecodeKey(std::string_view key);

  // Unset for null.
  std::optional<ColumnType> type() const;

  // A scalar's text, as TupleReader gives it. A string's is its bytes, whatever they are.
  std::string text() const;

  // What a string or bytes holds; unset for other types.
  std::optional<std::string> bytes() const;

  // Where this lies among the values of a column type. Numbers convert to one another: exactly,
  // except that a float's or double's column rounds a constant that is not an int, as storing it
  // would, and that a decimal's column takes a float or double as it is printed. A string converts
  // to bytes. Null stays null; anything else is InvalidArgument.
  absl::StatusOr<Located> Locate(ColumnType column) const;

  // For messages, with control characters escaped: 38, "ada", null, (1, true).
  std::string ToString() const;

  // Appends this as a column of a key.
  void AppendToKey(std::string& key, bool descending = false) const;

  // As keys sort, which is by value only within one type.
  friend auto operator<=>(const Datum&, const Datum&) = default;

 private:
  std::string encoded_ = std::string(1, '\0');  // As an ascending key of one column.
};

// Where a constant lies among a type's values: at `value`, between it and its neighbour below or
// above, or beyond them all.
struct Located {
  enum class Side { kBelowAll, kJustBelow, kAt, kJustAbove, kAboveAll };

  Side side = Side::kAt;
  Datum value = {};  // Null if the side is beyond all values.
};

}  // namespace ortet
