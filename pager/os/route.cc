#include "pager/os/route.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <cerrno>

#include "pager/base/error.h"

namespace ortet::pager {
namespace {

std::optional<Facts> StatAt(int directory, const char* path, int flags) {
  // Asks for no timestamp: once one has been read, the kernel journals a new one at the next write.
  constexpr unsigned kWanted = STATX_TYPE | STATX_INO | STATX_SIZE | STATX_NLINK;
  struct statx facts{};
  if (statx(directory, path, flags, kWanted, &facts) == 0) {
    return Facts{{makedev(facts.stx_dev_major, facts.stx_dev_minor), facts.stx_ino},
                 facts.stx_size,
                 facts.stx_nlink,
                 facts.stx_mode,
                 (facts.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0};
  }
  // Some sandboxes forbid statx.
  struct stat old{};
  if ((errno != EPERM && errno != ENOSYS) || fstatat(directory, path, &old, flags) != 0) return {};
  return Facts{
      {old.st_dev, old.st_ino}, static_cast<uint64_t>(old.st_size), old.st_nlink, old.st_mode};
}

// Whether a lookup failed because the name is gone, rather than out of the process's reach.
bool IsGone(int error) { return error == ENOENT || error == ENOTDIR || error == ELOOP; }

}  // namespace

std::optional<Facts> Stat(const std::filesystem::path& path, int flags) {
  return StatAt(AT_FDCWD, path.c_str(), flags);
}

std::optional<Facts> Stat(const Descriptor& file) {
  return StatAt(file.number(), "", AT_EMPTY_PATH);
}

Route::Route(const std::filesystem::path& path, const Facts& file) : file_(file) {
  std::error_code no_working_directory;
  absolute_path_ = std::filesystem::absolute(path, no_working_directory);
  std::filesystem::path prefix;
  for (const std::filesystem::path& name : absolute_path_) {
    prefix /= name;
    if (!AddStep(prefix, AT_SYMLINK_NOFOLLOW)) break;
    if (S_ISLNK(steps_.back().facts.mode) && !AddStep(prefix, 0)) break;
  }
  if (!steps_.empty() && steps_.back().facts.id != file.id) steps_.clear();
}

bool Route::AddStep(const std::filesystem::path& path, int flags) {
  const std::optional<Facts> facts = Stat(path, flags);
  if (facts) steps_.push_back({path, flags, *facts});
  return facts.has_value();
}

std::optional<Facts> Route::FactsIfInPlace(const Descriptor& file) const {
  std::optional<Facts> facts = Stat(absolute_path_);
  if (!facts || facts->id != file_.id) {
    if (IsBroken()) return std::nullopt;
    facts = Stat(file);
    if (!facts) ThrowErrno("examine", absolute_path_);
  }
  const bool is_deleted = facts->links == 0 && file_.links != 0;
  return is_deleted ? std::nullopt : facts;
}

// The first step that differs tells why. Neither the root nor a mount point can be renamed.
bool Route::IsBroken() const {
  for (const Step& step : steps_) {
    const bool is_root = &step == &steps_.front();
    const std::optional<Facts> now = Stat(step.path, step.flags);
    if (!now) return !is_root && IsGone(errno);
    if (now->id == step.facts.id) continue;
    return !is_root && !now->is_mount_point && !step.facts.is_mount_point;
  }
  return false;
}

}  // namespace ortet::pager
