#include "tools/formats/jsonl_reader.h"

#include <algorithm>
#include <array>
#include <format>
#include <initializer_list>
#include <map>

#include "ortet/column.h"
#include "tools/formats/json.h"
#include "tools/formats/jsonl_writer.h"
#include "tools/formats/kind_name.h"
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

constexpr std::string_view kRowExample = R"(a row is like {"table":"t","key":"k","value":"v"})";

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
      if (field == kFieldNames.size()) {
        throw BadInput(std::format("unknown field {}; {}", Quoted(value.name), kRowExample));
      }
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

// Finds the types of a table or index from its rows.
class TypeGuess {
 public:
  void Observe(const Line& row, ObjectKind kind) {
    ObserveField(row, kKey, key_);
    if (kind == ObjectKind::kTable) {
      ObserveField(row, kValue, value_);
    } else if (!row.HasHex(kId) && row.Read(kId, std::mem_fn(&Json::kind)) != Kind::kString) {
      id_ = IdType::kInteger;
    }
  }

  ObjectInfo Info(std::string_view name, ObjectKind kind) const {
    return {std::string(name), kind, key_.columns(), value_.columns(), id_};
  }

 private:
  static void ObserveField(const Line& row, Field field, ColumnGuess& guess) {
    if (!row.HasHex(field)) row.Read(field, [&](const Json& json) { guess.Observe(json); });
  }

  ColumnGuess key_;
  ColumnGuess value_;
  IdType id_ = IdType::kBytes;
};

bool SameTypes(const ObjectInfo& a, const ObjectInfo& b) {
  return a.key == b.key && a.value == b.value && (a.kind == ObjectKind::kTable || a.id == b.id);
}

// Rows that come before their "create" line, or have none, are loaded with the types of the first.
// If a later line shows those to be wrong, the rows are postponed: they are read again at the end.
class JsonlReader {
 public:
  JsonlReader(LineReader& lines, Loader& loader) : lines_(lines), loader_(loader) {}

  void Read() {
    lines_.ForEach([this](std::string_view text) { TakeLine(text); });
    if (open_dumps_ > 0) throw lines_.CutShort(R"({"dump":"end"})");
    InferFromAllRows();
    LoadPostponed();
    for (const auto& [name, object] : undeclared_) {
      if (object.state == State::kDeclaredLate) continue;
      loader_.Remark(std::format("created the {} {} with types inferred from its rows: {}",
                                 KindName(object.kind), Quoted(name), Types(*object.target)));
    }
  }

 private:
  enum class State { kFirstRowFits, kMisfit, kDeclaredLate };

  struct Undeclared {
    ObjectKind kind;
    uint64_t first_line;
    State state = State::kFirstRowFits;
    Loader::Target* target = nullptr;
    TypeGuess guess = {};
  };

  static std::string Types(const Loader::Target& target) {
    const ObjectInfo& info = target.info;
    const std::string key = "key " + Describe(info.key);
    if (info.kind == ObjectKind::kTable) return key + ", value " + Describe(info.value);
    return key + (info.id == IdType::kBytes ? ", byte-string ids" : ", integer ids");
  }

  void TakeLine(std::string_view text) {
    const Json* json = Parse(text);
    if (json == nullptr) return;
    const Line line(*json);
    if (line.Has(kTable)) {
      line.AllowOnly({kTable, kKey, kKeyHex, kValue, kValueHex}, "a table's row");
      TakeRow(line, line.Read(kTable, AsString), ObjectKind::kTable);
    } else if (line.Has(kIndex)) {
      line.AllowOnly({kIndex, kKey, kKeyHex, kId, kIdHex}, "an index's row");
      TakeRow(line, line.Read(kIndex, AsString), ObjectKind::kIndex);
    } else if (line.Has(kCreate)) {
      TakeCreate(line);
    } else if (line.Has(kDump)) {
      TakeMarker(line);
    } else {
      throw BadInput(
          std::format(R"(a line needs one of the fields "table", "index", "create" and "dump"; {})",
                      kRowExample));
    }
  }

  // Null for a blank line.
  const Json* Parse(std::string_view text) {
    text = WithoutEditorMarks(text);
    if (!text.starts_with('{')) {
      if (text.starts_with('\x1e')) text.remove_prefix(1);  // As `jq --seq` writes.
      if (text.find_first_not_of(" \t\r") == text.npos) return nullptr;
      if (text.starts_with("VERSION=")) throw BadInput("mdb_dump's text needs --format lmdb");
    }
    try {
      return &parser_.Parse(text);
    } catch (const Failure&) {
      ExplainLayout(text);
      throw;
    }
  }

  // Throws Failure if the trouble is how the line was written, not what it holds.
  static void ExplainLayout(std::string_view text) {
    if (text == "{" || text == "[" || text.starts_with("[{") || text.ends_with("},")) {
      throw BadInput("each line must be one whole JSON object, as `jq -c` writes them");
    }
    if (text.contains("}\r{")) throw BadInput("lines must end in LF or CRLF, not CR");
    if (text.starts_with("{'")) {
      throw BadInput("JSON has double quotes; in Python, write json.dumps(row), not the dict");
    }
  }

  void TakeRow(const Line& row, std::string_view name, ObjectKind kind) {
    if (name != latest_name_ || kind != latest_kind_) LookUp(name, kind);
    if (latest_target_ != nullptr) return Store(row, *latest_target_);

    Undeclared& object = *latest_undeclared_;
    if (object.state != State::kFirstRowFits) return;
    try {
      if (object.target == nullptr) {
        object.guess.Observe(row, kind);
        object.target = &loader_.Open(object.guess.Info(name, kind));
      }
      Store(row, *object.target);
    } catch (const Failure& failure) {
      if (failure.status() != ExitStatus::kBadInput) throw;
      object.state = State::kMisfit;
    }
  }

  void LookUp(std::string_view name, ObjectKind kind) {
    latest_name_ = name;
    latest_kind_ = kind;
    latest_undeclared_ = FindUndeclared(name, kind);
    latest_target_ = latest_undeclared_ == nullptr ? loader_.Find(name, kind) : nullptr;
    if (latest_undeclared_ != nullptr || latest_target_ != nullptr) return;
    lines_.KeepRest();
    latest_undeclared_ =
        &undeclared_.emplace(name, Undeclared{kind, lines_.line_number()}).first->second;
  }

  Undeclared* FindUndeclared(std::string_view name, ObjectKind kind) {
    const auto found = undeclared_.find(name);
    if (found == undeclared_.end()) return nullptr;
    if (found->second.kind != kind) {
      throw BadInput(std::format("line {} has a row of the {} {}, so that name is taken",
                                 found->second.first_line, KindName(found->second.kind),
                                 Quoted(name)));
    }
    return &found->second;
  }

  void Store(const Line& row, Loader::Target& target) {
    const ObjectInfo& info = target.info;
    const std::string_view key = ReadBytes(row, kKey, info.key, key_);
    if (info.kind == ObjectKind::kTable) {
      loader_.Apply(target, Change::Put(key, ReadBytes(row, kValue, info.value, value_)));
    } else if (info.id == IdType::kBytes) {
      loader_.Apply(target, Change::Add(key, ReadBytes(row, kId, {}, value_)));
    } else {
      if (row.HasHex(kId)) throw BadInput(R"("id_hex" is given for an index of integer ids)");
      loader_.Apply(target, Change::Add(key, row.Read(kId, AsUint64)));
    }
  }

  // Calls `take` with each row, and its object, that `wanted` says of the object's state.
  void ForEachRowAgain(bool (*wanted)(State),
                       const std::function<void(const Line&, Undeclared&)>& take) {
    const auto is_wanted = [&](const auto& entry) { return wanted(entry.second.state); };
    if (std::ranges::none_of(undeclared_, is_wanted)) return;
    lines_.ForEachAgain([&](std::string_view text) {
      const Json* json = Parse(text);
      if (json == nullptr) return;
      const Line line(*json);
      if (!line.Has(kTable) && !line.Has(kIndex)) return;
      const auto found = undeclared_.find(line.Read(line.Has(kTable) ? kTable : kIndex, AsString));
      if (found != undeclared_.end() && is_wanted(*found)) take(line, found->second);
    });
  }

  void InferFromAllRows() {
    ForEachRowAgain([](State state) { return state == State::kMisfit; },
                    [](const Line& row, Undeclared& it) { it.guess.Observe(row, it.kind); });
    for (auto& [name, object] : undeclared_) {
      if (object.state != State::kMisfit) continue;
      loader_.Discard(name);
      try {
        object.target = &loader_.Open(object.guess.Info(name, object.kind));
      } catch (const Failure& failure) {
        throw failure.At(std::format("line {}", object.first_line));
      }
    }
  }

  void LoadPostponed() {
    ForEachRowAgain(
        [](State state) { return state != State::kFirstRowFits; },
        [this](const Line& row, Undeclared& object) {
          try {
            Store(row, *object.target);
          } catch (const Failure& failure) {
            if (object.state != State::kMisfit || failure.status() != ExitStatus::kBadInput) throw;
            throw BadInput(std::format(R"({} (with no "create" line, the rows give {}))",
                                       failure.message(), Types(*object.target)));
          }
        });
  }

  void Declare(const ObjectInfo& info) {
    Undeclared* object = FindUndeclared(info.name, info.kind);
    if (object == nullptr || object->state == State::kDeclaredLate) {
      loader_.Open(info);
    } else if (object->state == State::kFirstRowFits && SameTypes(object->target->info, info)) {
      undeclared_.erase(info.name);
      latest_kind_.reset();
    } else {
      loader_.Discard(info.name);
      object->target = &loader_.Open(info);
      object->state = State::kDeclaredLate;
    }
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
    Declare(info);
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
    open_dumps_ += marker == "begin" ? 1 : -1;
  }

  LineReader& lines_;
  Loader& loader_;
  JsonParser parser_;
  std::map<std::string, Undeclared, std::less<>> undeclared_;
  int64_t open_dumps_ = 0;  // Counted, so that the lines of a dump may come in any order.

  // What the latest row went to: one of the two pointers.
  std::string latest_name_;
  std::optional<ObjectKind> latest_kind_;
  Loader::Target* latest_target_ = nullptr;
  Undeclared* latest_undeclared_ = nullptr;

  std::string key_;
  std::string value_;
};

}  // namespace

void LoadJsonl(LineReader& lines, Loader& loader) { JsonlReader(lines, loader).Read(); }

}  // namespace ortet::tools
