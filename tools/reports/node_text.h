// One tree node, as `tree`, `trace` and `page` describe it.
#pragma once

#include <string>

#include "ortet/inspect.h"
#include "tools/formats/json_writer.h"

namespace ortet::tools {

// "page 12: table leaf, 57 rows, 91% full".
std::string NodeText(const NodeInfo& node);
void WriteNodeFields(JsonWriter& json, const NodeInfo& node);

// "pages 13-15: overflow, 9.8 KiB".
std::string OverflowText(const Overflow& overflow);
void WriteOverflowFields(JsonWriter& json, const Overflow& overflow);

// What the node holds: "57 rows", "1 id", "3 names".
std::string RowsText(NodeInfo::Kind kind, uint64_t rows);

}  // namespace ortet::tools
