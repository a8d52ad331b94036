#include "engine/txn/redo_record.h"

#include <algorithm>

#include "pager/draft/transaction.h"

namespace ortet::internal {

uint64_t RedoRecord::NoteErased(uint64_t rows) {
  constexpr uint64_t kMostReplayed = 10'000;
  rows_erased_ += rows;
  if (rows_erased_ > kMostReplayed) Abandon();
  return rows;
}

void RedoRecord::Abandon() {
  abandoned_ = true;
  capacity_ = 0;
  bytes_.reset();
}

void RedoRecord::Select(const OpenObject& object) { Append({Change::kSelect, object.name}); }

bool RedoRecord::Grow(size_t size) {
  constexpr size_t kMax = pager::Transaction::max_record_size();
  if (size > kMax) Abandon();
  if (abandoned_) return false;
  const size_t capacity = std::min(16 * size, kMax);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
  capacity_ = capacity;
  return true;
}

}  // namespace ortet::internal
