// A database is one file that holds named tables, indexes and sequences.
//
//   auto db = ortet::Database::Open("app.ortet");
//   db->Write([](ortet::WriteTxn& txn) {
//     auto users = txn.OpenTable("users");
//     return users.ok() ? users->Put("ada", "Lovelace") : users.status();
//   });
//
// Any number of threads may share a Database, and any number of processes may open its file. One
// transaction writes at a time; readers never wait for it, nor it for them. Damage to the file is
// reported as DataLoss. In a forked child, inherited handles are inert.
#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <memory>

#include "absl/status/statusor.h"
#include "ortet/detail/handle.h"
#include "ortet/options.h"
#include "ortet/transaction.h"

namespace ortet {

struct BackupOptions {
  // If false, an existing target is AlreadyExists. One that a handle has open is never replaced.
  bool overwrite = false;
};

class Database {
 public:
  using WriteCallback = std::function<absl::Status(WriteTxn&)>;

  // Creates the database if the file is absent or empty, and recovers it after a crash.
  static absl::StatusOr<Database> Open(const std::filesystem::path& path,
                                       const Options& options = {});

  // An empty database that behaves as one in a file does, and vanishes when closed.
  static absl::StatusOr<Database> OpenInMemory(const Options& options = {});

  // Assigning to a Database or destroying it closes it. Failures go to `on_background_error`.
  Database(Database&&) noexcept;
  Database& operator=(Database&&) noexcept;
  ~Database();

  // Waits for queued writes, flushes deferred commits and closes the file. Returns what failed,
  // which includes any write from WriteAsync that could not be committed. Whatever the result,
  // later calls are FailedPrecondition, except that closing again is harmless.
  //
  // Open transactions stay usable, and keep the file open until they end. If queued writes wait for
  // this thread's transaction or callback, the result is FailedPrecondition; they run once it ends.
  absl::Status Close();

  // A snapshot of the latest commit. Never waits.
  absl::StatusOr<ReadTxn> BeginRead() const;

  // Waits for the writer's turn. FailedPrecondition if this thread would wait for itself.
  absl::StatusOr<WriteTxn> BeginWrite();

  // Runs `callback` once and commits its writes if it returns OK. Concurrent callers share a
  // flush: a callback may run on another caller's thread, and sees earlier callers' writes. An
  // error or exception undoes only its own writes, and reaches its own caller; a failed commit
  // reaches them all. The callback must not commit or abort the transaction.
  absl::Status Write(const WriteCallback& callback);

  // The same without waiting for the commit. Callbacks run in the order of the calls, and before
  // the Database closes or the process exits. While 2,048 are unfinished, this waits for room, for
  // up to `write_timeout`. A callback, or a thread with a write transaction open, cannot wait: it
  // gets ResourceExhausted at 100,000.
  std::future<absl::Status> WriteAsync(WriteCallback callback);

  // Makes every deferred commit durable now.
  absl::Status Sync();

  // Repacks pages and shrinks the file, in short transactions beside other readers and writers.
  absl::Status Compact();

  // Writes a compact, verified copy of one snapshot. The target appears whole or not at all.
  absl::Status Backup(const std::filesystem::path& target, const BackupOptions& options = {}) const;

  absl::StatusOr<DatabaseStats> Stats() const;

 private:
  friend class internal::Access;

  explicit Database(std::shared_ptr<internal::Engine> engine);

  std::shared_ptr<internal::Engine> engine_;
};

}  // namespace ortet
