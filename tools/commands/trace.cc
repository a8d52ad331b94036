#include "absl/strings/str_cat.h"
#include "tools/commands/database_command.h"
#include "tools/commands/key_arguments.h"
#include "tools/reports/key_text.h"
#include "tools/reports/node_text.h"

namespace ortet::tools {
namespace {

void WriteText(Output& out, const LookupTrace& trace, ObjectKind kind) {
  for (const auto& step : trace.steps) {
    const auto* node = std::get_if<NodeInfo>(&step);
    out.Line(node != nullptr ? NodeText(*node) : OverflowText(std::get<Overflow>(step)));
  }
  if (!trace.status.ok()) return;
  out.Line(trace.rows == 0 ? "not found"
                           : absl::StrCat("found ", Counted(trace.rows, RowNoun(kind))));
}

void WriteJson(Output& out, const LookupTrace& trace) {
  JsonWriter json(out);
  json.BeginObject().Key("steps").BeginArray();
  for (const auto& step : trace.steps) {
    const auto* node = std::get_if<NodeInfo>(&step);
    node != nullptr ? WriteNodeFields(json.BeginObject(), *node)
                    : WriteOverflowFields(json.BeginObject(), std::get<Overflow>(step));
    json.EndObject();
  }
  json.EndArray();
  if (trace.status.ok()) {
    json.Field("found", trace.rows != 0).Field("rows", trace.rows);
  } else {
    json.Field("damage", std::string(trace.status.message()));
  }
  json.EndObject();
  out.EndLine();
}

class TraceCommand final : public DatabaseCommand {
  Help help() const override {
    return {"trace", "List the pages that one lookup reads",
            "ortet trace app.ortet users ada\nortet trace app.ortet by_city Oslo --id 7"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("NAME", "A table or an index", name_);
    syntax.Add("KEY", "As for get", key_);
    syntax.Add("--id ID", "In an index, go on to this id of the key", id_);
    keys_.Declare(syntax);
    syntax.Add("--json", "Report as JSON", json_);
  }

  ExitStatus Run(Output& out) override {
    const Database database = OpenToRead();
    const ObjectInfo info = FindTableOrIndex(Must(database.BeginRead()), name_).Describe();
    if (id_ && info.kind != ObjectKind::kIndex) throw BadInput("--id needs an index");
    const auto trace_to = [&](const TracedId& id) {
      return Must(Trace(database, name_, keys_.Key(key_, info.key), id));
    };
    const LookupTrace trace = id_ ? keys_.WithId(*id_, info.id, trace_to) : trace_to({});
    if (json_) {
      WriteJson(out, trace);
    } else {
      WriteText(out, trace, info.kind);
    }
    Must(trace.status);
    return trace.rows == 0 ? ExitStatus::kNotFound : ExitStatus::kDone;
  }

  std::string name_;
  std::string key_;
  std::optional<std::string> id_;
  KeyArguments keys_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewTrace() { return std::make_unique<TraceCommand>(); }

}  // namespace ortet::tools
