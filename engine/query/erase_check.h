#pragma once

#include <span>

#include "ortet/condition.h"
#include "ortet/index.h"
#include "ortet/table.h"

namespace ortet::query {

// Every condition starts at the key's first column, but Eq(3), Lt(1000) reads as if the second were
// for the next, and would then erase far more than was meant. These throw InvalidArgument for such
// conditions, which must otherwise suit the key.
void CheckSameColumns(const ReadTable& table, std::span<const Condition> conditions);
void CheckSameColumns(const ReadIndex& index, std::span<const Condition> conditions);

}  // namespace ortet::query
