#include "tools/formats/jsonl_writer.h"

#include <algorithm>

#include "engine/object/object.h"
#include "ortet/column.h"
#include "tools/formats/json_writer.h"
#include "tools/formats/kind_name.h"
#include "tools/formats/lmdb_settings.h"
#include "tools/formats/tuple_json.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

// Writes what follows the field's name, so that the callers' constant text is copied inline.
void FinishBytesField(Text& out, std::string_view bytes, std::span<const Column> columns,
                      Layout layout) {
  if (!columns.empty()) {
    out.Write("\":");
    WriteTuple(out, bytes, columns, layout);
  } else if (IsUtf8(bytes)) {
    out.Write("\":");
    WriteJsonString(out, bytes);
  } else {
    out.Write("_hex\":\"");
    out.WriteHex(bytes);
    out.Write('"');
  }
}

template <typename Cursor, typename Visit>
void Walk(Cursor cursor, const Selection& selection, Progress& progress, const Visit& visit) {
  cursor.Skip(selection.offset);
  for (uint64_t left = selection.limit; left > 0 && cursor.Next(); --left) {
    visit(cursor);
    progress.Add(1);
  }
  CheckCursor(cursor);
}

// The LMDB settings of these objects, unless their table is one of them.
StoredLmdbSettings SettingsToCarry(const ReadTxn& txn, std::span<const ObjectInfo> objects) {
  StoredLmdbSettings carried;
  if (std::ranges::contains(objects, kLmdbSettingsTable, &ObjectInfo::name)) return carried;
  StoredLmdbSettings stored = ReadLmdbSettings(txn);
  for (const ObjectInfo& info : objects) carried.insert(stored.extract(info.name));
  return carried;
}

// Leaves `settings` empty.
void WriteSettings(const ReadTxn& txn, StoredLmdbSettings& settings, Output& out) {
  if (settings.empty()) return;
  JsonlWriter writer(out, Must(txn.Describe(kLmdbSettingsTable)));
  writer.WriteCreate();
  for (const auto& [name, text] : settings) writer.WriteRow(name, text);
  settings.clear();
}

}  // namespace

void WriteBytesField(Text& out, std::string_view field, std::string_view bytes,
                     std::span<const Column> columns, Layout layout) {
  out.Write('"');
  out.Write(field);
  FinishBytesField(out, bytes, columns, layout);
}

JsonlWriter::JsonlWriter(Output& out, ObjectInfo info) : out_(out), info_(std::move(info)) {
  JsonWriter(line_start_).BeginObject().Field(KindName(info_.kind), info_.name);
  line_start_.Write(",\"key");
}

void JsonlWriter::WriteCreate() {
  JsonWriter json(out_);
  json.BeginObject().Field("create", KindName(info_.kind)).Field("name", info_.name);
  if (!info_.key.empty()) WriteColumns(json.Key("key").NextValue(), info_.key);
  if (!info_.value.empty()) WriteColumns(json.Key("value").NextValue(), info_.value);
  if (info_.kind == ObjectKind::kIndex && info_.id == IdType::kBytes) json.Field("id", "bytes");
  if (info_.kind == ObjectKind::kSequence) json.Field("next", info_.next);
  json.EndObject();
  out_.EndLine();
}

void JsonlWriter::WriteRow(std::string_view key, std::string_view value) {
  out_.Write(line_start_.view());
  FinishBytesField(out_, key, info_.key, Layout::kKey);
  out_.Write(",\"value");
  FinishBytesField(out_, value, info_.value, Layout::kValue);
  out_.Line("}");
}

void JsonlWriter::WritePair(const PairCursor& pair) {
  if (pair_start_.view().empty() || pair.key() != pair_key_) {
    pair_key_ = pair.key();
    pair_start_.Clear();
    pair_start_.Write(line_start_.view());
    FinishBytesField(pair_start_, pair_key_, info_.key, Layout::kKey);
    pair_start_.Write(",\"id");
  }
  out_.Write(pair_start_.view());
  if (info_.id == IdType::kInteger) {
    out_.Write("\":");
    out_.WriteNumber(pair.id());
  } else {
    FinishBytesField(out_, pair.id_bytes(), {}, Layout::kKey);
  }
  out_.Line("}");
}

void JsonlWriter::WriteRows(const ReadTxn& txn, const Selection& selection, Progress& progress) {
  const auto object = internal::Object::Open(txn, info_.name);
  if (info_.kind == ObjectKind::kTable) {
    Walk(object.Rows(selection.range, selection.direction), selection, progress,
         [this](const RowCursor& row) { WriteRow(row.key(), row.value()); });
  } else if (info_.kind == ObjectKind::kIndex) {
    Walk(object.Pairs(selection.range, selection.direction), selection, progress,
         [this](const PairCursor& pair) { WritePair(pair); });
  }
}

void DumpJsonl(const ReadTxn& txn, std::span<const ObjectInfo> objects, Output& out,
               Progress& progress) {
  StoredLmdbSettings settings = SettingsToCarry(txn, objects);
  JsonWriter(out).BeginObject().Field("dump", "begin").Field("version", kDumpVersion).EndObject();
  out.EndLine();
  for (const ObjectInfo& info : objects) {
    if (info.name > kLmdbSettingsTable) WriteSettings(txn, settings, out);
    JsonlWriter writer(out, info);
    writer.WriteCreate();
    writer.WriteRows(txn, {}, progress);
  }
  WriteSettings(txn, settings, out);
  out.Line(R"({"dump":"end"})");
}

}  // namespace ortet::tools
