#include "ortet/salvage.h"

#include "absl/strings/str_cat.h"
#include "ortet/inspect.h"
#include "tools/commands/database_command.h"
#include "tools/formats/kind_name.h"
#include "tools/reports/faults.h"
#include "tools/reports/grid.h"

namespace ortet::tools {
namespace {

void WriteText(Output& out, const SalvageReport& report) {
  Grid grid{"llrl", {{"name", "kind", "rows", "state"}}};
  for (const SalvagedObject& object : report.objects) {
    grid.rows.push_back({Escaped(object.info.name), std::string(KindName(object.info.kind)),
                         absl::StrCat(object.info.rows), object.certain ? "current" : "uncertain"});
  }
  grid.Write(out);
  out.Line(report.losses.empty() ? "\nNothing is lost." : "\nLost or uncertain:");
  WriteFaults(out, report.losses);
}

void WriteJson(Output& out, const SalvageReport& report) {
  JsonWriter json(out);
  json.BeginObject().Field("complete", report.losses.empty()).Key("objects").BeginArray();
  for (const SalvagedObject& object : report.objects) {
    json.BeginObject().Field("name", object.info.name).Field("kind", KindName(object.info.kind));
    json.Field("rows", object.info.rows).Field("certain", object.certain);
    if (!object.source.empty()) json.Field("source", object.source);
    json.EndObject();
  }
  WriteFaults(json.EndArray().Key("losses"), report.losses);
  json.EndObject();
  out.EndLine();
}

class SalvageCommand final : public DatabaseCommand {
  Help help() const override {
    return {"salvage", "Copy every readable row of a damaged file to a new one",
            "ortet salvage app.ortet rescued.ortet"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("OUT", "The new file, which must not exist", target_);
    syntax.Add("--json", "Report as JSON", json_);
  }

  ExitStatus Run(Output& out) override {
    out.GoOnIfClosed();
    const SalvageReport report = Copy();
    if (json_) {
      WriteJson(out, report);
    } else {
      WriteText(out, report);
    }
    if (report.losses.empty()) return ExitStatus::kDone;
    Note(absl::StrCat("wrote ", Escaped(target_), "; some rows are lost or uncertain"));
    return ExitStatus::kDamaged;
  }

  SalvageReport Copy() const {
    Progress progress("salvaging", 0, "page");
    absl::StatusOr<SalvageReport> report =
        Salvage(path(), target_, [&](uint64_t bytes) { progress.Set(bytes / kPageBytes); });
    if (absl::IsAlreadyExists(report.status())) {
      throw BadInput(Escaped(target_) + " exists; salvage writes only to a new file");
    }
    return Must(std::move(report));
  }

  std::string target_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewSalvage() { return std::make_unique<SalvageCommand>(); }

}  // namespace ortet::tools
