#pragma once

#include <mutex>

#include "pager/os/file_system.h"

namespace ortet::pager {

// Locks are on bytes far past the end of any file.
namespace locks {
inline constexpr uint64_t kBase = uint64_t{1} << 62;
inline constexpr ByteRange kNextWriter{kBase, 1};
inline constexpr ByteRange kWriter{kBase + 1, 1};
inline constexpr ByteRange kCheckpoint{kBase + 3, 1};
inline constexpr ByteRange kRecovery{kBase + 5, 1};
inline constexpr ByteRange kVoucher{kBase + 7, 1};
inline constexpr ByteRange kWritableHandle{kBase + 9, 1};
inline constexpr ByteRange kFailedFlush{kBase + 11, 1};  // Stands in for the failure counter.
inline constexpr ByteRange kOpenHandle{kBase + 13, 1};
inline constexpr ByteRange kOfHandles{kBase, 14};  // All of the above.
inline constexpr ByteRange kNaming{kBase + 15, 1};
inline constexpr ByteRange kPins{kBase + 16, uint64_t{1} << 61};  // One byte for each commit.
}  // namespace locks

// Holds a lock on the file, if it could be had, until the end of the scope.
class FileLock {
 public:
  FileLock(File& file, ByteRange range, LockMode mode) : file_(&file), range_(range) {
    file.Lock(range, mode);
  }
  FileLock(File& file, ByteRange range, LockMode mode, std::try_to_lock_t)
      : file_(file.TryLock(range, mode) ? &file : nullptr), range_(range) {}
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() {
    if (file_ != nullptr) Unlock(*file_, range_);
  }

  explicit operator bool() const { return file_ != nullptr; }

  // A lock that cannot be dropped stays until the file closes, which harms no data.
  static void Unlock(File& file, ByteRange range) noexcept;

 private:
  File* file_;
  ByteRange range_;
};

// Whether another handle holds just this lock. A wider one is some other program's.
bool IsHeld(const File& file, ByteRange lock);

// Waits for other handles, but not for another program.
FileLock LockForRecovery(File& file);

// For a lock that no handle takes exclusively. Throws Unavailable if another program has.
void LockShared(File& file, ByteRange lock);

}  // namespace ortet::pager
