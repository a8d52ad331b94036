#include "tools/commands/database_command.h"

#include <unistd.h>

#include <chrono>
#include <cmath>

#include "absl/strings/numbers.h"
#include "tools/formats/file_kind.h"
#include "tools/frame/provisional_file.h"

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

void Commit(WriteTxn& txn) {
  const Progress progress("committing");
  Must(txn.Commit());
}

WriteTxn WaitToWrite(Database& database) {
  const Progress progress("waiting for another writer");
  return Must(database.BeginWrite());
}

}  // namespace

void DatabaseCommand::Declare(Syntax& syntax) {
  syntax.Add("DB", "The database file", path_);
  DeclareRest(syntax);
  syntax.Add("--timeout SECONDS", "Give up if another writer takes longer (default: wait)",
             timeout_);
  syntax.Add("--single-machine", "Allow NFS and the like: no other machine opens the file",
             single_machine_);
}

Options DatabaseCommand::OptionsToWrite() const {
  Options options;
  options.create = false;
  options.single_machine = single_machine_;
  if (timeout_) options.write_timeout = ParseSeconds(*timeout_);
  return options;
}

Database DatabaseCommand::Open(const Options& options) const {
  absl::StatusOr<Database> database = Database::Open(path_, options);
  if (database.ok()) return *std::move(database);
  const Failure failure = FailureOf(database.status());
  const std::optional<FileKind> kind = KindOfFile(path_);
  if (!kind || kind->description == kOrtetDatabase) throw Failure(failure);
  throw Failure(failure.status(),
                failure.message() + ". " + HowToLoad(*kind, path_, "new.ortet", false));
}

Database DatabaseCommand::OpenToRead() const {
  Options options = OptionsToWrite();
  options.read_only = true;
  return Open(options);
}

Database DatabaseCommand::OpenToWrite() const { return Open(OptionsToWrite()); }

void DatabaseCommand::Change(const std::function<void(WriteTxn&)>& change) const {
  Database database = OpenToWrite();
  WriteTxn txn = WaitToWrite(database);
  change(txn);
  Commit(txn);
  Must(database.Close());
}

void DatabaseCommand::CreateOrChange(const std::function<void(WriteTxn&)>& change) const {
  Options options = OptionsToWrite();
  options.create = access(path_.c_str(), F_OK) != 0;
  Database database = Open(options);
  WriteTxn txn = WaitToWrite(database);

  // Another process may have written to the file since it was made. One that writes later finds it
  // gone and fails, because it is removed before this transaction lets go of the writer's turn.
  std::optional<ProvisionalFile> new_file;
  if (options.create && Must(txn.List()).empty()) new_file.emplace(path_);
  change(txn);
  Commit(txn);
  ProvisionalFile::Keep();
  if (new_file) Note("created the database " + Escaped(path_));
  Must(database.Close());
}

Object FindObject(const ReadTxn& txn, std::string_view name) {
  const std::optional<Object> object = Object::Find(txn, name);
  if (!object) throw Failure(ExitStatus::kNotFound, "nothing is named " + Quoted(name));
  return *object;
}

Object FindTableOrIndex(const ReadTxn& txn, std::string_view name) {
  const Object object = FindObject(txn, name);
  if (object.Describe().kind == ObjectKind::kSequence) {
    throw BadInput(Quoted(name) + " is a sequence, which has no keys; `ortet dump` shows it");
  }
  return object;
}

}  // namespace ortet::tools
