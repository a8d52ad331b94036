#include "absl/strings/str_cat.h"
#include "tools/commands/database_command.h"
#include "tools/reports/faults.h"
#include "tools/reports/key_text.h"
#include "tools/reports/node_text.h"

namespace ortet::tools {
namespace {

void WriteLine(Output& out, const OutlineNode& node, const Columns& key) {
  std::string line = absl::StrCat(std::string(2 * node.depth, ' '), NodeText(node));
  if (node.ids_of) {
    absl::StrAppend(&line, ", of ", KeyText(*node.ids_of, key));
  } else if (!node.from.empty()) {
    absl::StrAppend(&line, ", from ", NodeKeyText(node.kind, node.from, key));
  }
  out.Line(line);
}

void WriteJson(JsonWriter& json, const OutlineNode& node, const Columns& key) {
  WriteNodeFields(json.BeginObject().Field("depth", node.depth), node);
  if (node.ids_of) WriteKeyField(json, "ids_of", *node.ids_of, key);
  if (!node.from.empty()) WriteNodeKeyField(json, "from", node.kind, node.from, key);
  json.EndObject();
}

class TreeCommand final : public DatabaseCommand {
  Help help() const override {
    return {"tree", "List the pages of a table or index, parents first",
            "ortet tree app.ortet users --depth 1"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("NAME", "A table or an index (default: the catalog)", name_);
    syntax.Add("--depth N", "Stop this far below the root (default: the leaves)", depth_);
    syntax.Add("--json", "Report as JSON", json_);
  }

  ExitStatus Run(Output& out) override {
    const Database database = OpenToRead();
    const Columns key =
        name_ ? FindTableOrIndex(Must(database.BeginRead()), *name_).Describe().key : Columns();
    JsonWriter json(out);
    if (json_) json.BeginObject().Key("nodes").BeginArray();
    const std::vector<Fault> faults =
        Must(Outline(database, name_, depth_.value_or(UINT64_MAX), [&](const OutlineNode& node) {
          if (json_) {
            WriteJson(json, node, key);
          } else {
            WriteLine(out, node, key);
          }
        }));
    if (json_) {
      WriteFaults(json.EndArray().Key("faults"), faults);
      json.EndObject();
      out.EndLine();
    }
    return NoteFaults(faults, path());
  }

  std::optional<std::string> name_;
  std::optional<uint64_t> depth_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewTree() { return std::make_unique<TreeCommand>(); }

}  // namespace ortet::tools
