#include "tools/commands/database_command.h"
#include "tools/reports/faults.h"
#include "tools/reports/summary.h"

namespace ortet::tools {
namespace {

class StatCommand final : public DatabaseCommand {
  Help help() const override {
    return {"stat", "Show what a file holds and where its space goes",
            "ortet stat app.ortet\nortet stat app.ortet --deep --json"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("--deep", "Read the whole file, for each table's size and fill", deep_);
    syntax.Add("--json", "Report as JSON", json_);
  }

  ExitStatus Run(Output& out) override {
    const Detail detail = deep_ ? Detail::kDeep : Detail::kQuick;
    const FileSummary summary = ReadSummary(OpenToRead(), detail);
    if (json_) {
      JsonWriter json(out);
      WriteSummaryFields(json.BeginObject(), summary, detail);
      json.EndObject();
      out.EndLine();
    } else {
      FileGrid(summary).Write(out);
      for (const Grid& grid :
           {SpaceGrid(summary, detail), ObjectGrid(summary, detail), HeavyKeyGrid(summary)}) {
        if (grid.rows.size() == 1) continue;
        out.EndLine();
        grid.Write(out);
      }
    }
    return NoteFaults(summary.faults, path());
  }

  bool deep_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewStat() { return std::make_unique<StatCommand>(); }

}  // namespace ortet::tools
