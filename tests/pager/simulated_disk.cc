#include "tests/pager/simulated_disk.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "engine/base/errors.h"
#include "engine/database/engine.h"
#include "pager/base/format.h"

namespace ortet::test {
namespace {

using absl::StatusCode;
using pager::ByteRange;
using pager::Error;
using pager::kPageSize;
using pager::LockMode;

constexpr const char* kPath = "/simulated";
constexpr uint64_t kCapacity = uint64_t{256} << 20;

// Fresh memory for each of a million disks would cost more than all the rest.
std::vector<char*> idle_caches;

char* TakeCache() {
  if (idle_caches.empty()) {
    return static_cast<char*>(mmap(nullptr, kCapacity, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  }
  char* const cache = idle_caches.back();
  idle_caches.pop_back();
  return cache;
}

}  // namespace

class SimulatedDisk::Process final : public pager::FileSystem {
 public:
  Process(SimulatedDisk& disk, int number) : disk(disk), number(number) {}

  // Whether the call is to take effect. `partly` does what a failing call still does.
  bool Admit(Call call, ByteRange range = {}, FlushOf flush = {},
             const std::function<void(Fate)>& partly = nullptr) {
    if (killed) throw Error(StatusCode::kCancelled, "killed");
    const Fate fate = disk.fate({number, call, range, flush});
    if (fate == Fate::kSucceeds || fate == Fate::kIsSkipped) return fate == Fate::kSucceeds;
    if (partly) partly(fate);
    if (fate == Fate::kFails) throw Error(StatusCode::kUnavailable, "input/output error");
    if (fate == Fate::kFindsDiskFull) throw Error(StatusCode::kResourceExhausted, "disk full");
    disk.Kill(number);
    throw Error(StatusCode::kCancelled, "killed");
  }

  std::unique_ptr<pager::File> Open(const std::filesystem::path&, bool writable) override;

  bool Create(const std::filesystem::path&, std::string_view content, std::filesystem::perms,
              const std::function<void()>& use) override {
    Admit(Call::kCreate);
    if (std::exchange(disk.exists_, true)) return false;
    disk.flushed_ = content;
    disk.size_ = content.copy(disk.cache_, content.size());
    use();
    return true;
  }

  std::unique_ptr<pager::StagedFile> Stage(const std::filesystem::path&,
                                           std::filesystem::perms) override;

  bool FlushName() {
    if (!Admit(Call::kFlush, {}, FlushOf::kName)) return false;
    disk.name_flushed_ = true;
    return true;
  }

  void Schedule(std::chrono::milliseconds, std::function<void()> task) override {
    tasks.push_back(std::move(task));
  }

  SimulatedDisk& disk;
  const int number;
  bool killed = false;
  std::vector<std::function<void()>> tasks;
};

class SimulatedDisk::OpenFile final : public pager::File {
 public:
  OpenFile(Process& process, bool writable)
      : process_(process), disk_(process.disk), writable_(writable) {}
  ~OpenFile() override { disk_.Kill(process_.number); }

  pager::FileId id() const override { return {0, reinterpret_cast<uintptr_t>(&disk_)}; }

  pager::Mount mount() const override { return disk_.mount; }

  uint64_t Size() const override {
    process_.Admit(Call::kQuery);
    return disk_.size_;
  }
  std::optional<uint64_t> SizeIfInPlace() const override { return Size(); }

  size_t Read(uint64_t offset, std::span<char> bytes) const override {
    process_.Admit(Call::kRead, {offset, bytes.size()});
    return disk_.cached().copy(bytes.data(), bytes.size(), std::min(offset, disk_.size_));
  }

  void Write(uint64_t offset, std::span<const std::string_view> pieces) override {
    RequireWritable();
    std::string bytes;
    for (const std::string_view piece : pieces) bytes += piece;
    const auto write_first_half = [&](Fate) {
      const uint64_t end = (offset + bytes.size() / 2) / kPageSize * kPageSize;
      if (end > offset) disk_.Store(offset, std::string_view(bytes).substr(0, end - offset));
    };
    if (process_.Admit(Call::kWrite, {offset, bytes.size()}, {}, write_first_half)) {
      disk_.Store(offset, bytes);
    }
  }

  void Truncate(uint64_t size) override {
    RequireWritable();
    if (process_.Admit(Call::kResize, {size, 0})) disk_.Resize(size);
  }

  void FlushRange(ByteRange range) override {
    const bool headers_agree =
        std::memcmp(disk_.cache_, disk_.cache_ + kPageSize, kSectorSize) == 0;
    FlushOf flush = FlushOf::kLog;
    if (range.offset < 2 * kPageSize) {
      const bool both = range.size > kPageSize;
      flush = both            ? FlushOf::kInheritedHeaders
              : headers_agree ? FlushOf::kSecondHeader
                              : FlushOf::kFirstHeader;
    }
    if (AdmitFlush(range, flush)) disk_.Settle(range, true);
  }

  void Flush() override {
    if (AdmitFlush({0, kCapacity}, FlushOf::kPages)) SettleAll();
  }

  void FlushName() override {
    if (process_.FlushName()) SettleAll();
  }

  const char* Map(uint64_t size) override {
    if (size > kCapacity) throw std::length_error("the file outgrew the simulated disk");
    process_.Admit(Call::kQuery);
    return disk_.cache_;
  }
  void ReadAhead(ByteRange) const override {}

  bool TryLock(ByteRange range, LockMode mode) override {
    const bool exclusive = mode == LockMode::kExclusive;
    if (exclusive) RequireWritable();
    if (mode != LockMode::kUnlocked) {
      process_.Admit(Call::kLock, range);
      if (FindConflict(range, exclusive)) return false;
    }
    std::erase_if(disk_.locks_, [&](const HeldLock& lock) {
      return lock.process == process_.number && Covers(range, lock);
    });
    for (uint64_t at = range.offset; mode != LockMode::kUnlocked && at < range.end(); ++at) {
      disk_.locks_.push_back({process_.number, at, exclusive});
    }
    return true;
  }

  void Lock(ByteRange range, LockMode mode) override {
    if (!TryLock(range, mode)) throw Error(StatusCode::kAborted, "would wait for a lock");
  }

  std::optional<ByteRange> FindLock(ByteRange range) const override {
    process_.Admit(Call::kQuery, range);
    return FindConflict(range, true);
  }

 private:
  static bool Covers(ByteRange range, const HeldLock& lock) {
    return lock.offset >= range.offset && lock.offset < range.end();
  }

  std::optional<ByteRange> FindConflict(ByteRange range, bool exclusive) const {
    for (const HeldLock& lock : disk_.locks_) {
      if (lock.process != process_.number && Covers(range, lock) && (exclusive || lock.exclusive)) {
        return ByteRange{lock.offset, 1};
      }
    }
    return std::nullopt;
  }

  void SettleAll() {
    disk_.flushed_.resize(disk_.size_);
    disk_.unflushed_sizes_.clear();
    disk_.Settle({0, kCapacity}, true);
  }

  bool AdmitFlush(ByteRange range, FlushOf flush) {
    return process_.Admit(Call::kFlush, range, flush, [&](Fate fate) {
      if (fate != Fate::kKillsProcess) disk_.Settle(range, false);
    });
  }

  void RequireWritable() const {
    if (!writable_) throw std::logic_error("a read-only handle needed write permission");
  }

  Process& process_;
  SimulatedDisk& disk_;
  const bool writable_;
};

class SimulatedDisk::StagedFile final : public pager::StagedFile {
 public:
  explicit StagedFile(SimulatedDisk& disk) : disk_(disk) {}

  std::unique_ptr<pager::File> Open() override {
    return std::make_unique<OpenFile>(disk_.AddProcess(), true);
  }

  bool Publish(bool) override {
    disk_.exists_ = true;
    disk_.AddProcess().FlushName();
    return true;
  }

 private:
  SimulatedDisk& disk_;
};

std::unique_ptr<pager::File> SimulatedDisk::Process::Open(const std::filesystem::path& path,
                                                          bool writable) {
  Admit(Call::kOpen);
  if (!disk.exists_ || path != kPath) throw Error(StatusCode::kNotFound, "no such file");
  return std::make_unique<OpenFile>(*this, writable);
}

std::unique_ptr<pager::StagedFile> SimulatedDisk::Process::Stage(const std::filesystem::path&,
                                                                 std::filesystem::perms) {
  return std::make_unique<StagedFile>(*disk.backup_disk);
}

SimulatedDisk::SimulatedDisk(const Image& image)
    : cache_(TakeCache()), exists_(image), name_flushed_(image), flushed_(image.value_or("")) {
  size_ = flushed_.copy(cache_, flushed_.size());
}

SimulatedDisk::~SimulatedDisk() {
  std::memset(cache_, 0, size_);
  idle_caches.push_back(cache_);
}

SimulatedDisk::Process& SimulatedDisk::AddProcess() {
  return *processes_.emplace_back(std::make_unique<Process>(*this, last_process() + 1));
}

absl::StatusOr<Database> SimulatedDisk::Open(const Options& options) {
  return internal::Guard([&] { return internal::Engine::Open(kPath, options, AddProcess()); });
}

void SimulatedDisk::Kill(int process) {
  processes_[process]->killed = true;
  std::erase_if(locks_, [&](const HeldLock& lock) { return lock.process == process; });
}

bool SimulatedDisk::killed(int process) const { return processes_[process]->killed; }

void SimulatedDisk::RunTasks(int process) {
  for (const auto& task : std::exchange(processes_[process]->tasks, {})) task();
}

void SimulatedDisk::Store(uint64_t offset, std::string_view bytes) {
  if (offset + bytes.size() > size_) Resize(offset + bytes.size());
  bytes.copy(cache_ + offset, bytes.size());
  NoteChanged({offset, bytes.size()});
}

void SimulatedDisk::Resize(uint64_t size) {
  if (size < size_) {
    std::memset(cache_ + size, 0, size_ - size);
    NoteChanged({size, size_ - size});
  }
  unflushed_sizes_.push_back(size_ = size);
}

void SimulatedDisk::NoteChanged(ByteRange range) {
  ++writes_;
  for (size_t sector = range.offset / kSectorSize; sector * kSectorSize < range.end(); ++sector) {
    if (sector >= unflushed_.size()) unflushed_.resize(sector + 1);
    Version& version = unflushed_[sector].emplace_back();
    version.write = writes_;
    std::memcpy(version.bytes.data(), cache_ + sector * kSectorSize, kSectorSize);
  }
}

void SimulatedDisk::Settle(ByteRange range, bool reaches_disk) {
  const uint64_t end = std::min(range.end(), unflushed_.size() * kSectorSize);
  for (size_t sector = range.offset / kSectorSize; sector * kSectorSize < end; ++sector) {
    std::vector<Version>& versions = unflushed_[sector];
    if (reaches_disk && !versions.empty() && sector * kSectorSize < flushed_.size()) {
      std::ranges::copy(versions.back().bytes, &flushed_[sector * kSectorSize]);
    }
    versions.clear();
  }
}

Image SimulatedDisk::CutPower(std::mt19937_64& random) const {
  if (!exists_ || (!name_flushed_ && random() % 2 == 0)) return std::nullopt;
  std::string image = flushed_;
  if (!unflushed_sizes_.empty() && random() % 3 != 0) {
    image.resize(unflushed_sizes_[random() % unflushed_sizes_.size()]);
  }

  // Of 8 writes, how many land; and whether the sectors of one write share a fate.
  const uint64_t eighths = std::array<uint64_t, 6>{0, 1, 4, 4, 7, 8}[random() % 6];
  const bool tears = random() % 2 == 0;
  const uint64_t key = random();
  const uint64_t last_write =
      random() % 4 == 0 ? writes_ - random() % std::min<uint64_t>(writes_ + 1, 8) : writes_;
  for (size_t sector = 0; sector < std::min(unflushed_.size(), image.size() / kSectorSize);
       ++sector) {
    const auto lands = [&](const Version& version) {
      const uint64_t mixed =
          (key ^ version.write ^ (tears ? sector << 32 : 0)) * 0x9e3779b97f4a7c15;
      return version.write <= last_write &&
             ((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15) >> 61 < eighths;
    };
    const std::vector<Version>& versions = unflushed_[sector];
    const auto landed = std::find_if(versions.rbegin(), versions.rend(), lands);
    if (landed != versions.rend()) std::ranges::copy(landed->bytes, &image[sector * kSectorSize]);
  }

  const uint64_t harm = random() % 8;
  for (const size_t header : {0, 1}) {
    const size_t sector = header * kPageSize / kSectorSize;
    const bool being_written = sector < unflushed_.size() && !unflushed_[sector].empty();
    if (may_harm_headers && (harm == header || (harm == 2 && being_written))) {
      image[header * kPageSize + 20] ^= 1;
    }
  }
  return image;
}

}  // namespace ortet::test
