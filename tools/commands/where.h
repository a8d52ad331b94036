#pragma once

#include <string_view>

#include "ortet/condition.h"
#include "tools/commands/key_arguments.h"

namespace ortet::tools {

// The condition that `--where NAME OP VALUE` puts on a key with these columns.
Condition ParseCondition(std::string_view op, std::string_view value, const Columns& columns,
                         KeyArguments& keys);

}  // namespace ortet::tools
