// One open database file: snapshots for readers and transactions for one writer at a time, across
// threads and processes. Failures are thrown as Error.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>

#include "ortet/options.h"
#include "pager/base/error.h"
#include "pager/draft/transaction.h"
#include "pager/os/file_system.h"
#include "pager/read/snapshot.h"

namespace ortet::pager {

class Handle;

class Pager {
 public:
  // `file_system` must outlive the file.
  static std::shared_ptr<Pager> Open(const std::filesystem::path& path, const Options& options,
                                     Replay replay, FileSystem& file_system = RealFileSystem());
  static std::shared_ptr<Pager> OpenInMemory(const Options& options, Replay replay);
  // Starts a database in an empty file that no other handle can reach. It keeps no log.
  static std::shared_ptr<Pager> OpenUnnamed(std::unique_ptr<File> file, const Options& options,
                                            Replay replay, FileSystem& file_system);

  explicit Pager(std::shared_ptr<Handle> handle);
  Pager(const Pager&) = delete;
  Pager& operator=(const Pager&) = delete;
  ~Pager();

  // Flushes deferred commits, and closes the file once its snapshots and transactions are gone too.
  // Other threads may be in any call. Later calls throw FailedPrecondition, except as noted.
  void Close();

  // Makes no system call and allocates nothing unless there has been a commit since the last.
  Snapshot BeginRead() const;

  // Waits for the writer's turn, for what is left of the timeout.
  std::unique_ptr<Transaction> BeginWrite(Placement placement = Placement::kAdjacent,
                                          std::chrono::milliseconds already_waited = {});
  const Options& options() const;

  // Throws what BeginWrite would if the calling thread holds the turn, or may not write at all.
  void CheckMayWait() const;

  // Throws FailedPrecondition if the handle is read-only, closed or inherited.
  void CheckWritable() const;

  // See TurnQueue's IsHeldHere and IsKeptHere. False if the handle is read-only or closed.
  bool HoldsTurn() const;
  bool KeepsTurn() const;

  // Makes every commit durable.
  void Sync();
  // The same if this handle is open and has deferred commits that may not be durable.
  void FlushDeferred();

  DatabaseStats GetStats() const;

  FileSystem& file_system() const;
  FileId file_id() const;

  // Runs `task`, which must not throw and may block, on the background pool.
  void Post(std::function<void()> task);

  // Calls `task`, and gives its failure to on_background_error, even after Close.
  void RunReporting(const std::function<void()>& task) const noexcept;

  // Throws FailedPrecondition in a forked child, as every other call does.
  void CheckNotInherited() const;
  bool inherited() const;

 private:
  // These keep the file open. The first is null if it is closed, and the second throws.
  std::shared_ptr<Handle> TryUse() const;
  std::shared_ptr<Handle> Use() const;

  const std::shared_ptr<Handle> handle_;  // Does not keep the file open.
  mutable std::mutex mutex_;
  std::shared_ptr<Handle> use_;
};

}  // namespace ortet::pager
