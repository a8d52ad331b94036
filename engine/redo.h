// A redo record is the list of one transaction's changes. Each is a byte that names it, then its
// fields: numbers as varints, and bytes after their size. All but the first two apply to the object
// last selected or created.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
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
    bytes_ = std::string();
  }

  template <typename... Fields>
  void Append(Change change, const Fields&... fields) {
    if (!wanted_) return;
    if ((bytes_.size() + ... + MaxSize(fields)) >= pager::Transaction::max_record_size()) {
      return Abandon();
    }
    bytes_ += static_cast<char>(change);
    (AppendField(fields), ...);
  }

  size_t size() const { return bytes_.size(); }
  void Truncate(size_t size) {
    if (wanted_) bytes_.resize(size);
  }

  std::optional<std::string_view> bytes() const {
    return wanted_ ? std::optional<std::string_view>(bytes_) : std::nullopt;
  }

 private:
  static size_t MaxSize(uint64_t) { return btree::kMaxVarintSize; }
  static size_t MaxSize(std::string_view bytes) { return btree::kMaxVarintSize + bytes.size(); }
  void AppendField(uint64_t number) { btree::AppendVarint(bytes_, number); }
  void AppendField(std::string_view bytes) { btree::AppendSized(bytes_, bytes); }

  bool wanted_ = true;
  std::string bytes_;
};

// A pager::Replay.
pager::Root ReplayRecord(pager::Transaction& txn, const pager::Root& root, std::string_view record);

}  // namespace ortet::internal
