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

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ortet/detail/handle.h"
#include "ortet/transaction.h"

namespace ortet {

// No crash can damage the file in either mode.
enum class Durability {
  // Commit returns once the transaction is on the disk.
  kSync,
  // Commit returns before the flush. Killing the process loses nothing; a power cut loses the
  // latest whole transactions, about a second's worth.
  kDeferred,
};

struct Options {
  // Needs only read permission, and never creates or changes the file.
  bool read_only = false;

  Durability durability = Durability::kSync;

  // If false, opening a missing file is NotFound.
  bool create = true;

  // How long to wait for the writer's turn before DeadlineExceeded. Unset waits for ever.
  std::optional<std::chrono::milliseconds> write_timeout = std::nullopt;

  // Bytes of rows and changed pages that a write transaction holds before it spills to the file.
  size_t memory_budget = size_t{256} << 20;

  // For a new file, before the umask.
  std::filesystem::perms permissions =
      std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;

  // Called, on any thread, with failures that have no caller: of a checkpoint, of a deferred flush,
  // or of closing without Close. It may close the database.
  std::function<void(const absl::Status&)> on_background_error = nullptr;

  // Allows a file system that several machines can mount, such as NFS. Set it only if no other
  // machine, and no other mount, opens the file: handles there would miss commits and damage it.
  bool single_machine = false;
};

struct DatabaseStats {
  uint64_t commits = 0;  // Through this handle, since it was opened.
  uint64_t flushes = 0;
  uint64_t bytes_written = 0;

  uint64_t file_bytes = 0;
  uint64_t free_bytes = 0;    // Reusable now.
  uint64_t pinned_bytes = 0;  // Freed, but still visible to a snapshot or a checkpoint.

  // Commits are numbered in order. The oldest snapshot is that of any process.
  uint64_t latest_commit = 0;
  std::optional<uint64_t> oldest_snapshot;
  bool writer_active = false;
};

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
