// A file system of one file, for one thread, that remembers what has not been flushed.
#pragma once

#include <array>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "ortet/database.h"
#include "pager/os/file_system.h"

namespace ortet::test {

enum class Call { kCreate, kOpen, kQuery, kRead, kWrite, kResize, kLock, kFlush };

// What a flush is for, as far as the disk can tell.
enum class FlushOf { kName, kPages, kLog, kFirstHeader, kSecondHeader, kInheritedHeaders };

struct Event {
  int process;
  Call call;
  pager::ByteRange range = {};
  FlushOf flush = {};
};

// What becomes of a call. A failed flush forgets its sectors without writing them, as Linux may.
enum class Fate { kSucceeds, kIsSkipped, kFails, kFindsDiskFull, kKillsProcess };

// The file after a power cut; nothing if its name was lost.
using Image = std::optional<std::string>;

class SimulatedDisk {
 public:
  static constexpr size_t kSectorSize = 512;

  explicit SimulatedDisk(const Image& image = std::nullopt);
  SimulatedDisk(const SimulatedDisk&) = delete;
  SimulatedDisk& operator=(const SimulatedDisk&) = delete;
  ~SimulatedDisk();

  // Asked before each call. It may use other processes' handles; one that would have to wait for a
  // lock gets Aborted.
  std::function<Fate(const Event&)> fate = [](const Event&) { return Fate::kSucceeds; };

  // Turn this off if a header is damaged already.
  bool may_harm_headers = true;

  pager::Mount mount;

  // Where a backup goes, whatever its path.
  SimulatedDisk* backup_disk = nullptr;

  // Each handle is a process of its own. They are numbered from 0, in order of opening.
  absl::StatusOr<Database> Open(const Options& options = {});
  int last_process() const { return static_cast<int>(processes_.size()) - 1; }

  // Drops the process's locks, and makes all its later calls fail.
  void Kill(int process);
  bool killed(int process) const;

  // Background tasks run only here, whatever their delay.
  void RunTasks(int process);

  bool exists() const { return exists_; }

  // What the processes see, and what the disk is sure to hold.
  std::string_view cached() const { return {cache_, size_}; }
  Image Flushed() const { return name_flushed_ ? Image(flushed_) : std::nullopt; }

  // Unflushed writes are dropped, reordered or torn between sectors, and growth may be lost. On
  // top of that, either one header is destroyed or those being written are garbled.
  Image CutPower(std::mt19937_64& random) const;

 private:
  class Process;
  class OpenFile;
  class StagedFile;

  struct Version {
    uint64_t write;
    std::array<char, kSectorSize> bytes;
  };
  struct HeldLock {
    int process;
    uint64_t offset;
    bool exclusive;
  };

  Process& AddProcess();
  void Store(uint64_t offset, std::string_view bytes);
  void Resize(uint64_t size);
  void NoteChanged(pager::ByteRange range);
  void Settle(pager::ByteRange range, bool reaches_disk);

  char* cache_;
  uint64_t size_ = 0;
  bool exists_;
  bool name_flushed_;
  std::string flushed_;
  std::vector<uint64_t> unflushed_sizes_;
  std::vector<std::vector<Version>> unflushed_;  // By sector, oldest first.
  uint64_t writes_ = 0;
  std::vector<HeldLock> locks_;
  std::vector<std::unique_ptr<Process>> processes_;
};

}  // namespace ortet::test
