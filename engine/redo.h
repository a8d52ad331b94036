// A redo record is the list of one transaction's changes. Each is a byte that names it, then its
// fields: numbers as varints, and bytes after their size. All but the first two apply to the object
// last selected or created.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "btree/bytes.h"
#include "pager/transaction.h"

namespace ortet::internal {

enum class Change : uint8_t {
  kSelect = 1,          // name
  kCreate = 2,          // name, catalog entry
  kDrop = 3,            //
  kRename = 4,          // name
  kSetSequence = 5,     // next
  kPut = 6,             // key, value
  kErase = 7,           // key
  kEraseBetween = 8,    // begin, end
  kEraseFrom = 9,       // begin
  kAddInteger = 10,     // key, id
  kRemoveInteger = 11,  // key, id
  kAddBytes = 12,       // key, id
  kRemoveBytes = 13,    // key, id
};

class RedoRecord {
 public:
  // False once the transaction is to commit by checkpoint instead.
  bool wanted() const { return wanted_; }
  void Abandon() {
    wanted_ = false;
    bytes_.reset();
  }

  template <typename... Fields>
  void Append(Change change, const Fields&... fields) {
    const size_t most = ((size_ + 1) + ... + MaxSize(fields));
    if (!wanted_ || (most > capacity_ && !Grow(most))) return;
    char* end = bytes_.get() + size_;
    *end++ = static_cast<char>(change);
    ((end = Put(end, fields)), ...);
    size_ = end - bytes_.get();
  }

  size_t size() const { return size_; }
  void Truncate(size_t size) { size_ = size; }

  std::optional<std::string_view> bytes() const {
    return wanted_ ? std::optional(std::string_view(bytes_.get(), size_)) : std::nullopt;
  }

 private:
  static size_t MaxSize(uint64_t) { return btree::kMaxVarintSize; }
  static size_t MaxSize(std::string_view bytes) { return btree::kMaxVarintSize + bytes.size(); }
  static char* Put(char* to, uint64_t number) { return btree::PutVarint(to, number); }
  static char* Put(char* to, std::string_view bytes) {
    to = Put(to, bytes.size());
    btree::Copy(to, bytes);
    return to + bytes.size();
  }

  // Abandons a record that would be too long, and returns whether it is still wanted.
  bool Grow(size_t size);

  bool wanted_ = true;
  size_t size_ = 0;
  size_t capacity_ = 0;
  std::unique_ptr<char[]> bytes_;  // Not a string, which would clear what it is about to be given.
};

// A pager::Replay.
pager::Root ReplayRecord(pager::Transaction& txn, const pager::Root& root, std::string_view record);

}  // namespace ortet::internal
