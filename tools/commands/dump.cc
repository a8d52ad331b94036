#include <set>

#include "tools/commands/database_command.h"
#include "tools/commands/format_argument.h"
#include "tools/formats/jsonl_writer.h"
#include "tools/formats/lmdb.h"

namespace ortet::tools {
namespace {

class Dump final : public DatabaseCommand {
  Help help() const override {
    return {"dump", "Write one snapshot as text, names and keys in order",
            "ortet dump app.ortet > app.jsonl\n"
            "ortet dump app.ortet users --format lmdb | mdb_load new_env"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("NAME", "Tables, indexes and sequences (default: all)", names_);
    format_.Declare(syntax);
    syntax.Add("--unnamed", "lmdb: write the one NAME as LMDB's main database", unnamed_);
  }

  ExitStatus Run(Output& out) override {
    if (!format_.IsLmdb() && unnamed_) throw BadInput("--unnamed needs --format lmdb");
    const ReadTxn txn = BeginRead();
    const std::vector<ObjectInfo> objects = Choose(txn);

    uint64_t rows = 0;
    for (const ObjectInfo& info : objects) rows += info.rows;
    Progress progress("dumping", rows);
    if (format_.IsLmdb()) {
      for (const auto& remark : DumpLmdb(txn, objects, Main(), out, progress)) Note(remark);
    } else {
      DumpJsonl(txn, objects, out, progress);
    }
    return ExitStatus::kDone;
  }

  LmdbMain Main() const {
    if (unnamed_) return LmdbMain::kTheOnlyOne;
    return names_.empty() ? LmdbMain::kAsImported : LmdbMain::kNone;
  }

  std::vector<ObjectInfo> Choose(const ReadTxn& txn) const {
    if (names_.empty()) return Must(txn.List());
    std::vector<ObjectInfo> objects;
    for (const std::string& name : std::set(names_.begin(), names_.end())) {
      objects.push_back(FindObject(txn, name).Describe());
    }
    return objects;
  }

  std::vector<std::string> names_;
  FormatArgument format_;
  bool unnamed_ = false;
};

}  // namespace

std::unique_ptr<Command> NewDump() { return std::make_unique<Dump>(); }

}  // namespace ortet::tools
