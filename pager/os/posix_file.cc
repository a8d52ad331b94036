#include "pager/os/posix_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <format>
#include <mutex>

#include "pager/base/error.h"
#include "pager/os/mount.h"
#include "pager/os/route.h"

namespace ortet::pager {
namespace {

// The kernel caches what one call writes as one unit, and walks all of it whenever a page in it is
// later written or flushed.
constexpr ssize_t kWriteUnit = 64 << 10;
constexpr uint64_t kWriteBackUnit = 2 << 20;

struct flock DescribeLock(ByteRange range, LockMode mode) {
  struct flock lock{};
  lock.l_type = mode == LockMode::kUnlocked ? F_UNLCK
                : mode == LockMode::kShared ? F_RDLCK
                                            : F_WRLCK;
  lock.l_whence = SEEK_SET;
  lock.l_start = range.offset;
  lock.l_len = range.size;
  return lock;
}

// Whether a call failed because the file system lacks it or a sandbox forbids it.
bool IsUnsupported(int error) {
  return std::ranges::contains(std::array{EINVAL, ENOTSUP, ENOSYS, EPERM, EACCES, EBADF}, error);
}

struct Region {
  Region(void* start, size_t size) : start(start), size(size) {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { munmap(start, size); }

  void* const start;
  size_t size;
};

// Reading, writing and mapping, which files on a disk and in memory do alike.
class MappableFile : public File {
 public:
  template <typename... Source>
  explicit MappableFile(std::filesystem::path name, const Source&... source)
      : name_(std::move(name)), data_(source...) {
    const Facts facts = FactsOf(data_);
    if (!S_ISREG(facts.mode)) {
      throw Error(absl::StatusCode::kFailedPrecondition,
                  std::format("cannot open {}: it is not a regular file", name_.string()));
    }
    id_ = facts.id;
  }

  FileId id() const override { return id_; }
  uint64_t Size() const override { return FactsOf(data_).size; }

  size_t Read(uint64_t offset, std::span<char> bytes) const override {
    size_t done = 0;
    while (done < bytes.size()) {
      const ssize_t count = TEMP_FAILURE_RETRY(
          pread(data_.number(), bytes.data() + done, bytes.size() - done, offset + done));
      if (count < 0) ThrowErrno("read", name_);
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  void Write(uint64_t offset, std::span<const std::string_view> pieces) override {
    size_t written = 0;  // Of the first piece.
    while (!pieces.empty()) {
      std::array<iovec, kWriteUnit / kPageSize> vectors;
      size_t count = 0;
      const bool is_short = pieces.size() < vectors.size() && pieces.front().size() <= kWriteUnit;
      for (size_t room = kWriteUnit - (is_short ? 0 : offset % kWriteUnit);
           room != 0 && count < std::min(pieces.size(), vectors.size()); ++count) {
        const std::string_view piece = pieces[count].substr(count == 0 ? written : 0, room);
        vectors[count] = {const_cast<char*>(piece.data()), piece.size()};
        room -= piece.size();
      }
      const ssize_t size =
          TEMP_FAILURE_RETRY(pwritev(data_.number(), vectors.data(), count, offset));
      if (size < 0) ThrowErrno("write to", name_);
      offset += size;
      written += size;
      for (; !pieces.empty() && written >= pieces.front().size(); pieces = pieces.subspan(1)) {
        written -= pieces.front().size();
      }
      if (size == kWriteUnit && offset % kWriteBackUnit == 0) StartWriteBack(offset);
    }
  }

  void Truncate(uint64_t size) override {
    if (TEMP_FAILURE_RETRY(ftruncate(data_.number(), size)) != 0) ThrowErrno("resize", name_);
    written_back_ = size;
  }

  const char* Map(uint64_t size) override {
    const std::scoped_lock lock(regions_mutex_);
    // Growing in place takes only the difference, where address space may be scarce.
    if (!regions_.empty() && mremap(largest_, regions_.back().size, size, 0) != MAP_FAILED) {
      regions_.back().size = size;
      return largest_;
    }
    // The kernel fills addresses downwards, so a mapping this far below the last has room to grow.
    constexpr uintptr_t kRoom = uintptr_t{64} << 30;
    const auto last = reinterpret_cast<uintptr_t>(largest_.load());
    // NOLINTNEXTLINE(performance-no-int-to-ptr): only a hint.
    void* const hint = last > 2 * kRoom ? reinterpret_cast<void*>(last - kRoom) : nullptr;
    void* const start = mmap(hint, size, PROT_READ, MAP_SHARED, data_.number(), 0);
    if (start == MAP_FAILED) ThrowErrno("map", name_);
    regions_.emplace_back(start, size);
    madvise(start, size, MADV_RANDOM);
    return largest_ = static_cast<char*>(start);
  }

 protected:
  Facts FactsOf(const Descriptor& descriptor) const {
    if (!descriptor.valid()) ThrowErrno("open", name_);
    const std::optional<Facts> facts = Stat(descriptor);
    if (!facts) ThrowErrno("examine", name_);
    return *facts;
  }

  const std::filesystem::path name_;
  const Descriptor data_;
  std::atomic<char*> largest_ = nullptr;

 private:
  // Keeps the disk busy while a large commit is still being written. Only new ground is worth it: a
  // transaction that spills writes the same places again and again.
  void StartWriteBack(uint64_t end) {
    if (end <= written_back_) return;
    written_back_ = end;
    sync_file_range(data_.number(), end - kWriteBackUnit, kWriteBackUnit, SYNC_FILE_RANGE_WRITE);
  }

  std::atomic<uint64_t> written_back_ = 0;
  FileId id_;
  std::mutex regions_mutex_;
  std::deque<Region> regions_;
};

class DiskFile final : public MappableFile {
 public:
  DiskFile(const std::filesystem::path& path, int flags, const std::filesystem::path& name)
      : MappableFile(name, path, flags), route_(path, FactsOf(data_)), control_(path, flags) {}

  // A child that is between vfork and exec shares the description, so closing would not do.
  ~DiskFile() override { SetLock(control_, F_OFD_SETLK, {}, LockMode::kUnlocked); }

  // Whether, while it was being opened, the file was replaced; and whether the process forked.
  bool is_two_files() const { return FactsOf(control_).id != id(); }
  bool may_share_locks() const { return control_.may_be_inherited(); }

  Mount mount() const override { return MountOf(data_, id()); }

  std::optional<uint64_t> SizeIfInPlace() const override {
    return route_.FactsIfInPlace(data_).transform([](const Facts& facts) { return facts.size; });
  }

  void FlushName() override { FlushNameOf(control_, FollowLinks(name_)); }

  void FlushRange(ByteRange range) override {
    // This flushes only because the mapping, though read-only, is of a writable descriptor.
    const uint64_t system_page = getpagesize();
    const uint64_t start = range.offset - range.offset % system_page;
    if (msync(largest_ + start, range.end() - start, MS_SYNC) != 0) ThrowErrno("flush", name_);
  }

  void Flush() override {
    if (fdatasync(control_.number()) != 0) ThrowErrno("flush", name_);
  }

  void ReadAhead(ByteRange range) const override {
    // The kernel cuts a request down to the device's window, which is at least this by default.
    constexpr uint64_t kWindow = 128 << 10;
    for (uint64_t at = range.offset; at < range.end(); at += kWindow) {
      posix_fadvise(data_.number(), at, std::min(kWindow, range.end() - at), POSIX_FADV_WILLNEED);
    }
  }

  bool TryLock(ByteRange range, LockMode mode) override {
    if (SetLock(control_, F_OFD_SETLK, range, mode)) return true;
    if (errno != EAGAIN && errno != EACCES) ThrowErrno("lock", name_);
    return false;
  }

  void Lock(ByteRange range, LockMode mode) override {
    if (!SetLock(control_, F_OFD_SETLKW, range, mode)) ThrowErrno("lock", name_);
  }

  std::optional<ByteRange> FindLock(ByteRange range) const override {
    struct flock lock = DescribeLock(range, LockMode::kExclusive);
    if (fcntl(control_.number(), F_OFD_GETLK, &lock) != 0) ThrowErrno("list the locks on", name_);
    if (lock.l_type == F_UNLCK) return std::nullopt;
    const uint64_t start = lock.l_start;
    return ByteRange{start, lock.l_len == 0 ? range.end() - start : lock.l_len};
  }

 private:
  const Route route_;
  // For locks, since a child's copy of a mapping would keep them alive; and for whole flushes,
  // since each description hears of a failed write once.
  const Descriptor control_;
};

class MemoryFile final : public MappableFile {
 public:
  MemoryFile() : MappableFile("a file in memory", memfd_create("ortet", MFD_CLOEXEC)) {}

  std::optional<uint64_t> SizeIfInPlace() const override { return Size(); }
  void FlushRange(ByteRange) override {}
  void Flush() override {}
  void FlushName() override {}
  void ReadAhead(ByteRange) const override {}
  bool TryLock(ByteRange, LockMode) override { return true; }
  void Lock(ByteRange, LockMode) override {}
  std::optional<ByteRange> FindLock(ByteRange) const override { return std::nullopt; }
};

}  // namespace

std::unique_ptr<File> OpenPosixFile(const std::filesystem::path& path, bool writable,
                                    const std::filesystem::path& name) {
  // Without O_NONBLOCK, opening a FIFO by mistake would hang.
  const int flags = (writable ? O_RDWR : O_RDONLY) | O_NONBLOCK | O_NOCTTY;
  for (int retries = 16; retries >= 0; --retries) {
    auto file = std::make_unique<DiskFile>(path, flags, name);
    // A child's copy does harm only if this process is killed, so it is no reason to give up.
    if (!file->is_two_files() && (!file->may_share_locks() || retries == 0)) return file;
  }
  throw Error(absl::StatusCode::kUnavailable,
              std::format("{} was replaced while it was being opened", path.string()));
}

std::filesystem::path FollowLinks(std::filesystem::path path) {
  constexpr int kMaxLinks = 40;
  for (int i = 0; i < kMaxLinks; ++i) {
    std::error_code not_a_link;
    const std::filesystem::path target = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

std::filesystem::path DirectoryOf(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

void FlushNameOf(const Descriptor& file, const std::filesystem::path& path) {
  const auto succeeds = [&](int result) {
    if (result != 0 && !IsUnsupported(errno)) ThrowErrno("flush the name of", path);
    return result == 0;
  };
  const Descriptor directory(DirectoryOf(path), O_RDONLY | O_DIRECTORY);
  if (succeeds(fsync(file.number())) && directory.valid() && succeeds(fsync(directory.number()))) {
    return;
  }
  // A directory that cannot be listed, or flushed alone, goes with the rest of its file system.
  succeeds(syncfs(file.number()));
}

bool SetLock(const Descriptor& file, int command, ByteRange range, LockMode mode) {
  struct flock lock = DescribeLock(range, mode);
  return TEMP_FAILURE_RETRY(fcntl(file.number(), command, &lock)) == 0;
}

std::unique_ptr<File> NewMemoryFile() { return std::make_unique<MemoryFile>(); }

}  // namespace ortet::pager
