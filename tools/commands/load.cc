#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "tools/commands/commands.h"
#include "tools/commands/database_command.h"
#include "tools/commands/format_argument.h"
#include "tools/formats/json_writer.h"
#include "tools/formats/jsonl_reader.h"
#include "tools/formats/line_reader.h"
#include "tools/formats/lmdb.h"

namespace ortet::tools {
namespace {

// simdjson reads less than 4 GiB at a time.
constexpr uint64_t kHighestMaxLineMebibytes = 4095;

// Zero if it is not known.
uint64_t SizeOf(int input) {
  struct stat status{};
  return fstat(input, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

class Load final : public DatabaseCommand {
  Help help() const override {
    return {"load", "Merge a dump into a database, all or nothing; creates the file",
            "ortet load app.ortet rows.jsonl\n"
            "mdb_dump -a old_env | ortet load app.ortet --format lmdb"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("INPUT", "The file to read (default: standard input)", input_);
    format_.Declare(syntax);
    syntax.Add("--name NAME", "lmdb: the name for a database that has none", lmdb_.name);
    syntax.Add("--ids ORDER", "lmdb: duplicates are 8-byte integers, le or be", id_order_);
    syntax.Add("--max-line MIB", "Refuse a longer line (default: 256, at most 4095)", max_line_);
    syntax.Add("--json", "Report the number of rows as JSON", json_);
  }

  ExitStatus Run(Output& out) override {
    CheckOptions();
    const int input = OpenInput();
    const absl::Cleanup close_input = [input] {
      if (input != STDIN_FILENO) close(input);
    };
    uint64_t rows = 0;
    std::vector<std::string> remarks;
    CreateOrChange([&](WriteTxn& txn) {
      Loader loader(txn);
      Read(input, loader);
      rows = loader.rows();
      remarks = loader.remarks();
    });
    for (const std::string& remark : remarks) Note(remark);
    if (json_) {
      JsonWriter(out).BeginObject().Field("rows", rows).EndObject();
      out.EndLine();
    } else if (isatty(STDERR_FILENO) != 0) {
      Note("loaded " + Counted(rows, "row"));
    }
    return ExitStatus::kDone;
  }

  void CheckOptions() {
    if (!format_.IsLmdb() && (lmdb_.name || id_order_)) {
      throw BadInput("--name and --ids need --format lmdb");
    }
    if (id_order_) {
      if (id_order_ != "le" && id_order_ != "be") {
        throw BadInput("--ids is le (little-endian) or be (big-endian), not " + Quoted(*id_order_));
      }
      lmdb_.id_order = id_order_ == "le" ? std::endian::little : std::endian::big;
    }
    if (max_line_ == 0U || max_line_ > kHighestMaxLineMebibytes) {
      throw BadInput("--max-line is from 1 to " + std::to_string(kHighestMaxLineMebibytes));
    }
  }

  int OpenInput() const {
    if (!input_ || input_ == "-") return STDIN_FILENO;
    const int input = open(input_->c_str(), O_RDONLY);
    if (input < 0) throw SystemFailure("cannot open " + *input_);
    return input;
  }

  void Read(int input, Loader& loader) const {
    const auto format = format_.IsLmdb() ? NewLmdbReader(loader, lmdb_) : NewJsonlReader(loader);
    const uint64_t size = SizeOf(input);
    Progress progress("loading", size);
    LineReader lines(input, max_line_ ? *max_line_ << 20 : kDefaultMaxLine);
    lines.ForEach([&](std::string_view line) {
      format->TakeLine(line);
      progress.Set(size > 0 ? lines.bytes_read() : loader.rows());
    });
    try {
      format->Finish();
    } catch (const Failure& failure) {
      throw failure.At("after line " + std::to_string(lines.line_number()));
    }
  }

  std::optional<std::string> input_;
  FormatArgument format_;
  LmdbImport lmdb_;
  std::optional<std::string> id_order_;
  std::optional<uint64_t> max_line_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewLoad() { return std::make_unique<Load>(); }

}  // namespace ortet::tools
