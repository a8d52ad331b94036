#include "tools/commands/database_command.h"
#include "tools/reports/faults.h"
#include "tools/reports/html.h"
#include "tools/reports/summary.h"

namespace ortet::tools {
namespace {

// One item for each run of pages with the same use and owner.
void WriteMap(JsonWriter& json, const FileSummary& summary) {
  json.BeginArray();
  for (size_t first = 0, end = 0; first < summary.uses.size(); first = end) {
    const PageUse use = summary.uses[first];
    const uint32_t owner = summary.owners[first];
    while (end < summary.uses.size() && summary.uses[end] == use && summary.owners[end] == owner) {
      ++end;
    }
    json.BeginObject().Field("page", first).Field("pages", end - first).Field("use", ToString(use));
    if (owner != FileSummary::kNoOwner) json.Field("name", summary.objects[owner].info.name);
    json.EndObject();
  }
  json.EndArray();
}

class ReportCommand final : public DatabaseCommand {
  Help help() const override {
    return {"report", "Write one HTML page: a map of the file, fill and the heaviest keys",
            "ortet report app.ortet > app.html"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("--json", "Write the page's figures and its map as JSON instead", json_);
  }

  ExitStatus Run(Output& out) override {
    const FileSummary summary = ReadSummary(OpenToRead(), Detail::kMap);
    if (json_) {
      JsonWriter json(out);
      WriteSummaryFields(json.BeginObject(), summary, Detail::kMap);
      WriteMap(json.Key("map"), summary);
      json.EndObject();
      out.EndLine();
    } else {
      WriteHtmlReport(out, path(), summary);
    }
    return NoteFaults(summary.faults, path());
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewReport() { return std::make_unique<ReportCommand>(); }

}  // namespace ortet::tools
