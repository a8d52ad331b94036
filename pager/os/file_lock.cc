#include "pager/os/file_lock.h"

#include "pager/base/error.h"

namespace ortet::pager {
namespace {

[[noreturn]] void ThrowForeignLock() {
  throw Error(absl::StatusCode::kUnavailable, "another program has locked the whole file");
}

}  // namespace

void FileLock::Unlock(File& file, ByteRange range) noexcept {
  try {
    file.TryLock(range, LockMode::kUnlocked);
  } catch (...) {  // NOLINT(bugprone-empty-catch): see the declaration.
  }
}

bool IsHeld(const File& file, ByteRange lock) {
  const std::optional<ByteRange> found = file.FindLock(lock);
  return found && found->offset == lock.offset && found->size == lock.size;
}

void LockShared(File& file, ByteRange lock) {
  if (!file.TryLock(lock, LockMode::kShared)) ThrowForeignLock();
}

FileLock LockForRecovery(File& file) {
  const std::optional<ByteRange> other = file.FindLock(locks::kRecovery);
  if (other && other->size != locks::kRecovery.size) ThrowForeignLock();
  return {file, locks::kRecovery, LockMode::kExclusive};
}

}  // namespace ortet::pager
