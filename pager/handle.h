#pragma once

#include <atomic>
#include <exception>
#include <memory>

#include "pager/commit/writer.h"
#include "pager/os/background.h"
#include "pager/os/process.h"
#include "pager/read/overlayfs_watch.h"
#include "pager/read/readers.h"

namespace ortet::pager {

// All that belongs to one opening of a file. Copies of the pointer that Open returns keep the file
// open. One from shared_from_this keeps only this object, for calls that race with the closing.
class Handle : public std::enable_shared_from_this<Handle> {
 public:
  static std::shared_ptr<Handle> Open(std::unique_ptr<File> file, bool has_name,
                                      const Options& options, Replay replay,
                                      FileSystem& file_system);

  // Throws FailedPrecondition if the handle is read-only or inherited.
  Writer& writer();

  Snapshot BeginRead();
  DatabaseStats GetStats();

  // Drops `use`, a pointer from Open, once all snapshots have ended. If the file closes during this
  // call, a failure is thrown; if later, it goes to on_background_error.
  void Release(std::shared_ptr<Handle> use);

  const ForkWatch fork;
  const Options options;
  const Replay replay;
  FileSystem& file_system;
  std::unique_ptr<Storage> storage;  // Null once the file is closed.
  Background background;
  OverlayfsWatch overlayfs_watch;
  Readers readers;

 private:
  Handle(std::unique_ptr<File> file, Options options, Replay replay, FileSystem& file_system);

  void Close() noexcept;

  std::unique_ptr<Writer> writer_;
  std::atomic<uint64_t> releasing_thread_ = 0;
  std::exception_ptr close_failure_;  // For that thread.
};

}  // namespace ortet::pager
