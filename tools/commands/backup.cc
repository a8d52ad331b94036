#include <filesystem>

#include "tools/commands/database_command.h"
#include "tools/formats/json_writer.h"

namespace ortet::tools {
namespace {

class Backup final : public DatabaseCommand {
  Help help() const override {
    return {"backup", "Write a compact, verified copy of one snapshot while writes go on",
            "ortet backup app.ortet monday.ortet"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("OUT", "The copy, which appears whole or not at all", target_);
    syntax.Add("--force", "Replace OUT if it exists", force_);
    syntax.Add("--json", "Report the size as JSON", json_);
  }

  ExitStatus Run(Output& out) override {
    Copy();
    const uint64_t bytes = std::filesystem::file_size(target_);
    if (json_) {
      JsonWriter(out).BeginObject().Field("bytes", bytes).EndObject();
      out.EndLine();
    } else {
      Note("wrote " + ByteSize(bytes) + " to " + Escaped(target_));
    }
    return ExitStatus::kDone;
  }

  void Copy() const {
    const Progress progress("copying");
    const absl::Status status = OpenToRead().Backup(target_, {.overwrite = force_});
    if (absl::IsAlreadyExists(status)) throw BadInput(target_ + " exists; --force replaces it");
    Must(status);
  }

  std::string target_;
  bool force_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewBackup() { return std::make_unique<Backup>(); }

}  // namespace ortet::tools
