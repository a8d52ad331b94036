#include "tools/commands/database_command.h"
#include "tools/commands/key_arguments.h"
#include "tools/formats/jsonl_writer.h"
#include "tools/formats/tuple_json.h"

namespace ortet::tools {
namespace {

void WriteValue(Output& out, std::string_view value, const Columns& columns) {
  if (!columns.empty()) {
    WriteTuple(out, value, columns, Layout::kValue);
    out.EndLine();
  } else if (out.is_terminal()) {
    out.Line(Escaped(value));
  } else {
    out.Write(value);
  }
}

void WriteIds(Output& out, PairCursor pairs, IdType type) {
  while (pairs.Next()) {
    if (type == IdType::kInteger) {
      out.WriteNumber(pairs.id());
    } else {
      out.Write(Escaped(pairs.id_bytes()));
    }
    out.EndLine();
  }
  CheckCursor(pairs);
}

class Get final : public DatabaseCommand {
  Help help() const override {
    return {"get", "Print one key's value, or its ids one a line",
            "ortet get app.ortet users ada\nortet get app.ortet scores '[38,7]'"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("NAME", "A table or an index", name_);
    syntax.Add("KEY", "Plain text for a raw key, JSON for a typed one", key_);
    keys_.Declare(syntax);
    syntax.Add("--json", "Print the rows as dump does", json_);
  }

  ExitStatus Run(Output& out) override {
    const ReadTxn txn = BeginRead();
    const Object object = FindTableOrIndex(txn, name_);
    const ObjectInfo info = object.Describe();
    const std::string key = keys_.Key(key_, info.key);
    if (info.kind == ObjectKind::kTable) {
      const std::string_view value = object.Get(key);
      if (value.data() == nullptr) throw KeyNotFound(name_, key_);
      if (json_) {
        JsonlWriter(out, info).WriteRow(key, value);
      } else {
        WriteValue(out, value, info.value);
      }
    } else {
      if (object.CountIds(key) == 0) throw KeyNotFound(name_, key_);
      if (json_) {
        Progress progress("reading");
        JsonlWriter(out, info).WriteRows(txn, {KeyRange::Only(key)}, progress);
      } else {
        WriteIds(out, object.Pairs(KeyRange::Only(key)), info.id);
      }
    }
    return ExitStatus::kDone;
  }

  std::string name_;
  std::string key_;
  KeyArguments keys_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewGet() { return std::make_unique<Get>(); }

}  // namespace ortet::tools
