#include "tools/formats/jsonl_reader.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "ortet/scalars.h"
#include "tools/formats/json.h"
#include "tools/formats/jsonl_writer.h"
#include "tools/formats/kind_name.h"
#include "tools/formats/line_reader.h"
#include "tools/formats/tuple_json.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

using Kind = Json::Kind;

// A field of bytes is followed by its hex form.
enum Field : uint8_t {
  kTable,
  kKey,
  kKeyHex,
  kValue,
  kValueHex,
  kIndex,
  kId,
  kIdHex,
  kCreate,
  kName,
  kNext,
  kDump,
  kVersion,
};
constexpr std::array<std::string_view, kVersion + 1> kFieldNames = {
    "table",  "key",    "key_hex", "value", "value_hex", "index",   "id",
    "id_hex", "create", "name",    "next",  "dump",      "version",
};

Field HexForm(Field field) { return static_cast<Field>(field + 1); }
std::string NameOf(Field field) { return Quoted(kFieldNames[field]); }

// The fields of one line.
class Line {
 public:
  explicit Line(const Json& object) {
    if (object.kind != Kind::kObject) {
      throw BadInput("each line must be a JSON object, and this is " + object.Describe());
    }
    for (const Json& value : object) {
      const size_t field = std::ranges::find(kFieldNames, value.name) - kFieldNames.begin();
      if (field == kFieldNames.size()) throw BadInput("unknown field " + Quoted(value.name));
      if (Has(static_cast<Field>(field))) throw BadInput(Quoted(value.name) + " is given twice");
      values_[field] = &value;
      present_ |= 1U << field;
    }
  }

  bool Has(Field field) const { return (present_ >> field & 1) != 0; }

  void AllowOnly(std::initializer_list<Field> allowed, const char* kind_of_line) const {
    uint32_t others = present_;
    for (const Field field : allowed) others &= ~(1U << field);
    if (others == 0) return;
    throw BadInput(NameOf(static_cast<Field>(std::countr_zero(others))) + " does not belong in " +
                   kind_of_line);
  }

  // Returns what `read` makes of the field, and names the field in its failures.
  template <typename Reader>
  auto Read(Field field, const Reader& read) const {
    if (!Has(field)) throw BadInput(NameOf(field) + " is missing");
    try {
      return read(*values_[field]);
    } catch (const Failure& failure) {
      throw failure.At(NameOf(field));
    }
  }

  // Whether a field of bytes is given in its hex form.
  bool HasHex(Field field) const {
    if (Has(field) && Has(HexForm(field))) {
      throw BadInput("both " + NameOf(field) + " and " + NameOf(HexForm(field)) + " are given");
    }
    return Has(HexForm(field));
  }

 private:
  std::array<const Json*, kFieldNames.size()> values_;
  uint32_t present_ = 0;
};

std::string_view AsString(const Json& json) {
  if (json.kind != Kind::kString) throw BadInput("a string is needed, not " + json.Describe());
  return json.text;
}

uint64_t AsUint64(const Json& json) {
  if (json.kind != Kind::kNumber && json.kind != Kind::kString) {
    throw BadInput("a whole number is needed, not " + json.Describe());
  }
  return ParseUint64(json.text);
}

IdType AsIdType(const Json& json) {
  if (AsString(json) == "bytes") return IdType::kBytes;
  if (json.text == "int") return IdType::kInteger;
  throw BadInput(R"(ids are "int" or "bytes", not )" + Quoted(json.text));
}

Columns InferField(const Line& line, Field field) {
  if (line.HasHex(field)) return {};
  return line.Read(field, [](const Json& json) {
    return json.kind == Kind::kString ? Columns() : InferColumns(json);
  });
}

std::string Describe(const Columns& columns) {
  return columns.empty() ? "raw bytes" : ToString(columns);
}

// The result lies in the line or in `scratch`.
std::string_view ReadBytes(const Line& line, Field field, const Columns& columns,
                           std::string& scratch) {
  scratch.clear();
  if (line.HasHex(field)) {
    line.Read(HexForm(field), [&](const Json& json) { AppendFromHex(AsString(json), scratch); });
    return scratch;
  }
  if (columns.empty()) return line.Read(field, AsString);
  const Layout layout = field == kValue ? Layout::kValue : Layout::kKey;
  line.Read(field, [&](const Json& json) { AppendTuple(json, columns, layout, scratch); });
  return scratch;
}

class JsonlReader final : public LoadFormat {
 public:
  explicit JsonlReader(Loader& loader) : loader_(loader) {}

  void TakeLine(std::string_view text) override {
    text = WithoutEditorMarks(text);
    if (!text.starts_with('{')) {
      if (text.find_first_not_of(" \t\r") == text.npos) return;
      if (text.starts_with("VERSION=")) throw BadInput("mdb_dump's text needs --format lmdb");
    }
    const Line line(Parse(text));
    if (line.Has(kTable)) {
      TakeRow(line);
    } else if (line.Has(kIndex)) {
      TakePair(line);
    } else if (line.Has(kCreate)) {
      TakeCreate(line);
    } else if (line.Has(kDump)) {
      TakeMarker(line);
    } else {
      throw BadInput(R"(a line needs one of the fields "table", "index", "create" and "dump")");
    }
  }

  void Finish() override {
    if (inside_dump_) throw BadInput(R"(the input is cut short: {"dump":"end"} is missing)");
  }

 private:
  // Says so if the trouble is how the file is cut into lines.
  const Json& Parse(std::string_view text) {
    try {
      return parser_.Parse(text);
    } catch (const Failure&) {
      if (text == "{" || text == "[" || text.starts_with("[{")) {
        throw BadInput("each line must be one whole JSON object, as `jq -c` writes them");
      }
      if (text.find("}\r{") != text.npos) throw BadInput("lines must end in LF or CRLF, not CR");
      throw;
    }
  }

  void TakeRow(const Line& line) {
    line.AllowOnly({kTable, kKey, kKeyHex, kValue, kValueHex}, "a table's row");
    Loader::Target& table = TargetOf(line, kTable, ObjectKind::kTable);
    const std::string_view key = ReadBytes(line, kKey, table.info().key, key_);
    loader_.Put(table, key, ReadBytes(line, kValue, table.info().value, value_));
  }

  void TakePair(const Line& line) {
    line.AllowOnly({kIndex, kKey, kKeyHex, kId, kIdHex}, "an index's row");
    Loader::Target& index = TargetOf(line, kIndex, ObjectKind::kIndex);
    const std::string_view key = ReadBytes(line, kKey, index.info().key, key_);
    if (index.info().id == IdType::kBytes) {
      loader_.Add(index, key, ReadBytes(line, kId, {}, value_));
    } else {
      if (line.HasHex(kId)) throw BadInput(R"("id_hex" is given for an index of integer ids)");
      loader_.Add(index, key, line.Read(kId, AsUint64));
    }
  }

  Loader::Target& TargetOf(const Line& line, Field field, ObjectKind kind) {
    const std::string_view name = line.Read(field, AsString);
    if (target_ == nullptr || target_->info().name != name || target_->info().kind != kind) {
      target_ = loader_.Find(name, kind);
      if (target_ == nullptr) target_ = &CreateLike(line, name, kind);
    }
    return *target_;
  }

  Loader::Target& CreateLike(const Line& row, std::string_view name, ObjectKind kind) {
    ObjectInfo info;
    info.name = name;
    info.kind = kind;
    info.key = InferField(row, kKey);
    std::string rest;
    if (kind == ObjectKind::kTable) {
      info.value = InferField(row, kValue);
      rest = "value " + Describe(info.value);
    } else if (row.HasHex(kId) || row.Read(kId, std::mem_fn(&Json::kind)) == Kind::kString) {
      info.id = IdType::kBytes;
      rest = "byte-string ids";
    } else {
      rest = "integer ids";
    }
    loader_.Remark("inferred " + std::string(KindName(kind)) + " " + Quoted(name) +
                   " from its first row: key " + Describe(info.key) + ", " + rest);
    return loader_.Open(info);
  }

  void TakeCreate(const Line& line) {
    const std::string_view kind = line.Read(kCreate, AsString);
    ObjectInfo info;
    info.name = line.Read(kName, AsString);
    if (kind == KindName(ObjectKind::kSequence)) {
      line.AllowOnly({kCreate, kName, kNext}, "a line that creates a sequence");
      return loader_.AdvanceSequence(info.name, line.Has(kNext) ? line.Read(kNext, AsUint64) : 1);
    }
    if (kind == KindName(ObjectKind::kTable)) {
      line.AllowOnly({kCreate, kName, kKey, kValue}, "a line that creates a table");
    } else if (kind == KindName(ObjectKind::kIndex)) {
      line.AllowOnly({kCreate, kName, kKey, kId}, "a line that creates an index");
      info.kind = ObjectKind::kIndex;
    } else {
      throw BadInput(R"("create" is "table", "index" or "sequence", not )" + Quoted(kind));
    }
    if (line.Has(kKey)) info.key = line.Read(kKey, ParseColumns);
    if (line.Has(kValue)) info.value = line.Read(kValue, ParseColumns);
    if (line.Has(kId)) info.id = line.Read(kId, AsIdType);
    loader_.Open(info);
  }

  void TakeMarker(const Line& line) {
    line.AllowOnly({kDump, kVersion}, "a dump's first or last line");
    const std::string_view marker = line.Read(kDump, AsString);
    if (marker != "begin" && marker != "end") {
      throw BadInput(R"("dump" is "begin" or "end", not )" + Quoted(marker));
    }
    if (line.Has(kVersion) && line.Read(kVersion, AsUint64) != kDumpVersion) {
      throw BadInput("this program reads dumps of version " + std::to_string(kDumpVersion) +
                     ", not " + std::to_string(line.Read(kVersion, AsUint64)));
    }
    if (marker == "begin") Finish();
    inside_dump_ = marker == "begin";
  }

  Loader& loader_;
  JsonParser parser_;
  Loader::Target* target_ = nullptr;  // The latest row's.
  bool inside_dump_ = false;
  std::string key_;
  std::string value_;
};

}  // namespace

std::unique_ptr<LoadFormat> NewJsonlReader(Loader& loader) {
  return std::make_unique<JsonlReader>(loader);
}

}  // namespace ortet::tools
