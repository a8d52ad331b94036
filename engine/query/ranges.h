// The exact ranges of keys that meet a comparison. All of these throw InvalidArgument if a constant
// does not suit the columns, of which a raw key has none.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ortet/column.h"
#include "ortet/condition.h"
#include "ortet/cursor.h"

namespace ortet::query {

using Ranges = std::vector<KeyRange>;

// Appends in any order. `op` is one of the six comparisons; a Ne has passed CheckWideNe.
void AppendComparison(std::span<const Column> columns, Op op, const Constant& constant,
                      Ranges& out);

// Refuses conditions whose Ne would come to more ranges than the limits allow.
void CheckWideNe(std::span<const Condition> conditions);

// The keys that are raw, or have a first column of text or bytes, and start with these bytes.
KeyRange TextPrefix(std::span<const Column> columns, std::string_view prefix);

// Leaves the ranges ascending, apart and not empty.
void Normalize(Ranges& ranges);

// Of normalized ranges.
Ranges Overlap(const Ranges& left, const Ranges& right);

// The bytes of a constant that must be one string.
std::string TextOf(const Constant& constant, std::string_view purpose);

}  // namespace ortet::query
