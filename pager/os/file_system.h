// The one seam to the operating system, so that tests can record, fail and reorder what is done to
// the file. Every failure is thrown as an Error.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ortet::pager {

struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;

  friend auto operator<=>(const FileId&, const FileId&) = default;
};

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }
};

enum class LockMode { kUnlocked, kShared, kExclusive };

// What matters about the file system that a file is on.
struct Mount {
  std::string shared_as = {};  // Its name, if other machines can mount it.
  bool is_overlayfs = false;
};

// An open file. All of it may be used from several threads at once.
class File {
 public:
  virtual ~File() = default;

  virtual FileId id() const = 0;
  virtual uint64_t Size() const = 0;

  virtual Mount mount() const { return {}; }

  // The size, or nothing if the file has been deleted, moved or replaced since it was opened.
  virtual std::optional<uint64_t> SizeIfInPlace() const = 0;

  // Returns how many bytes it read: fewer than asked only at the end of the file.
  virtual size_t Read(uint64_t offset, std::span<char> bytes) const = 0;
  virtual void Write(uint64_t offset, std::span<const std::string_view> pieces) = 0;
  virtual void Truncate(uint64_t size) = 0;

  // Makes one range durable, and promises nothing of the rest. The range must be mapped, and its
  // blocks must have been flushed once by Flush.
  virtual void FlushRange(ByteRange range) = 0;
  // Makes all data and the size durable. It learns of a failed write even if FlushRange already
  // has, and the other way round.
  virtual void Flush() = 0;
  // Makes a new file durable with its name and its count of links. Call it right after opening.
  virtual void FlushName() = 0;

  // Maps the first `size` bytes, which may reach past the end, read-only and until the file closes.
  // Touching a page that is not in memory reads that page alone.
  virtual const char* Map(uint64_t size) = 0;
  // Starts reading the range into memory, without waiting.
  virtual void ReadAhead(ByteRange range) const = 0;

  // Locks belong to this File, merge, and vanish with it or its process.
  virtual bool TryLock(ByteRange range, LockMode mode) = 0;
  virtual void Lock(ByteRange range, LockMode mode) = 0;
  // Any one lock that another File holds in the range.
  virtual std::optional<ByteRange> FindLock(ByteRange range) const = 0;
};

// A new file that nobody else finds until it is published, and that vanishes if it never is.
class StagedFile {
 public:
  virtual ~StagedFile() = default;

  virtual std::unique_ptr<File> Open() = 0;

  // Gives the file its name, durably; its content must be durable already. False, with nothing
  // done, if the name is taken and may not be replaced. A symbolic link is not followed.
  // Throws Unavailable rather than replace a file that a handle has open.
  virtual bool Publish(bool replace) = 0;
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // NotFound if there is no such file, and InvalidArgument if no file could have the path.
  virtual std::unique_ptr<File> Open(const std::filesystem::path& path, bool writable) = 0;

  // Makes a file that appears whole or not at all, and calls `use` while other handles wait. If
  // that throws, the file is removed. False, with nothing done, if the path exists.
  virtual bool Create(const std::filesystem::path& path, std::string_view content,
                      std::filesystem::perms permissions, const std::function<void()>& use) = 0;

  virtual std::unique_ptr<StagedFile> Stage(const std::filesystem::path& path,
                                            std::filesystem::perms permissions) = 0;

  // Runs `task`, which must not throw, on the pool of threads that all databases share.
  virtual void Schedule(std::chrono::milliseconds delay, std::function<void()> task) = 0;
};

FileSystem& RealFileSystem();

// An empty file without a name. No other File can reach it, so every lock is granted.
std::unique_ptr<File> NewMemoryFile();

}  // namespace ortet::pager
