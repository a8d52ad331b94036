// Keys and values as reports show them. They may be damaged or cut short, so none of this throws.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ortet/inspect.h"
#include "tools/formats/json_writer.h"

namespace ortet::tools {

// `[38,7]`, `"raw text"`, or `0x1526` for bytes that do not fit their columns. Cut if it is long.
std::string KeyText(std::string_view bytes, std::span<const Column> columns,
                    Layout layout = Layout::kKey);

// Writes the field as a dump does, or as "<field>_hex" if the bytes do not fit their columns.
void WriteKeyField(JsonWriter& json, std::string_view field, std::string_view bytes,
                   std::span<const Column> columns, Layout layout = Layout::kKey);

// The same two for a key of a node, which in a tree of ids is an id.
std::string NodeKeyText(NodeInfo::Kind kind, std::string_view key, std::span<const Column> columns);
void WriteNodeKeyField(JsonWriter& json, std::string_view field, NodeInfo::Kind kind,
                       std::string_view key, std::span<const Column> columns);

// `table "users"`.
std::string ObjectText(const ObjectInfo& object);

// What an object of this kind holds: "row", or "id".
std::string_view RowNoun(ObjectKind kind);

}  // namespace ortet::tools
