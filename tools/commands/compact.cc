#include <filesystem>

#include "tools/commands/database_command.h"
#include "tools/formats/json_writer.h"

namespace ortet::tools {
namespace {

class Compact final : public DatabaseCommand {
  Help help() const override {
    return {"compact", "Repack and shrink the file in place, beside its other users",
            "ortet compact app.ortet"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("--json", "Report the sizes as JSON", json_);
  }

  ExitStatus Run(Output& out) override {
    const uint64_t before = CompactAndClose();
    const uint64_t after = std::filesystem::file_size(path());
    if (json_) {
      JsonWriter json(out);
      json.BeginObject().Field("bytes_before", before).Field("bytes_after", after).EndObject();
      out.EndLine();
    } else {
      Note("compacted from " + ByteSize(before) + " to " + ByteSize(after));
    }
    return ExitStatus::kDone;
  }

  // Returns the size before.
  uint64_t CompactAndClose() const {
    const Progress progress("compacting");
    Database database = OpenToWrite();
    const uint64_t before = std::filesystem::file_size(path());
    Must(database.Compact());
    Must(database.Close());
    return before;
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewCompact() { return std::make_unique<Compact>(); }

}  // namespace ortet::tools
