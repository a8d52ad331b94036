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

// All that belongs to one opening of a file. The file closes with the last copy of the pointer that
// Open returns. A pointer from shared_from_this keeps only the object, for calls that race with
// that.
class Handle : public std::enable_shared_from_this<Handle> {
 public:
  static std::shared_ptr<Handle> Open(std::unique_ptr<File> file, bool has_name,
                                      const Options& options, Replay replay,
                                      FileSystem& file_system);

  // Throws FailedPrecondition if the handle is read-only or inherited.
  Writer& writer();

  Snapshot BeginRead();
  Stats GetStats();

  // Gives up `use` once the snapshots have ended. If that closes the file at once, failures are
  // thrown; later ones go to the hook.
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
