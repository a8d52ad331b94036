#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "ortet/database.h"
#include "pager/os/file_system.h"

namespace ortet::internal {

// An empty database, private to its owner, whose file appears at `path` whole or not at all.
class NewFile {
 public:
  // Throws if the path is taken: by anything but a regular file, by a database that is in use, or
  // at all unless `replace`.
  explicit NewFile(std::filesystem::path path, bool replace = false,
                   pager::FileSystem& file_system = pager::RealFileSystem());

  // The file that `path` leads to, if any.
  static std::optional<pager::FileId> Find(const std::filesystem::path& path,
                                           pager::FileSystem& file_system);

  // Each of its commits is a checkpoint.
  Database& database() { return *database_; }

  // Closes the database, whose transactions must have ended, and gives the file its name.
  void Publish();

 private:
  [[noreturn]] void ThrowTaken() const;

  std::filesystem::path path_;
  bool replace_;
  std::unique_ptr<pager::StagedFile> file_;
  std::optional<Database> database_;
};

}  // namespace ortet::internal
