#include "tools/commands/database_command.h"
#include "tools/commands/key_arguments.h"

namespace ortet::tools {
namespace {

class Erase final : public DatabaseCommand {
  Help help() const override {
    return {"erase", "Remove a key, or one of its ids",
            "ortet erase app.ortet users ada\nortet erase app.ortet by_city Oslo 7"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("NAME", "A table or an index", name_);
    syntax.Add("KEY", "Plain text for a raw key, JSON for a typed one", key_);
    syntax.Add("ID", "In an index, the id to remove (default: all of the key's)", id_);
    keys_.Declare(syntax);
  }

  ExitStatus Run(Output& /*out*/) override {
    Change([this](WriteTxn& txn) {
      const Object object = FindTableOrIndex(txn, name_);
      const ObjectInfo info = object.Describe();
      const std::string key = keys_.Key(key_, info.key);
      if (id_) return RemoveId(object, key, info.id);
      if (object.Apply(internal::Change::EraseRange(KeyRange::Only(key))) == 0)
        throw KeyNotFound(name_, key_);
    });
    return ExitStatus::kDone;
  }

  void RemoveId(const Object& index, std::string_view key, IdType type) {
    const auto remove = [&](auto id) { return index.Apply(internal::Change::Remove(key, id)); };
    if (keys_.WithId(*id_, type, remove) == 0) {
      throw Failure(ExitStatus::kNotFound, Quoted(name_) + " has no id " + Quoted(*id_) +
                                               " under the key " + Quoted(key_));
    }
  }

  std::string name_;
  std::string key_;
  std::optional<std::string> id_;
  KeyArguments keys_;
};

}  // namespace

std::unique_ptr<Command> NewErase() { return std::make_unique<Erase>(); }

}  // namespace ortet::tools
