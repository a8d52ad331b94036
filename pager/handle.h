#pragma once

#include <filesystem>
#include <memory>

#include "pager/background.h"
#include "pager/process.h"
#include "pager/readers.h"
#include "pager/writer.h"

namespace ortet::pager {

// All that belongs to one opening of a file. Its Pager, snapshots and transactions keep it alive.
class Handle {
 public:
  // `path` is absolute, or empty for a file without a name.
  static std::shared_ptr<Handle> Open(std::unique_ptr<File> file, const std::filesystem::path& path,
                                      const Options& options, Replay replay,
                                      FileSystem& file_system);

  // Throws FailedPrecondition if the handle is read-only or inherited.
  Writer& writer();

  Stats GetStats();

  const ForkWatch fork;
  const Options options;
  const Replay replay;
  FileSystem& file_system;
  Storage storage;
  Background background;
  Readers readers;

 private:
  Handle(std::unique_ptr<File> file, Options options, Replay replay, FileSystem& file_system);

  static void Close(Handle* handle);

  std::unique_ptr<Writer> writer_;
};

}  // namespace ortet::pager
