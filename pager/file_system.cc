#include "pager/file_system.h"

#include <fcntl.h>
#include <unistd.h>

#include <random>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "pager/error.h"
#include "pager/posix_file.h"
#include "pager/process.h"
#include "pager/task_pool.h"

namespace ortet::pager {
namespace {

namespace fs = std::filesystem;

// Where the file is or would be, once symbolic links are followed, even ones that dangle.
fs::path Resolve(fs::path path) {
  constexpr int kMaxLinks = 40;
  for (int i = 0; i < kMaxLinks; ++i) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

fs::path DirectoryOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

void Fill(const Descriptor& file, std::string_view content, const fs::path& path) {
  while (!content.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(file.number(), content.data(), content.size()));
    if (size < 0) ThrowErrno("create", path);
    content.remove_prefix(size);
  }
  if (fsync(file.number()) != 0) ThrowErrno("create", path);
}

bool Link(const fs::path& from, const fs::path& to) {
  return linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), AT_SYMLINK_FOLLOW) == 0 ||
         errno == EEXIST;
}

// Leaves nothing behind if the process dies, but needs O_TMPFILE and /proc.
bool CreateFromUnnamed(const fs::path& path, std::string_view content, unsigned mode) {
  const Descriptor file(DirectoryOf(path), O_TMPFILE | O_WRONLY, mode);
  if (!file.valid()) return false;
  Fill(file, content, path);
  return Link(absl::StrCat("/proc/self/fd/", file.number()), path);
}

void CreateFromNamed(const fs::path& path, std::string_view content, unsigned mode) {
  const fs::path draft = DirectoryOf(path) / absl::StrCat(".ortet-", std::random_device()());
  const Descriptor file(draft, O_CREAT | O_EXCL | O_WRONLY, mode);
  if (!file.valid()) ThrowErrno("create", path);
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };
  Fill(file, content, path);
  if (!Link(draft, path)) ThrowErrno("create", path);
}

class PosixFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> Open(const fs::path& path, bool writable) override {
    return OpenPosixFile(path, writable);
  }

  void Create(const fs::path& path, std::string_view content, fs::perms permissions) override {
    const fs::path target = Resolve(path);
    const auto mode = static_cast<unsigned>(permissions);
    if (!CreateFromUnnamed(target, content, mode)) CreateFromNamed(target, content, mode);
    FlushName(target);
  }

  void FlushName(const fs::path& path) override {
    const Descriptor directory(DirectoryOf(Resolve(path)), O_RDONLY | O_DIRECTORY);
    if (!directory.valid() || fsync(directory.number()) != 0) {
      ThrowErrno("flush the directory of", path);
    }
  }

  void Schedule(std::chrono::milliseconds delay, std::function<void()> task) override {
    RunInBackground(delay, std::move(task));
  }
};

}  // namespace

FileSystem& RealFileSystem() {
  static FileSystem& file_system = *new PosixFileSystem;
  return file_system;
}

}  // namespace ortet::pager
