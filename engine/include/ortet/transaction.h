// A transaction sees one snapshot of every table and index. It may move between threads, but only
// one thread at a time may use it, its handles or its cursors. It may outlive its Database. Once
// it has ended, every call is FailedPrecondition.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/detail/handle.h"
#include "ortet/index.h"
#include "ortet/schema.h"
#include "ortet/table.h"

namespace ortet {

class ReadTxn {
 public:
  ReadTxn(ReadTxn&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ReadTxn& operator=(ReadTxn&& other) noexcept;
  ~ReadTxn() { Abort(); }

  // NotFound if the name is absent; InvalidArgument if it is another kind of object, or if a
  // schema is given and differs from the catalog's.
  absl::StatusOr<ReadTable> OpenTable(std::string_view name) const&;
  absl::StatusOr<ReadTable> OpenTable(std::string_view name, const TableSchema& schema) const&;
  absl::StatusOr<ReadIndex> OpenIndex(std::string_view name) const&;
  absl::StatusOr<ReadIndex> OpenIndex(std::string_view name, const IndexSchema& schema) const&;

  // The handle would outlive a temporary transaction. Give the transaction a name.
  void OpenTable(std::string_view name, const TableSchema& schema = {}) const&& = delete;
  void OpenIndex(std::string_view name, const IndexSchema& schema = {}) const&& = delete;

  // NotFound if the name is absent.
  absl::StatusOr<ObjectInfo> Describe(std::string_view name) const;

  // Every table, index and sequence, in order of name.
  absl::StatusOr<std::vector<ObjectInfo>> List() const;

  // Ends the transaction and discards its writes, as destroying it does. Harmless if it has ended.
  void Abort();

 protected:
  friend class internal::Access;

  explicit ReadTxn(const internal::TxnHandle& handle) : handle_(handle) {}

  internal::TxnHandle handle_;
};

// A point in a write transaction to which it can roll back.
class Savepoint {
 private:
  friend class WriteTxn;

  Savepoint(const internal::TxnHandle& txn, uint64_t serial) : txn_(txn), serial_(serial) {}

  internal::TxnHandle txn_;
  uint64_t serial_;
};

// Has every read operation, and sees its own writes.
class WriteTxn : public ReadTxn {
 public:
  // As ReadTxn's, but these create what is absent: with the schema given, or else for raw bytes
  // and integer ids.
  absl::StatusOr<WriteTable> OpenTable(std::string_view name) &;
  absl::StatusOr<WriteTable> OpenTable(std::string_view name, const TableSchema& schema) &;
  absl::StatusOr<WriteIndex> OpenIndex(std::string_view name) &;
  absl::StatusOr<WriteIndex> OpenIndex(std::string_view name, const IndexSchema& schema) &;
  void OpenTable(std::string_view name, const TableSchema& schema = {}) && = delete;
  void OpenIndex(std::string_view name, const IndexSchema& schema = {}) && = delete;

  // Removes a table, index or sequence. Returns whether it was there.
  absl::StatusOr<bool> Drop(std::string_view name);

  // Open handles follow the object. NotFound if `from` is absent and AlreadyExists if `to` is
  // taken; neither changes anything.
  absl::Status Rename(std::string_view from, std::string_view to);

  // A sequence counts up from 1, and commits and rolls back with the transaction. Both calls
  // create it if it is absent.
  absl::StatusOr<uint64_t> NextInSequence(std::string_view name);
  absl::Status SetSequence(std::string_view name, uint64_t next);

  // Savepoints nest. RollBackTo undoes every write since the savepoint, a failed one too, and
  // keeps the savepoint; Release keeps the writes and forgets it. Both end all later savepoints.
  // All three count as writes, after which earlier views are invalid.
  absl::StatusOr<Savepoint> SetSavepoint();
  absl::Status RollBackTo(const Savepoint& savepoint);
  absl::Status Release(const Savepoint& savepoint);

  // Makes all the writes visible at once, and ends the transaction whatever the result.
  absl::Status Commit();

 private:
  friend class internal::Access;

  using ReadTxn::ReadTxn;
};

}  // namespace ortet
