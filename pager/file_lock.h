#pragma once

#include <mutex>

#include "pager/file_system.h"

namespace ortet::pager {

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

[[noreturn]] void ThrowForeignLock();

}  // namespace ortet::pager
