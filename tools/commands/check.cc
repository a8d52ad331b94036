#include "absl/strings/str_cat.h"
#include "tools/commands/database_command.h"
#include "tools/reports/faults.h"

namespace ortet::tools {
namespace {

class CheckCommand final : public DatabaseCommand {
  Help help() const override {
    return {"check", "Verify every checksum, order, count and page", "ortet check app.ortet"};
  }

  void DeclareRest(Syntax& syntax) override { syntax.Add("--json", "Report as JSON", json_); }

  ExitStatus Run(Output& out) override {
    out.GoOnIfClosed();
    const CheckReport report = Examine();
    if (json_) {
      WriteJson(out, report);
    } else {
      WriteText(out, report);
    }
    if (report.faults.empty()) return ExitStatus::kDone;
    Note(absl::StrCat(Escaped(path()), " is damaged: ", report.faults[0].message));
    return ExitStatus::kDamaged;
  }

  // Damage that keeps the file from opening is a finding like any other.
  CheckReport Examine() const {
    try {
      const Database database = OpenToRead();
      const DatabaseStats stats = database.Stats().value_or(DatabaseStats());
      Progress progress("checking", stats.file_bytes - stats.free_bytes - stats.pinned_bytes);
      return Must(Check(database, [&](uint64_t bytes) { progress.Set(bytes); }));
    } catch (const Failure& failure) {
      if (failure.status() != ExitStatus::kDamaged) throw;
      return {.faults = {{.message = failure.message()}}};
    }
  }

  std::string NextCommand() const {
    return absl::StrCat("ortet salvage ", PathWord(path()), " ", PathWord(path() + ".salvaged"));
  }

  void WriteText(Output& out, const CheckReport& report) const {
    if (report.faults.empty()) {
      return out.Line(absl::StrCat("ok: ", Counted(report.rows, "row"), " under ",
                                   Counted(report.objects, "name"), " in ",
                                   Counted(report.pages, "page")));
    }
    WriteFaults(out, report.faults);
    out.Line(absl::StrCat(Counted(report.faults.size(), "fault"),
                          ". To copy every readable row to a new file, run:\n  ", NextCommand()));
  }

  void WriteJson(Output& out, const CheckReport& report) const {
    JsonWriter json(out);
    json.BeginObject().Field("ok", report.faults.empty()).Field("pages", report.pages);
    json.Field("objects", report.objects).Field("rows", report.rows);
    WriteFaults(json.Key("faults"), report.faults);
    if (!report.faults.empty()) json.Field("next", NextCommand());
    json.EndObject();
    out.EndLine();
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewCheck() { return std::make_unique<CheckCommand>(); }

}  // namespace ortet::tools
