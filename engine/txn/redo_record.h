#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "engine/change/change.h"
#include "engine/txn/open_objects.h"

namespace ortet::internal {

// One transaction's changes, as the log will hold them. A transaction whose record is abandoned
// commits by checkpoint instead.
class RedoRecord {
 public:
  [[gnu::always_inline]] void Append(const OpenObject& object, const Change& change) {
    if (abandoned_) return;
    if (selected_ != &object && change.kind != Change::kCreate) Select(object);
    selected_ = &object;
    Append(change);
  }

  // A range erase or a drop has a short record, but takes long to replay. Returns `rows`.
  uint64_t NoteErased(uint64_t rows);
  void Abandon();

  size_t size() const { return size_; }
  void Truncate(size_t size) {
    size_ = size;
    selected_ = nullptr;
  }

  std::optional<std::string_view> bytes() const {
    return abandoned_ ? std::nullopt : std::optional(std::string_view(bytes_.get(), size_));
  }

 private:
  [[gnu::always_inline]] void Append(const Change& change) {
    const size_t most = size_ + change.max_encoded_size();
    if (most <= capacity_ || Grow(most)) size_ = change.Encode(bytes_.get() + size_) - bytes_.get();
  }
  void Select(const OpenObject& object);

  // Returns false, and abandons the record, if it would be too long.
  bool Grow(size_t size);

  bool abandoned_ = false;
  size_t size_ = 0;
  size_t capacity_ = 0;
  std::unique_ptr<char[]> bytes_;  // Not a string, which would clear what it is about to be given.
  const OpenObject* selected_ = nullptr;
  uint64_t rows_erased_ = 0;
};

}  // namespace ortet::internal
