#include "pager/os/naming.h"

#include <format>

#include "pager/base/error.h"
#include "pager/os/file_lock.h"
#include "pager/os/poll.h"

namespace ortet::pager {

void AwaitNaming(const std::filesystem::path& path, const std::function<bool()>& attempt) {
  if (PollUntil(std::chrono::steady_clock::now() + std::chrono::seconds(30), attempt)) return;
  throw Error(absl::StatusCode::kUnavailable,
              std::format("{} is still being created or replaced", path.string()));
}

std::unique_ptr<File> OpenIfPresent(const std::filesystem::path& path, bool writable,
                                    FileSystem& file_system) {
  try {
    return file_system.Open(path, writable);
  } catch (const Error& error) {
    if (error.code() != absl::StatusCode::kNotFound) throw;
    return nullptr;
  }
}

std::unique_ptr<File> ClaimName(const std::filesystem::path& path, FileSystem& file_system) {
  std::unique_ptr<File> claimed;
  AwaitNaming(path, [&] {
    std::unique_ptr<File> file = OpenIfPresent(path, false, file_system);
    if (!file) return true;
    LockShared(*file, locks::kNaming);
    if (IsHeld(*file, locks::kNaming) || !file->SizeIfInPlace()) return false;
    if (file->FindLock(locks::kOfHandles) || file->FindLock(locks::kPins)) {
      throw Error(absl::StatusCode::kUnavailable,
                  std::format("cannot replace {}: it is in use", path.string()));
    }
    claimed = std::move(file);
    return true;
  });
  return claimed;
}

}  // namespace ortet::pager
