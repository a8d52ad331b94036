#include "ortet/transaction.h"

#include "engine/object/object.h"

namespace ortet {
namespace {

using internal::Change;
using internal::Editor;
using internal::Guard;
using internal::Object;
using internal::Shape;
using internal::TxnHandle;
using internal::TxnState;

template <typename Public>
absl::StatusOr<Public> Open(const ReadTxn& txn, std::string_view name, const Shape& shape) {
  return Guard([&] { return Object::Open(txn, name, shape).As<Public>(); });
}

template <typename Public>
absl::StatusOr<Public> OpenOrCreate(const WriteTxn& txn, std::string_view name,
                                    const Shape& shape) {
  return Guard([&] { return Object::OpenOrCreate(txn, name, shape).As<Public>(); });
}

size_t DepthOf(const TxnHandle& txn, const TxnHandle& owner, uint64_t serial) {
  if (owner.state != txn.state || owner.generation != txn.generation) {
    internal::Refuse("the savepoint belongs to another transaction");
  }
  return txn.state->write_state().savepoints.DepthOf(serial);
}

}  // namespace

ReadTxn& ReadTxn::operator=(ReadTxn&& other) noexcept {
  if (this != &other) TxnState::End(std::exchange(handle_, std::exchange(other.handle_, {})));
  return *this;
}

void ReadTxn::Abort() { TxnState::End(handle_); }

absl::StatusOr<ReadTable> ReadTxn::OpenTable(std::string_view name) const& {
  return Open<ReadTable>(*this, name, ObjectKind::kTable);
}
absl::StatusOr<ReadTable> ReadTxn::OpenTable(std::string_view name,
                                             const TableSchema& schema) const& {
  return Open<ReadTable>(*this, name, schema);
}
absl::StatusOr<ReadIndex> ReadTxn::OpenIndex(std::string_view name) const& {
  return Open<ReadIndex>(*this, name, ObjectKind::kIndex);
}
absl::StatusOr<ReadIndex> ReadTxn::OpenIndex(std::string_view name,
                                             const IndexSchema& schema) const& {
  return Open<ReadIndex>(*this, name, schema);
}

absl::StatusOr<ObjectInfo> ReadTxn::Describe(std::string_view name) const {
  return Guard([&] { return Object::Open(*this, name).Describe(); });
}

absl::StatusOr<std::vector<ObjectInfo>> ReadTxn::List() const {
  return Guard([&] { return TxnState::Of(handle_).DescribeAll(); });
}

absl::StatusOr<WriteTable> WriteTxn::OpenTable(std::string_view name) & {
  return OpenOrCreate<WriteTable>(*this, name, ObjectKind::kTable);
}
absl::StatusOr<WriteTable> WriteTxn::OpenTable(std::string_view name, const TableSchema& schema) & {
  return OpenOrCreate<WriteTable>(*this, name, schema);
}
absl::StatusOr<WriteIndex> WriteTxn::OpenIndex(std::string_view name) & {
  return OpenOrCreate<WriteIndex>(*this, name, ObjectKind::kIndex);
}
absl::StatusOr<WriteIndex> WriteTxn::OpenIndex(std::string_view name, const IndexSchema& schema) & {
  return OpenOrCreate<WriteIndex>(*this, name, schema);
}

absl::StatusOr<bool> WriteTxn::Drop(std::string_view name) {
  return Guard([&] {
    const std::optional<Object> object = Object::Find(*this, name);
    if (object) object->Apply({Change::kDrop});
    return object.has_value();
  });
}

absl::Status WriteTxn::Rename(std::string_view from, std::string_view to) {
  return Guard([&] { Object::Open(*this, from).Apply({Change::kRename, to}); });
}

absl::StatusOr<uint64_t> WriteTxn::NextInSequence(std::string_view name) {
  return Guard(
      [&] { return Object::OpenOrCreate(*this, name, ObjectKind::kSequence).TakeNumber(); });
}

absl::Status WriteTxn::SetSequence(std::string_view name, uint64_t next) {
  return Guard([&] {
    Object::OpenOrCreate(*this, name, ObjectKind::kSequence)
        .Apply({.kind = Change::kSetSequence, .number = next});
  });
}

absl::StatusOr<Savepoint> WriteTxn::SetSavepoint() {
  return Guard([&] {
    TxnState& state = TxnState::Of(handle_);
    const auto set = [&](Editor&) { return state.write_state().savepoints.Set(); };
    return Savepoint(handle_, state.Write(nullptr, set));
  });
}

absl::Status WriteTxn::RollBackTo(const Savepoint& savepoint) {
  return Guard([&] {
    TxnState& state = TxnState::ForRollback(handle_);
    state.RollBackTo(DepthOf(handle_, savepoint.txn_, savepoint.serial_));
  });
}

absl::Status WriteTxn::Release(const Savepoint& savepoint) {
  return Guard([&] {
    TxnState& state = TxnState::Of(handle_);
    const size_t depth = DepthOf(handle_, savepoint.txn_, savepoint.serial_);
    state.Write(nullptr, [&](Editor&) { state.write_state().savepoints.Release(depth); });
  });
}

absl::Status WriteTxn::Commit() {
  return Guard([&] { TxnState::Commit(*this); });
}

}  // namespace ortet
