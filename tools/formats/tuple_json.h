// Keys and values with columns, as JSON arrays.
//
// Where no column says what an element is, as inside a nested tuple, a JSON integer is an int and
// any other number a double; the other types name themselves: {"decimal":1.5}, {"bytes":"ff00"}.
#pragma once

#include <span>
#include <string>
#include <string_view>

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

// Columns for rows like this one. Numbers are decimals, which hold any later number exactly.
Columns InferColumns(const Json& json);

// From, and to, an array of names: ["int desc","string"].
Columns ParseColumns(const Json& names);
void WriteColumns(Text& out, std::span<const Column> columns);

}  // namespace ortet::tools
