#include "engine/query/integer_stream.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/base/sort_numbers.h"
#include "engine/query/selection.h"

namespace ortet::query {
namespace {

using Batch = IntegerStream::Batch;

// Gallops, since the target is most often near the front.
Batch NotBelow(Batch ids, uint64_t target) {
  size_t step = 1;
  for (; step < ids.size() && ids[step - 1] < target; step *= 2) ids = ids.subspan(step);
  const Batch near = ids.first(std::min(step, ids.size()));
  return ids.subspan(std::ranges::lower_bound(near, target) - near.begin());
}

class KeyStream final : public IntegerStream {
 public:
  KeyStream(IdCursor cursor, bool backward, bool seeks)
      : cursor_(std::move(cursor)), backward_(backward), seeks_(seeks) {}

  size_t KeepMembers(std::span<uint64_t> ids) override {
    if (!seeks_) return IntegerStream::KeepMembers(ids);
    if (backward_) Complement(ids);
    const size_t kept = cursor_.KeepMembers(ids);
    CheckCursor(cursor_);
    if (backward_) Complement(ids.first(kept));
    return kept;
  }

 private:
  static constexpr int kReadsBeforeSeek = 4;

  Batch Fetch(uint64_t target) override {
    for (int reads = 0;; ++reads) {
      if (reads == (seeks_ ? 0 : kReadsBeforeSeek) && target != cursor_at_) {
        cursor_.Seek(backward_ ? ~target : target);
      }
      const Batch ids = Read();
      if (ids.empty() || ids.back() >= target) return NotBelow(ids, target);
    }
  }

  void MarkFrom(uint64_t target, uint64_t first, Window& bits) override {
    if (backward_) return IntegerStream::MarkFrom(target, first, bits);
    cursor_.MarkWindow(first, bits);
    CheckCursor(cursor_);
    cursor_at_ = first + kWindowIds;
  }

  Batch Read() {
    Batch ids = cursor_.NextBatch();
    if (ids.empty()) {
      CheckCursor(cursor_);
      return ids;
    }
    if (backward_) {
      complements_.assign(ids.begin(), ids.end());
      Complement(complements_);
      ids = complements_;
    }
    cursor_at_ = ids.back() + 1;
    return ids;
  }

  IdCursor cursor_;
  bool backward_;
  bool seeks_;
  uint64_t cursor_at_ = 0;
  std::vector<uint64_t> complements_;
};

// Dense ids sort in linear time, by way of a bitmap that is no larger than they are.
void SortDistinct(std::vector<uint64_t>& ids) {
  if (ids.empty()) return;
  const auto [least, greatest] = std::ranges::minmax(ids);
  if ((greatest - least) / 64 >= ids.size()) {
    internal::SortNumbers(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return;
  }
  std::vector<uint64_t> bits((greatest - least) / 64 + 1);
  for (const uint64_t id : ids) bits[(id - least) / 64] |= uint64_t{1} << ((id - least) % 64);
  ids.resize(WriteMarked(least, bits, ids.data()) - ids.data());
}

class ListStream final : public IntegerStream {
 public:
  explicit ListStream(std::vector<uint64_t> ids) : ids_(std::move(ids)) {
    SortDistinct(ids_);
    rest_ = ids_;
  }

 private:
  // Whoever merges with a batch walks all of it.
  static constexpr size_t kBatchSize = 128;

  Batch Fetch(uint64_t target) override {
    rest_ = NotBelow(rest_, target);
    return rest_.first(std::min(rest_.size(), kBatchSize));
  }

  std::vector<uint64_t> ids_;
  Batch rest_;
};

}  // namespace

IntegerStream::Pointer IntegerStream::OfKey(const internal::Object& index, std::string_view key,
                                            Direction direction, bool seeks) {
  return std::make_unique<KeyStream>(index.Ids(key, direction), direction == Direction::kBackward,
                                     seeks);
}

IntegerStream::Pointer IntegerStream::OfList(std::vector<uint64_t> ids, Direction direction) {
  if (direction == Direction::kBackward) Complement(ids);
  return std::make_unique<ListStream>(std::move(ids));
}

Batch IntegerStream::From(uint64_t target) {
  if (!batch_.empty() && batch_.back() >= target) return batch_ = NotBelow(batch_, target);
  batch_ = unread_ ? Fetch(std::max(target, *unread_)) : Batch();
  unread_ = batch_.empty() ? std::nullopt : Advanced(batch_.back(), 1);
  return batch_;
}

void IntegerStream::Mark(uint64_t first, Window& bits) {
  batch_ = NotBelow(batch_, first);
  MarkBatch(first, bits);
  const std::optional<uint64_t> end = Advanced(first, kWindowIds);
  if (!batch_.empty() || !unread_ || (end && *unread_ >= *end)) return;
  MarkFrom(std::max(first, *unread_), first, bits);
  if (batch_.empty() && unread_) unread_ = end;
}

void IntegerStream::MarkFrom(uint64_t target, uint64_t first, Window& bits) {
  while (batch_.empty() && !From(target).empty()) MarkBatch(first, bits);
}

void IntegerStream::MarkBatch(uint64_t first, Window& bits) {
  auto id = batch_.begin();
  for (; id != batch_.end() && *id - first < kWindowIds; ++id) {
    bits[(*id - first) / 64] |= uint64_t{1} << ((*id - first) % 64);
  }
  batch_ = {id, batch_.end()};
}

uint64_t IntegerStream::Count(uint64_t target, uint64_t enough) {
  uint64_t count = 0;
  while (count < enough && !From(target).empty()) count += std::exchange(batch_, {}).size();
  return count;
}

size_t IntegerStream::KeepMembers(std::span<uint64_t> ids) {
  auto kept = ids.begin();
  for (auto id = ids.begin(); id != ids.end();) {
    const Batch members = From(*id);
    if (members.empty()) break;
    // Which side is less cannot be predicted, so nothing here branches on it.
    for (auto member = members.begin(); id != ids.end() && member != members.end();) {
      const uint64_t candidate = *id, present = *member;
      *kept = candidate;
      kept += candidate == present;
      id += candidate <= present;
      member += present <= candidate;
    }
  }
  return kept - ids.begin();
}

uint64_t* WriteMarked(uint64_t first, std::span<const uint64_t> bits, uint64_t* out) {
  for (uint64_t word : bits) {
    for (; word != 0; word &= word - 1) *out++ = first + std::countr_zero(word);
    first += 64;
  }
  return out;
}

}  // namespace ortet::query
