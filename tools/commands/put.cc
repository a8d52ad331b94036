#include <unistd.h>

#include "absl/strings/ascii.h"
#include "tools/commands/database_command.h"
#include "tools/commands/key_arguments.h"
#include "tools/formats/line_reader.h"

namespace ortet::tools {
namespace {

class Put final : public DatabaseCommand {
  Help help() const override {
    return {"put", "Set a key's value, or add an id to it; creates the file",
            "ortet put app.ortet users ada Lovelace\n"
            "ortet put app.ortet photos ada < ada.jpg\n"
            "ortet put app.ortet by_city Oslo 7 --index"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("NAME", "A table or an index; one that is absent is created, with raw keys", name_);
    syntax.Add("KEY", "Plain text for a raw key, JSON for a typed one", key_);
    syntax.Add("VALUE", "The value, or the id (default: standard input, never hex)", value_);
    syntax.Add("--index", "NAME is an index, and is created with integer ids", index_);
    keys_.Declare(syntax);
  }

  ExitStatus Run(Output& /*out*/) override {
    // Read before the writer's turn is taken, so that a slow pipe holds nobody up.
    from_input_ = !value_;
    if (from_input_) value_ = ReadAll(STDIN_FILENO, kMaxValueSize);
    bool is_new = false;
    CreateOrChange([&](WriteTxn& txn) {
      const std::optional<Object> stored = Object::Find(txn, name_);
      is_new = !stored;
      const bool is_index = index_ || (stored && stored->Describe().kind == ObjectKind::kIndex);
      Store(Object::OpenOrCreate(txn, name_, is_index ? ObjectKind::kIndex : ObjectKind::kTable));
    });
    if (is_new) Note((index_ ? "created the index " : "created the table ") + Quoted(name_));
    return ExitStatus::kDone;
  }

  void Store(const Object& object) {
    const ObjectInfo info = object.Describe();
    const std::string key = keys_.Key(key_, info.key);
    if (from_input_) keys_.StopDecodingHex();
    if (info.kind == ObjectKind::kTable) {
      object.Apply(internal::Change::Put(key, keys_.Value(*value_, info.value)));
      return;
    }
    if (from_input_ && info.id == IdType::kInteger) absl::StripAsciiWhitespace(&*value_);
    keys_.WithId(*value_, info.id,
                 [&](auto id) { return object.Apply(internal::Change::Add(key, id)); });
  }

  std::string name_;
  std::string key_;
  std::optional<std::string> value_;
  bool from_input_ = false;
  bool index_ = false;
  KeyArguments keys_;
};

}  // namespace

std::unique_ptr<Command> NewPut() { return std::make_unique<Put>(); }

}  // namespace ortet::tools
