#pragma once

#include <span>

#include "engine/object/object.h"
#include "ortet/condition.h"

namespace ortet::query {

// Every condition starts at the key's first column, but Eq(3), Lt(1000) reads as if the second were
// for the next, and would then erase far more than was meant. This throws InvalidArgument for such
// conditions, which must otherwise suit the key.
void CheckSameColumns(const internal::Object& source, std::span<const Condition> conditions);

}  // namespace ortet::query
