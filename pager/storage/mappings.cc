#include "pager/storage/mappings.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>

#include "pager/base/error.h"
#include "pager/base/format.h"

namespace ortet::pager {
namespace {

constexpr uint64_t kMostPages = uint64_t{1} << 32;

std::optional<uint64_t> AddressLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

// Without a limit address space is cheap, while a new mapping has to fault its pages in afresh.
uint64_t GenerousCapacity(uint64_t pages) {
  constexpr uint64_t kFewestPages = (uint64_t{256} << 20) / kPageSize;
  return std::max(4 * std::bit_ceil(pages), kFewestPages);
}

// Under a limit, spare room takes at most a sixteenth of it.
uint64_t FrugalCapacity(uint64_t pages, bool growing, std::optional<uint64_t> limit) {
  constexpr uint64_t kFewestSparePages = (uint64_t{1} << 20) / kPageSize;
  const uint64_t affordable = limit.value_or(UINT64_MAX) / 16 / kPageSize;
  return pages + std::max(std::min(growing ? pages : pages / 16, affordable), kFewestSparePages);
}

}  // namespace

Mappings::Mappings(File& file) : file_(file), address_limit_(AddressLimit()) {}

Mapping Mappings::Covering(uint64_t page_count) {
  const std::scoped_lock lock(mutex_);
  if (mappings_.empty() || page_count > mappings_.back().mapping.capacity) Grow(page_count);
  pages_in_use_ = std::max(pages_in_use_, std::min(page_count, kMostPages));
  return mappings_.back().mapping;
}

void Mappings::Grow(uint64_t page_count) {
  const auto try_to_add = [&](uint64_t capacity) {
    try {
      Add(capacity);
      return true;
    } catch (const Error& error) {
      if (error.code() != absl::StatusCode::kResourceExhausted) throw;
      return false;
    }
  };
  const std::optional<uint64_t> limit = AddressLimit();
  if (!limit && try_to_add(GenerousCapacity(page_count))) return;
  if (try_to_add(FrugalCapacity(page_count, !mappings_.empty(), limit))) return;
  Add(FrugalCapacity(page_count, false, 0));
}

void Mappings::Add(uint64_t capacity) {
  capacity = std::min(capacity, kMostPages);
  mappings_.reserve(mappings_.size() + 1);
  // Unlike calloc, this costs neither time nor memory for the parts that are never used.
  const size_t size = capacity * Marks::kBytesPerPage;
  void* const zeros = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (zeros == MAP_FAILED) {
    throw Error(absl::StatusCode::kResourceExhausted, "out of address space for the database");
  }
  std::shared_ptr<void> owned(zeros, [size](void* memory) { munmap(memory, size); });
  auto* const first = static_cast<Mark*>(zeros);
  const Marks marks{first, first + capacity, first + 2 * capacity, first + 3 * capacity};
  const auto* const pages = reinterpret_cast<const Page*>(file_.Map(BytesIn(capacity)));
  for (uint64_t i = 0; i < pages_in_use_; ++i) {
    const Marks& old = mappings_.back().mapping.marks;
    SetMark(marks.seen[i], ReadMark(old.seen[i]));
    SetMark(marks.recent[i], ReadMark(old.recent[i]));
  }
  mappings_.push_back({{pages, marks, capacity}, std::move(owned)});
}

void Mappings::Distrust(PageNumber page) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [mapping, memory] : mappings_) {
    if (Number(page) >= mapping.capacity) continue;
    SetMark(mapping.marks.recent[Number(page)], 0);
    SetMark(mapping.marks.in_draft[Number(page)], 0);
  }
}

void Mappings::DistrustAll() {
  const std::scoped_lock lock(mutex_);
  Expire(0, pages_in_use_);
}

void Mappings::ExpireMarks() {
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds kShortestStep(0.05);
  constexpr Seconds kShortestRound(0.5);
  // Verifying so many from memory takes under a hundredth of a second.
  constexpr double kMostPagesPerSecond = 16384;

  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  const Seconds elapsed = now - expired_at_;
  if (elapsed < kShortestStep) return;
  expired_at_ = now;
  const auto pages = static_cast<double>(pages_in_use_);
  const Seconds round = std::max(kShortestRound, Seconds(pages / kMostPagesPerSecond));
  const uint64_t end =
      next_to_expire_ + static_cast<uint64_t>(std::min(elapsed / round * pages + 1, pages));
  Expire(next_to_expire_, std::min(end, pages_in_use_));
  next_to_expire_ = end % pages_in_use_;
  if (end > pages_in_use_) Expire(0, next_to_expire_);
}

void Mappings::Expire(uint64_t begin, uint64_t end) {
  for (const auto& [mapping, memory] : mappings_) {
    for (uint64_t i = begin; i < std::min(end, mapping.capacity); ++i) {
      SetMark(mapping.marks.recent[i], 0);
    }
  }
}

}  // namespace ortet::pager
