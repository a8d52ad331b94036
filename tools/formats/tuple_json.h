// Keys and values with columns, as JSON arrays.
//
// Where no column says what an element is, as inside a nested tuple, a JSON integer is an int and
// any other number a double; the other types name themselves: {"decimal":1.5}, {"bytes":"ff00"}.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ortet/column.h"
#include "tools/formats/json.h"
#include "tools/frame/text.h"

namespace ortet::tools {

// Both append to `out`, and throw Failure if `json` does not fit. A scalar is an array of one.
void AppendTuple(const Json& json, std::span<const Column> columns, Layout layout,
                 std::string& out);
void AppendKeyPrefix(const Json& json, std::span<const Column> columns, std::string& out);

// Throws Failure with status kDamaged if the bytes do not fit.
void WriteTuple(Text& out, std::string_view bytes, std::span<const Column> columns, Layout layout);

// Finds the columns for some keys, or values, whatever their order. Numbers are decimals, which
// hold any of them exactly, unless NaN or an infinity is among them. Both calls throw Failure.
class ColumnGuess {
 public:
  void Observe(const Json& json);

  // None, for raw bytes, if all were strings.
  Columns columns() const;

 private:
  struct Seen {
    std::optional<ColumnType> type;
    bool non_finite = false;
  };

  std::vector<Seen> seen_;
  bool typed_ = false;
};

// From, and to, an array of names: ["int desc","string"].
Columns ParseColumns(const Json& names);
void WriteColumns(Text& out, std::span<const Column> columns);

}  // namespace ortet::tools
