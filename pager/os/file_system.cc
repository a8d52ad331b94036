#include "pager/os/file_system.h"

#include "pager/base/error.h"
#include "pager/os/posix_file.h"
#include "pager/os/process.h"
#include "pager/os/staged_file.h"
#include "pager/os/task_pool.h"

namespace ortet::pager {
namespace {

namespace fs = std::filesystem;

class PosixFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> Open(const fs::path& path, bool writable) override {
    if (path.empty() || path.native().contains('\0')) {
      throw Error(absl::StatusCode::kInvalidArgument, "the file's path is empty or holds a NUL");
    }
    return OpenPosixFile(path, writable, path);
  }

  bool Create(const fs::path& path, std::string_view content, fs::perms permissions,
              const std::function<void()>& use) override {
    PosixStagedFile file(FollowLinks(path), permissions);
    file.Fill(content);
    return file.Name(false, use);
  }

  std::unique_ptr<StagedFile> Stage(const fs::path& path, fs::perms permissions) override {
    return std::make_unique<PosixStagedFile>(path, permissions);
  }

  void Schedule(std::chrono::milliseconds delay, std::function<void()> task) override {
    RunInBackground(delay, std::move(task));
  }
};

constinit Immortal<PosixFileSystem> posix_file_system;

}  // namespace

FileSystem& RealFileSystem() { return posix_file_system.value; }

}  // namespace ortet::pager
