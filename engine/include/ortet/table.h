// A table maps each key to one value. Both are any bytes, and may be empty.
//
// A handle is a small value that may be copied. Once its transaction has ended, or its table is
// dropped, every call is FailedPrecondition.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "ortet/cursor.h"
#include "ortet/detail/handle.h"
#include "ortet/schema.h"

namespace ortet {

class ReadTable {
 public:
  // The value is not copied. In a read transaction it is valid until the transaction ends; in a
  // write transaction until the next write, to which it may be passed.
  absl::StatusOr<std::optional<std::string_view>> Get(std::string_view key) const;

  // Looks up several keys with their memory and disk reads overlapped. The spans are equally long.
  absl::Status GetMany(std::span<const std::string_view> keys,
                       std::span<std::optional<std::string_view>> values) const;

  RowCursor Scan(const KeyRange& range = {}, Direction direction = Direction::kForward) const;

  // Both take O(log n). A key's rank is the number of keys below it; to reach the key of a given
  // rank, Scan and Skip.
  absl::StatusOr<uint64_t> Count(const KeyRange& range = {}) const;
  absl::StatusOr<uint64_t> Rank(std::string_view key) const;

  absl::StatusOr<ObjectInfo> Describe() const;

 protected:
  friend class internal::Access;

  explicit ReadTable(const internal::ObjectHandle& handle) : handle_(handle) {}

  internal::ObjectHandle handle_;
};

// InvalidArgument, and a call on a dropped table, change nothing. After any other error the
// transaction cannot commit, unless it is rolled back to an earlier savepoint. A long run of puts
// is gathered and applied in key order, so damage or a full disk may instead fail a later call,
// even a read.
class WriteTable : public ReadTable {
 public:
  // Inserts or overwrites. In a table with declared columns, the bytes must fit them.
  absl::Status Put(std::string_view key, std::string_view value);

  // Returns whether the key was there.
  absl::StatusOr<bool> Erase(std::string_view key);

  // Bulk load: a Put whose key must be above every key in the table. Leaves pages full.
  absl::Status Append(std::string_view key, std::string_view value);

  // Checks all the rows, and then puts each. The last row for a key wins.
  absl::Status PutMany(std::span<const Row> rows);

  // Both return how many rows they erased. EraseRange releases whole subtrees.
  absl::StatusOr<uint64_t> EraseMany(std::span<const std::string_view> keys);
  absl::StatusOr<uint64_t> EraseRange(const KeyRange& range);

 private:
  friend class internal::Access;

  using ReadTable::ReadTable;
};

}  // namespace ortet
