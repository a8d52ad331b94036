#include "pager/os/staged_file.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <format>
#include <random>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "pager/base/error.h"
#include "pager/os/file_lock.h"
#include "pager/os/naming.h"
#include "pager/os/posix_file.h"

namespace ortet::pager {
namespace {

std::filesystem::path HiddenNameBeside(const std::filesystem::path& path) {
  std::random_device source;
  return DirectoryOf(path) /
         std::format(".ortet-{}", std::uniform_int_distribution<uint64_t>()(source));
}

}  // namespace

PosixStagedFile::PosixStagedFile(std::filesystem::path path, std::filesystem::perms permissions)
    : path_(std::move(path)),
      mode_(static_cast<unsigned>(permissions)),
      file_(std::make_unique<Descriptor>(DirectoryOf(path_), O_TMPFILE | O_RDWR, mode_)),
      source_(std::format("/proc/self/fd/{}", file_->number())) {
  if (!file_->valid() || access(source_.c_str(), F_OK) != 0) CreateHidden();
  SetLock(*file_, F_OFD_SETLK, locks::kNaming, LockMode::kShared);
}

PosixStagedFile::~PosixStagedFile() {
  if (file_) SetLock(*file_, F_OFD_SETLK, {}, LockMode::kUnlocked);
  file_.reset();
  if (!hidden_.empty()) unlink(hidden_.c_str());
}

void PosixStagedFile::CreateHidden() {
  std::filesystem::path name = HiddenNameBeside(path_);
  source_ = name;
  file_ = std::make_unique<Descriptor>(name, O_CREAT | O_EXCL | O_RDWR, mode_);
  if (!file_->valid()) ThrowErrno("create", path_);
  hidden_ = std::move(name);
}

std::unique_ptr<File> PosixStagedFile::Open() { return OpenPosixFile(source_, true, path_); }

void PosixStagedFile::Fill(std::string_view content) {
  while (!content.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(file_->number(), content.data(), content.size()));
    if (size < 0) ThrowErrno("create", path_);
    content.remove_prefix(size);
  }
  if (fdatasync(file_->number()) != 0) ThrowErrno("create", path_);
}

bool PosixStagedFile::Publish(bool replace) {
  return Name(replace, [this] { FlushNameOf(*file_, path_); });
}

bool PosixStagedFile::Name(bool replace, const std::function<void()>& confirm) {
  if (TakeFreeName()) {
    absl::Cleanup withdraw = [this] { unlink(path_.c_str()); };
    confirm();
    std::move(withdraw).Cancel();
    return true;
  }
  if (!replace) return false;
  // Only rename replaces, and it needs a name to start from.
  GiveHiddenName();
  const std::unique_ptr<File> claim = ClaimName(path_, RealFileSystem());
  Rename();
  confirm();
  return true;
}

bool PosixStagedFile::LinkAs(const std::filesystem::path& name) const {
  return linkat(AT_FDCWD, source_.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

void PosixStagedFile::GiveHiddenName() {
  if (!hidden_.empty()) return;
  if (std::filesystem::path name = HiddenNameBeside(path_); LinkAs(name)) {
    hidden_ = std::move(name);
    return;
  }
  // Without links, a nameless file can never get a name, so its content moves to one that has.
  const std::unique_ptr<Descriptor> nameless = std::move(file_);
  CreateHidden();
  SetLock(*file_, F_OFD_SETLK, locks::kNaming, LockMode::kShared);
  for (off_t offset = 0;;) {
    const ssize_t size =
        TEMP_FAILURE_RETRY(sendfile(file_->number(), nameless->number(), &offset, 1 << 30));
    if (size < 0) ThrowErrno("create", path_);
    if (size == 0) break;
  }
  Fill({});
}

// Each way is for file systems that lack the ones before.
bool PosixStagedFile::TakeFreeName() {
  if (hidden_.empty()) {
    if (LinkAs(path_)) return true;
    if (errno == EEXIST) return false;
    GiveHiddenName();
  }
  if (renameat2(AT_FDCWD, hidden_.c_str(), AT_FDCWD, path_.c_str(), RENAME_NOREPLACE) == 0) {
    hidden_.clear();
    return true;
  }
  if (errno != EEXIST && LinkAs(path_)) {
    unlink(std::exchange(hidden_, {}).c_str());
    return true;
  }
  return errno != EEXIST && RenameOverPlaceholder();
}

bool PosixStagedFile::RenameOverPlaceholder() {
  if (const Descriptor placeholder(path_, O_CREAT | O_EXCL | O_RDONLY, mode_);
      !placeholder.valid()) {
    if (errno == EEXIST) return false;
    ThrowErrno("create", path_);
  }
  // A handle that finds the empty file first makes a database of it, and then the name is taken.
  std::unique_ptr<File> claim;
  try {
    claim = ClaimName(path_, RealFileSystem());
    if (claim && claim->Size() != 0) return false;
    Rename();
  } catch (const Error& error) {
    if (!claim && error.code() == absl::StatusCode::kUnavailable) return false;
    unlink(path_.c_str());
    throw;
  }
  return true;
}

void PosixStagedFile::Rename() {
  if (rename(hidden_.c_str(), path_.c_str()) != 0) ThrowErrno("replace", path_);
  hidden_.clear();
}

}  // namespace ortet::pager
