#include "pager/storage/storage.h"

#include <algorithm>
#include <ranges>

#include "absl/cleanup/cleanup.h"
#include "absl/container/inlined_vector.h"
#include "pager/base/error.h"
#include "pager/os/file_lock.h"

namespace ortet::pager {

Storage::Storage(std::unique_ptr<File> file) : file_(std::move(file)), mappings_(*file_) {
  first_mapping_ = Map(std::max<uint64_t>(file_->Size() / kPageSize, 1)).pages;
}

void Storage::NoteFirstTouch(uint32_t page_count) {
  // A disk reads about this many pages in a row in the time of one wait.
  constexpr uint32_t kPagesPerWait = 32;
  constexpr uint32_t kFewestTouches = 16;
  constexpr uint32_t kSmallFilePages = (8 << 20) / kPageSize;
  if (page_count > kSmallFilePages) return;
  if (++first_touches_ == std::max(page_count / kPagesPerWait, kFewestTouches)) {
    file_->ReadAhead({0, BytesIn(page_count)});
  }
}

void Storage::Read(uint64_t offset, std::span<char> bytes) const {
  const size_t size = file_->Read(offset, bytes);
  if (size < bytes.size()) {
    ThrowDamage(static_cast<PageNumber>((offset + size) / kPageSize), "the file is truncated");
  }
}

void Storage::Write(uint64_t offset, std::span<const std::string_view> pieces) {
  file_->Write(offset, pieces);
  uint64_t size = 0;
  for (const std::string_view piece : pieces) size += piece.size();
  bytes_written_.fetch_add(size, std::memory_order_relaxed);
}

void Storage::WritePages(std::span<const Page* const> pages) {
  absl::InlinedVector<std::string_view, 16> pieces;
  const auto adjacent = [](const Page* a, const Page* b) {
    return Number(a->number) + 1 == Number(b->number);
  };
  for (const auto run : std::views::chunk_by(pages, adjacent)) {
    pieces.clear();
    for (const Page* page : run) pieces.push_back(BytesOf(*page));
    Write(BytesIn(Number(run.front()->number)), {pieces.data(), pieces.size()});
  }
}

void Storage::FlushOrPoison(const std::function<void()>& flush) {
  ++flushes_;
  absl::Cleanup poison = [this] { Poison(); };
  flush();
  std::move(poison).Cancel();
}

void Storage::Flush() {
  FlushOrPoison([&] { file_->Flush(); });
}

void Storage::FlushRange(ByteRange range) {
  Map((range.end() + kPageSize - 1) / kPageSize);
  const std::scoped_lock lock(range_flush_mutex_);
  FlushOrPoison([&] { file_->FlushRange(range); });
}

void Storage::Poison() noexcept {
  try {
    return Write(kCounterOffset, BytesOf((failure_counter() + 1) | 1));
  } catch (...) {
    poisoned_here_ = true;
  }
  try {
    file_->TryLock(locks::kFailedFlush, LockMode::kShared);
  } catch (...) {  // NOLINT(bugprone-empty-catch): there is no other way to tell.
  }
}

void Storage::CheckMayWrite() const {
  if (may_write()) return;
  throw Error(absl::StatusCode::kFailedPrecondition,
              "a flush has failed, so nothing more is written until the database is opened again");
}

void Storage::ClearPoison() { Write(kCounterOffset, BytesOf(++accepted_counter_)); }

}  // namespace ortet::pager
