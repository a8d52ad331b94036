// What the kernel says of a file, and whether its path still leads to it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "pager/os/descriptor.h"
#include "pager/os/file_system.h"

namespace ortet::pager {

struct Facts {
  FileId id;
  uint64_t size = 0;
  uint64_t links = 0;
  unsigned mode = 0;
  bool is_mount_point = false;
};

// Nothing, with errno set, on failure. `flags` are those of fstatat.
std::optional<Facts> Stat(const std::filesystem::path& path, int flags = 0);
std::optional<Facts> Stat(const Descriptor& file);

// The way from the root to a file, as it was when the file was opened. A path also stops leading to
// a file when the process changes its root, mounts or user, and the file has then not moved.
// Holding the directory open would tell these apart too, but would be a way out of a chroot.
class Route {
 public:
  Route(const std::filesystem::path& path, const Facts& file);

  // Nothing if the file has been deleted, or is seen to have been moved or replaced.
  std::optional<Facts> FactsIfInPlace(const Descriptor& file) const;

 private:
  struct Step {
    std::filesystem::path path;
    int flags;
    Facts facts;
  };

  bool AddStep(const std::filesystem::path& path, int flags);
  bool IsBroken() const;

  const Facts file_;
  std::filesystem::path absolute_path_;
  std::vector<Step> steps_;  // Empty if the process could not follow them even then.
};

}  // namespace ortet::pager
