#include "pager/file_system.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <random>

#include "absl/strings/str_cat.h"
#include "pager/descriptor.h"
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

void FlushDirectoryOf(const fs::path& path) {
  const Descriptor directory(DirectoryOf(path), O_RDONLY | O_DIRECTORY);
  if (!directory.valid() || fsync(directory.number()) != 0) {
    ThrowErrno("flush the directory of", path);
  }
}

class PosixStagedFile final : public StagedFile {
 public:
  PosixStagedFile(fs::path path, fs::perms permissions) : path_(std::move(path)) {
    // Without a name it leaves nothing behind if the process dies, but needs O_TMPFILE and /proc.
    const auto mode = static_cast<unsigned>(permissions);
    file_.emplace(DirectoryOf(path_), O_TMPFILE | O_WRONLY, mode);
    source_ = absl::StrCat("/proc/self/fd/", file_->number());
    if (file_->valid() && access(source_.c_str(), F_OK) == 0) return;
    source_ = HiddenName();
    file_.emplace(source_, O_CREAT | O_EXCL | O_WRONLY, mode);
    if (!file_->valid()) ThrowErrno("create", path_);
    hidden_ = source_;
  }

  ~PosixStagedFile() override {
    if (!hidden_.empty()) unlink(hidden_.c_str());
  }

  void Fill(std::string_view content) {
    while (!content.empty()) {
      const ssize_t size =
          TEMP_FAILURE_RETRY(write(file_->number(), content.data(), content.size()));
      if (size < 0) ThrowErrno("create", path_);
      content.remove_prefix(size);
    }
    if (fsync(file_->number()) != 0) ThrowErrno("create", path_);
  }

  std::unique_ptr<File> Open() override { return OpenPosixFile(source_, true, path_); }

  bool Publish(bool replace) override {
    if (!LinkAs(path_)) {
      if (!replace) return false;
      // Only rename replaces, and it needs a name to start from.
      while (hidden_.empty()) {
        if (const fs::path name = HiddenName(); LinkAs(name)) hidden_ = name;
      }
      if (rename(hidden_.c_str(), path_.c_str()) != 0) ThrowErrno("replace", path_);
      hidden_.clear();
    }
    FlushDirectoryOf(path_);
    return true;
  }

 private:
  fs::path HiddenName() const {
    return DirectoryOf(path_) / absl::StrCat(".ortet-", std::random_device()());
  }

  // False if the name is taken.
  bool LinkAs(const fs::path& name) const {
    if (linkat(AT_FDCWD, source_.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      return true;
    }
    if (errno != EEXIST) ThrowErrno("create", path_);
    return false;
  }

  const fs::path path_;
  std::optional<Descriptor> file_;
  fs::path source_;  // Leads to the file.
  fs::path hidden_;  // A name of the file's that must not outlive this.
};

class PosixFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> Open(const fs::path& path, bool writable) override {
    if (path.empty() || path.native().find('\0') != std::string::npos) {
      throw Error(absl::StatusCode::kInvalidArgument, "the file's path is empty or holds a NUL");
    }
    return OpenPosixFile(path, writable, path);
  }

  void Create(const fs::path& path, std::string_view content, fs::perms permissions) override {
    PosixStagedFile file(Resolve(path), permissions);
    file.Fill(content);
    if (!file.Publish(false)) FlushName(path);
  }

  std::unique_ptr<StagedFile> Stage(const fs::path& path, fs::perms permissions) override {
    return std::make_unique<PosixStagedFile>(path, permissions);
  }

  void FlushName(const fs::path& path) override { FlushDirectoryOf(Resolve(path)); }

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
