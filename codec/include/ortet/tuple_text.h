// Writes and reads keys and values column by column, for programs that learn the types at run time.
// Each scalar travels as text that loses nothing:
//
//   int, decimal    a JSON number of any length
//   float, double   the shortest JSON number that reads back the same, with a point or an exponent
//                   ("1.0", "-0.0", "1e+30"); or "NaN", "Infinity", "-Infinity"
//   string          the UTF-8 text itself
//   bytes           hexadecimal
//   bool            "true" or "false"
//   uuid            "123e4567-e89b-12d3-a456-426614174000"
//
// With no columns, both classes handle a key with any number of columns of any types. The elements
// of a nested tuple are always of any type, and ascending. Both classes borrow their arguments.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ortet/column.h"
#include "ortet/detail/decoder.h"

namespace ortet {

// Errors are InvalidArgument and name the column. After one, discard the output.
class TupleWriter {
 public:
  // Appends to `out`.
  TupleWriter(std::string& out, std::span<const Column> columns, Layout layout = Layout::kKey)
      : out_(out), columns_(columns), layout_(layout) {}
  TupleWriter(std::string&, std::same_as<Columns> auto&&, Layout = {}) = delete;

  // The type that the next element must have. Unset where there is no such column.
  std::optional<ColumnType> next_type() const;

  // `type` is not kTuple. An int takes any notation whose value is whole ("1e3"); a float or double
  // is rounded to the nearest, and refused if it is out of range.
  absl::Status Add(ColumnType type, std::string_view text);
  absl::Status AddNull();
  absl::Status BeginTuple();
  absl::Status EndTuple();

  // Checks that every column was written. A key's prefix is ready without it.
  absl::Status Finish() const;

 private:
  internal::Place place() const { return {layout_, depth_ > 0}; }
  bool in_descending_column() const;
  absl::Status BeginElement(std::optional<ColumnType> type);
  void EndElement();
  absl::Status Error(std::string_view what) const;

  std::string& out_;
  std::span<const Column> columns_;
  Layout layout_;
  size_t column_ = 0;
  size_t column_start_ = 0;  // In out_.
  int depth_ = 0;
};

// Takes any bytes, and accepts what CheckKey or CheckValue does.
//
//   while (reader.Next()) Use(reader.token(), reader.type(), reader.text());
//   return reader.status();
class TupleReader {
 public:
  enum class Token { kNull, kScalar, kBeginTuple, kEndTuple };

  TupleReader(std::string_view bytes, std::span<const Column> columns, Layout layout = Layout::kKey)
      : decoder_(bytes, layout), columns_(columns) {}
  TupleReader(std::same_as<std::string> auto&&, std::span<const Column>, Layout = {}) = delete;
  TupleReader(std::string_view, std::same_as<Columns> auto&&, Layout = {}) = delete;

  // False at the end or on an error.
  bool Next();
  absl::Status status() const { return decoder_.status(); }

  Token token() const { return token_; }

  // For a scalar. The text is valid until the next call of Next.
  ColumnType type() const { return type_; }
  std::string_view text() const { return text_; }

 private:
  bool ReadElement();

  internal::Decoder decoder_;
  std::span<const Column> columns_;
  Token token_ = Token::kNull;
  ColumnType type_ = ColumnType::kInt;
  std::string_view text_;
  std::string scratch_;
  std::array<char, 32> number_;
};

}  // namespace ortet
