// An index maps each key to a sorted set of ids: 64-bit integers or, if its schema says so, byte
// strings. Passing the other kind is InvalidArgument. Adding or removing an id costs O(log n),
// however many ids its key has. A key with no ids is absent.
//
// Handles and errors behave as a table's do.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "ortet/cursor.h"
#include "ortet/detail/handle.h"
#include "ortet/schema.h"

namespace ortet {

class ReadIndex {
 public:
  absl::StatusOr<bool> Contains(std::string_view key, uint64_t id) const;
  absl::StatusOr<bool> Contains(std::string_view key, std::string_view id) const;

  // A key's integer ids; Seek starts them from a given id. For byte-string ids, use
  // Scan(KeyRange::Only(key)).
  IdCursor Ids(std::string_view key, Direction direction = Direction::kForward) const;

  KeyCursor Keys(const KeyRange& range = {}, Direction direction = Direction::kForward) const;
  PairCursor Scan(const KeyRange& range = {}, Direction direction = Direction::kForward) const;

  // Counts and ranks take O(log n). Count is the number of ids under one key.
  absl::StatusOr<uint64_t> Count(std::string_view key) const;
  absl::StatusOr<uint64_t> CountKeys(const KeyRange& range = {}) const;
  absl::StatusOr<uint64_t> CountPairs(const KeyRange& range = {}) const;

  // The number of distinct keys below this key, or of pairs below this pair.
  absl::StatusOr<uint64_t> Rank(std::string_view key) const;
  absl::StatusOr<uint64_t> Rank(std::string_view key, uint64_t id) const;
  absl::StatusOr<uint64_t> Rank(std::string_view key, std::string_view id) const;

  absl::StatusOr<ObjectInfo> Describe() const;

 protected:
  friend class internal::Access;

  explicit ReadIndex(const internal::ObjectHandle& handle) : handle_(handle) {}

  internal::ObjectHandle handle_;
};

// Errors are as for WriteTable, and a long run of adds is gathered as one of puts is.
class WriteIndex : public ReadIndex {
 public:
  // Adding a pair twice changes nothing.
  absl::Status Add(std::string_view key, uint64_t id);
  absl::Status Add(std::string_view key, std::string_view id);

  // Returns whether the pair was there.
  absl::StatusOr<bool> Remove(std::string_view key, uint64_t id);
  absl::StatusOr<bool> Remove(std::string_view key, std::string_view id);

  // Bulk load: an Add whose pair must be above every pair in the index. Leaves pages full.
  absl::Status Append(std::string_view key, uint64_t id);
  absl::Status Append(std::string_view key, std::string_view id);

  // These check all the pairs, and then add each.
  absl::Status AddMany(std::span<const Pair> pairs);
  absl::Status AddMany(std::span<const BytesPair> pairs);

  // These return how many pairs they removed. Erase and EraseRange release whole subtrees.
  absl::StatusOr<uint64_t> RemoveMany(std::span<const Pair> pairs);
  absl::StatusOr<uint64_t> RemoveMany(std::span<const BytesPair> pairs);
  absl::StatusOr<uint64_t> Erase(std::string_view key);
  absl::StatusOr<uint64_t> EraseRange(const KeyRange& range);

 private:
  friend class internal::Access;

  using ReadIndex::ReadIndex;
};

}  // namespace ortet
