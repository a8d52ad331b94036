#include "tools/reports/key_text.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "tools/formats/jsonl_writer.h"
#include "tools/formats/kind_name.h"
#include "tools/formats/tuple_json.h"

namespace ortet::tools {
namespace {

bool Fits(std::string_view bytes, std::span<const Column> columns, Layout layout) {
  return columns.empty() || (layout == Layout::kKey ? CheckKey : CheckValue)(bytes, columns).ok();
}

// A separator lacks its trailing zeros.
uint64_t IdOf(std::string_view big_endian) {
  uint64_t id = 0;
  for (size_t i = 0; i < sizeof id; ++i) {
    id = id << 8 | (i < big_endian.size() ? static_cast<uint8_t>(big_endian[i]) : 0);
  }
  return id;
}

std::span<const Column> ColumnsIn(NodeInfo::Kind kind, std::span<const Column> columns) {
  const bool typed = kind == NodeInfo::Kind::kTable || kind == NodeInfo::Kind::kIndex;
  return typed ? columns : std::span<const Column>();
}

}  // namespace

std::string KeyText(std::string_view bytes, std::span<const Column> columns, Layout layout) {
  constexpr size_t kLongest = 120;
  if (columns.empty()) return Quoted(bytes);
  Text text;
  if (Fits(bytes, columns, layout)) {
    WriteTuple(text, bytes, columns, layout);
  } else {
    text.Write("0x");
    text.WriteHex(bytes.substr(0, kLongest));
  }
  return SafeForTerminal(text.view().substr(0, kLongest)) +
         (text.view().size() > kLongest ? "..." : "");
}

void WriteKeyField(JsonWriter& json, std::string_view field, std::string_view bytes,
                   std::span<const Column> columns, Layout layout) {
  if (Fits(bytes, columns, layout)) {
    return WriteBytesField(json.NextValue(), field, bytes, columns, layout);
  }
  json.Field(std::string(field) + "_hex", absl::BytesToHexString({bytes.data(), bytes.size()}));
}

std::string NodeKeyText(NodeInfo::Kind kind, std::string_view key,
                        std::span<const Column> columns) {
  if (kind == NodeInfo::Kind::kIntegerIds) return absl::StrCat(IdOf(key));
  return KeyText(key, ColumnsIn(kind, columns));
}

void WriteNodeKeyField(JsonWriter& json, std::string_view field, NodeInfo::Kind kind,
                       std::string_view key, std::span<const Column> columns) {
  if (kind == NodeInfo::Kind::kIntegerIds) {
    json.Field(field, IdOf(key));
  } else {
    WriteKeyField(json, field, key, ColumnsIn(kind, columns));
  }
}

std::string ObjectText(const ObjectInfo& object) {
  return absl::StrCat(std::string(KindName(object.kind)), " ", Quoted(object.name));
}

std::string_view RowNoun(ObjectKind kind) { return kind == ObjectKind::kIndex ? "id" : "row"; }

}  // namespace ortet::tools
