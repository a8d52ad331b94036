#include "pager/draft/run_buffer.h"

#include <algorithm>
#include <array>
#include <cassert>

namespace ortet::pager {
namespace {

constexpr size_t kLongestBuffered = 64 << 10;
constexpr size_t kFirstCapacity = 32 << 10;
constexpr size_t kCapacity = 1 << 20;

}  // namespace

void RunBuffer::Add(PageRun run, std::string_view bytes) {
  assert(bytes.size() <= BytesIn(run.count) && BytesIn(run.count) - bytes.size() < kPageSize);
  // A whole last page spares the kernel from reading the old one.
  static constexpr std::array<char, kPageSize> kZeros{};
  const std::string_view padding(kZeros.data(), BytesIn(run.count) - bytes.size());
  const bool is_long = bytes.size() > kLongestBuffered;
  if (is_long || bytes_.size() >= kCapacity ||
      BytesIn(run.first) != BytesIn(first_) + bytes_.size()) {
    Write();
    first_ = run.first;
  }
  if (is_long) return storage_.Write(BytesIn(run.first), std::array{bytes, padding});
  bytes_.reserve(std::max(kFirstCapacity, bytes_.size() + BytesIn(run.count)));
  bytes_.append(bytes).append(padding);
}

void RunBuffer::Write() {
  if (!bytes_.empty()) storage_.Write(BytesIn(first_), bytes_);
  bytes_.clear();
}

}  // namespace ortet::pager
