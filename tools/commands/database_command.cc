#include "tools/commands/database_command.h"

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>

#include "absl/strings/numbers.h"

namespace ortet::tools {
namespace {

std::chrono::milliseconds ParseSeconds(const std::string& text) {
  constexpr double kLongest = 1e9;  // Keeps a deadline within the clock's range.
  double seconds = 0;
  if (!absl::SimpleAtod(text, &seconds) || !(seconds >= 0)) {
    throw BadInput("--timeout takes seconds, such as 0.5, not " + Quoted(text));
  }
  return std::chrono::milliseconds(std::llround(std::min(seconds, kLongest) * 1000));
}

WriteTxn WaitToWrite(Database& database) {
  const Progress progress("waiting for another writer");
  return Must(database.BeginWrite());
}

// Removes a file when it is destroyed or the process is told to stop, unless it is kept.
class NewFile {
 public:
  explicit NewFile(const std::string& path) {
    path_ = path.c_str();
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
      if (std::signal(signal, RemoveAndStop) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile() { Remove(); }

  static void Keep() { path_ = nullptr; }

 private:
  static void Remove() {
    if (const char* path = path_.exchange(nullptr)) unlink(path);
  }
  static void RemoveAndStop(int signal) {
    Remove();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  static inline std::atomic<const char*> path_ = nullptr;
};

}  // namespace

void DatabaseCommand::Declare(Syntax& syntax) {
  syntax.Add("DB", "The database file", path_);
  DeclareRest(syntax);
  syntax.Add("--timeout SECONDS", "Give up if another writer takes longer (default: wait)",
             timeout_);
}

Options DatabaseCommand::OptionsToWrite() const {
  Options options;
  options.create = false;
  if (timeout_) options.write_timeout = ParseSeconds(*timeout_);
  return options;
}

Database DatabaseCommand::OpenToRead() const {
  Options options = OptionsToWrite();
  options.read_only = true;
  return Must(Database::Open(path_, options));
}

Database DatabaseCommand::OpenToWrite() const {
  return Must(Database::Open(path_, OptionsToWrite()));
}

void DatabaseCommand::Change(const std::function<void(WriteTxn&)>& change) const {
  Database database = OpenToWrite();
  WriteTxn txn = WaitToWrite(database);
  change(txn);
  Must(txn.Commit());
}

void DatabaseCommand::CreateOrChange(const std::function<void(WriteTxn&)>& change) const {
  Options options = OptionsToWrite();
  options.create = access(path_.c_str(), F_OK) != 0;
  Database database = Must(Database::Open(path_, options));
  WriteTxn txn = WaitToWrite(database);

  // Another process may have written to the file since it was made. One that writes later finds it
  // gone and fails, because it is removed before this transaction lets go of the writer's turn.
  std::optional<NewFile> new_file;
  if (options.create && Must(txn.List()).empty()) new_file.emplace(path_);
  change(txn);
  Must(txn.Commit());
  NewFile::Keep();
}

ObjectInfo FindObject(const ReadTxn& txn, std::string_view name) {
  absl::StatusOr<ObjectInfo> info = txn.Describe(name);
  if (absl::IsNotFound(info.status())) {
    throw Failure(ExitStatus::kNotFound, "nothing is named " + Quoted(name));
  }
  return Must(std::move(info));
}

ObjectInfo FindTableOrIndex(const ReadTxn& txn, std::string_view name) {
  ObjectInfo info = FindObject(txn, name);
  if (info.kind == ObjectKind::kSequence) {
    throw BadInput(Quoted(name) + " is a sequence, which has no keys; `ortet dump` shows it");
  }
  return info;
}

}  // namespace ortet::tools
