#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "tools/commands/database_command.h"
#include "tools/commands/format_argument.h"
#include "tools/formats/file_kind.h"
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

LmdbIds ParseIds(std::string_view text) {
  if (text == "le") return LmdbIds::kLittleEndian;
  if (text == "be") return LmdbIds::kBigEndian;
  if (text == "bytes") return LmdbIds::kBytes;
  throw BadInput("--ids is le (little-endian), be (big-endian) or bytes, not " + Quoted(text));
}

Backslashes ParseBackslashes(std::string_view text) {
  if (text == "single") return Backslashes::kSingle;
  if (text == "doubled") return Backslashes::kDoubled;
  throw BadInput("--backslashes is single or doubled, not " + Quoted(text));
}

class Load final : public DatabaseCommand {
  Help help() const override {
    return {"load", "Merge a dump into a database, all or nothing; creates the file",
            "ortet load app.ortet rows.jsonl\n"
            "mdb_dump -a old_env >old.txt && ortet load app.ortet old.txt --format lmdb"};
  }

  void DeclareRest(Syntax& syntax) override {
    syntax.Add("INPUT", "The file to read (default: standard input)", input_);
    format_.Declare(syntax);
    syntax.Add("--name NAME", "lmdb: the name for a database that has none", lmdb_.name);
    syntax.Add("--ids FORM", "lmdb: duplicates are 8-byte integers, le or be; or just bytes", ids_);
    syntax.Add("--backslashes HOW",
               "lmdb: in the text of mdb_dump -p they are doubled (since 0.9.25)\nor single",
               backslashes_);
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
    }
    // An interrupted mdb_dump ends its text as if it were whole.
    Note("loaded " + Counted(rows, "row") +
         (format_.IsLmdb() ? "; that is all of them if `mdb_stat -a` counts as many entries" : ""));
    return ExitStatus::kDone;
  }

  void CheckOptions() {
    if (input_ == "-") input_.reset();
    if (!format_.IsLmdb() && (lmdb_.name || ids_ || backslashes_)) {
      throw BadInput("--name, --ids and --backslashes need --format lmdb");
    }
    if (ids_) lmdb_.ids = ParseIds(*ids_);
    if (backslashes_) lmdb_.backslashes = ParseBackslashes(*backslashes_);
    if (max_line_ == 0U || max_line_ > kHighestMaxLineMebibytes) {
      throw BadInput("--max-line is from 1 to " + std::to_string(kHighestMaxLineMebibytes));
    }
  }

  int OpenInput() const {
    if (!input_) return STDIN_FILENO;
    if (std::error_code ignored; std::filesystem::is_directory(*input_, ignored)) {
      ExplainKind(KindOfFile(*input_));
      throw BadInput(Escaped(*input_) + " is a folder; load reads one file, or standard input");
    }
    const int input = open(input_->c_str(), O_RDONLY);
    if (input < 0) throw SystemFailure("cannot open " + *input_);
    return input;
  }

  void Read(int input, Loader& loader) const {
    const uint64_t size = SizeOf(input);
    Progress progress("loading", size);
    LineReader lines(input, max_line_ ? *max_line_ << 20 : kDefaultMaxLine,
                     [&](uint64_t bytes) { progress.Set(size > 0 ? bytes : loader.rows()); });
    try {
      if (format_.IsLmdb()) {
        LoadLmdb(lines, loader, lmdb_);
      } else {
        LoadJsonl(lines, loader);
      }
    } catch (const Failure& failure) {
      if (failure.status() == ExitStatus::kBadInput) ExplainKind(KindOfStart(lines.start()));
      throw;
    }
  }

  // Throws Failure if the input is known to be something other than the text that was asked for.
  void ExplainKind(const std::optional<FileKind>& kind) const {
    const bool lmdb = format_.IsLmdb();
    if (!kind || (kind->command.empty() && lmdb == (kind->text == FileKind::Text::kLmdb))) return;
    throw BadInput(HowToLoad(*kind, input_, path(), lmdb));
  }

  std::optional<std::string> input_;
  FormatArgument format_;
  LmdbImport lmdb_;
  std::optional<std::string> ids_;
  std::optional<std::string> backslashes_;
  std::optional<uint64_t> max_line_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> NewLoad() { return std::make_unique<Load>(); }

}  // namespace ortet::tools
