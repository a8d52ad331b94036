// One value of any column type, or null: what a query compares a column with.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/column.h"
#include "ortet/element.h"

namespace ortet {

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

  // A scalar's text, as TupleReader gives it. Needs a string to be UTF-8.
  std::string text() const;

  // For messages, with control characters escaped: 38, "ada", null, (1, true).
  std::string ToString() const;

  // Appends this as a column of a key.
  void AppendToKey(std::string& key, bool descending = false) const;

  friend bool operator==(const Datum&, const Datum&) = default;

 private:
  std::string encoded_ = std::string(1, '\0');  // As an ascending key of one column.
};

}  // namespace ortet
