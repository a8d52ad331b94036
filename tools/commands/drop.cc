#include "tools/commands/database_command.h"
#include "tools/formats/lmdb_settings.h"

namespace ortet::tools {
namespace {

class Drop final : public DatabaseCommand {
  Help help() const override {
    return {"drop", "Remove a table, an index or a sequence", "ortet drop app.ortet sessions"};
  }

  void DeclareRest(Syntax& syntax) override { syntax.Add("NAME", "What to remove", name_); }

  ExitStatus Run(Output& /*out*/) override {
    Change([this](WriteTxn& txn) {
      FindObject(txn, name_).Apply({internal::Change::kDrop});
      EraseLmdbSettings(txn, name_);
    });
    return ExitStatus::kDone;
  }

  std::string name_;
};

}  // namespace

std::unique_ptr<Command> NewDrop() { return std::make_unique<Drop>(); }

}  // namespace ortet::tools
