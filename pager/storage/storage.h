#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "pager/base/format.h"
#include "pager/os/file_system.h"
#include "pager/storage/mappings.h"

namespace ortet::pager {

// The open file with its mappings. A failed flush poisons it. Any thread may use it.
class Storage {
 public:
  explicit Storage(std::unique_ptr<File> file);

  File& file() const { return *file_; }

  // A mapping of at least this many pages.
  Mapping Map(uint64_t page_count) { return mappings_.Covering(page_count); }
  Mappings& mappings() { return mappings_; }

  // A word in the headers or the tip, which another process may be writing.
  uint64_t PeekFixed(uint64_t offset) const { return Peek(first_mapping_, offset); }
  static uint64_t Peek(const Page* pages, uint64_t offset) {
    const auto* words = reinterpret_cast<const std::atomic<uint64_t>*>(pages);
    return words[offset / sizeof(uint64_t)].load(std::memory_order_acquire);
  }

  // Counts a page's first read. After enough of them in a small file, reads the whole file ahead.
  void NoteFirstTouch(uint32_t page_count);

  // Throws DataLoss if the file ends too soon.
  void Read(uint64_t offset, std::span<char> bytes) const;

  void Write(uint64_t offset, std::span<const std::string_view> pieces);
  void Write(uint64_t offset, std::string_view bytes) { Write(offset, {&bytes, 1}); }
  // Each page goes where its number says, in one call for each run of neighbours.
  void WritePages(std::span<const Page* const> pages);
  // Extends a file of `size` bytes if a commit's last pages were never written.
  void CoverPages(uint32_t page_count, uint64_t size) {
    if (size < BytesIn(page_count)) file_->Truncate(BytesIn(page_count));
  }

  // Success counts only if CheckMayWrite passes afterwards: another thread's flush may have
  // taken the error. Only the holder of the checkpoint lock may call Flush.
  void Flush();
  void FlushRange(ByteRange range);

  // The file holds a failure counter, which a failed flush raises to an odd number and recovery to
  // an even one. A handle that has seen it move never writes again, since the kernel still owes the
  // old error to its descriptors.
  bool poisoned() const { return poisoned_here_ || failure_counter() % 2 != 0; }
  bool may_write() const { return !poisoned_here_ && failure_counter() == accepted_counter_; }
  void CheckMayWrite() const;
  void Poison() noexcept;
  // For a handle that is being opened. The first returns whether the counter is odd.
  bool AcceptFailureCounter() { return (accepted_counter_ = failure_counter()) % 2 != 0; }
  void ClearPoison();

  uint64_t flushes() const { return flushes_; }
  uint64_t bytes_written() const { return bytes_written_; }

 private:
  static constexpr uint64_t kCounterOffset = BytesIn(kTipPage) + 1024;

  void FlushOrPoison(const std::function<void()>& flush);
  uint64_t failure_counter() const { return PeekFixed(kCounterOffset); }

  const std::unique_ptr<File> file_;
  Mappings mappings_;
  const Page* first_mapping_;

  std::mutex range_flush_mutex_;
  uint64_t accepted_counter_ = 0;
  std::atomic<bool> poisoned_here_ = false;  // If the counter could not be written.
  std::atomic<uint64_t> first_touches_ = 0;
  std::atomic<uint64_t> flushes_ = 0;
  std::atomic<uint64_t> bytes_written_ = 0;
};

}  // namespace ortet::pager
