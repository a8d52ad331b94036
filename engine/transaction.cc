#include "ortet/transaction.h"

#include <algorithm>

#include "engine/access.h"
#include "engine/checks.h"

namespace ortet {
namespace {

using internal::Access;
using internal::CatalogEntry;
using internal::Editor;
using internal::Guard;
using internal::GuardIn;
using internal::Object;
using internal::ObjectHandle;
using internal::Quote;
using internal::Refuse;
using internal::TxnHandle;
using internal::TxnState;
using internal::Writing;

CatalogEntry NewEntry(ObjectKind kind) {
  CatalogEntry entry;
  entry.kind = kind;
  entry.next = kind == ObjectKind::kSequence ? 1 : 0;
  return entry;
}

CatalogEntry NewEntry(const TableSchema& schema) {
  CatalogEntry entry = NewEntry(ObjectKind::kTable);
  entry.key = schema.key;
  entry.value = schema.value;
  return entry;
}

CatalogEntry NewEntry(const IndexSchema& schema) {
  CatalogEntry entry = NewEntry(ObjectKind::kIndex);
  entry.key = schema.key;
  entry.id = schema.id;
  return entry;
}

// What is wanted of an object is either a kind or a whole schema.
void CheckWanted(const Object& object, ObjectKind kind) {
  if (object.entry.kind != kind) RefuseKind(object, kind);
}

void CheckWanted(const Object& object, const TableSchema& schema) {
  CheckWanted(object, ObjectKind::kTable);
  if (object.entry.key != schema.key || object.entry.value != schema.value) {
    RefuseSchema(object, NewEntry(schema));
  }
}

void CheckWanted(const Object& object, const IndexSchema& schema) {
  CheckWanted(object, ObjectKind::kIndex);
  if (object.entry.key != schema.key || object.entry.id != schema.id) {
    RefuseSchema(object, NewEntry(schema));
  }
}

Object& Existing(const TxnHandle& txn, std::string_view name) {
  Object* const object = TxnState::Of(txn).objects().Find(name);
  if (object == nullptr) internal::RefuseAbsent(name);
  return *object;
}

template <typename Wanted>
Object& ExistingOrNew(const TxnHandle& txn, std::string_view name, const Wanted& wanted) {
  TxnState& state = TxnState::Of(txn);
  if (Object* const object = state.objects().Find(name)) {
    CheckWanted(*object, wanted);
    return *object;
  }
  CatalogEntry entry = NewEntry(wanted);
  internal::CheckName(name);
  internal::CheckColumns(entry.key);
  internal::CheckColumns(entry.value);
  // Opening is not a write to the caller, whose views therefore stay valid: no spill follows.
  return *state.FailOnError([&](Editor& editor) { return &editor.Create(name, std::move(entry)); });
}

template <typename Public, typename Wanted>
absl::StatusOr<Public> Open(const TxnHandle& txn, std::string_view name, const Wanted& wanted) {
  return GuardIn(txn, [&] {
    Object& object = Existing(txn, name);
    CheckWanted(object, wanted);
    return Access::Make<Public>(ObjectHandle{txn, &object});
  });
}

template <typename Public, typename Wanted>
absl::StatusOr<Public> OpenOrCreate(const TxnHandle& txn, std::string_view name,
                                    const Wanted& wanted) {
  return GuardIn(txn, [&] {
    return Access::Make<Public>(ObjectHandle{txn, &ExistingOrNew(txn, name, wanted)});
  });
}

size_t DepthOf(const TxnHandle& txn, const TxnHandle& owner, uint64_t serial) {
  const std::vector<uint64_t>& live = txn.state->write_state().savepoints;
  const auto found = std::ranges::lower_bound(live, serial);
  if (owner.state != txn.state || owner.generation != txn.generation) {
    Refuse("the savepoint belongs to another transaction");
  }
  if (found == live.end() || *found != serial) Refuse("the savepoint has ended");
  return found - live.begin();
}

}  // namespace

ReadTxn& ReadTxn::operator=(ReadTxn&& other) noexcept {
  if (this != &other) TxnState::End(std::exchange(handle_, std::exchange(other.handle_, {})));
  return *this;
}

void ReadTxn::Abort() { TxnState::End(handle_); }

absl::StatusOr<ReadTable> ReadTxn::OpenTable(std::string_view name) const& {
  return Open<ReadTable>(handle_, name, ObjectKind::kTable);
}
absl::StatusOr<ReadTable> ReadTxn::OpenTable(std::string_view name,
                                             const TableSchema& schema) const& {
  return Open<ReadTable>(handle_, name, schema);
}
absl::StatusOr<ReadIndex> ReadTxn::OpenIndex(std::string_view name) const& {
  return Open<ReadIndex>(handle_, name, ObjectKind::kIndex);
}
absl::StatusOr<ReadIndex> ReadTxn::OpenIndex(std::string_view name,
                                             const IndexSchema& schema) const& {
  return Open<ReadIndex>(handle_, name, schema);
}

absl::StatusOr<ObjectInfo> ReadTxn::Describe(std::string_view name) const {
  return GuardIn(handle_, [&] { return TxnState::Of(handle_).Describe(Existing(handle_, name)); });
}

absl::StatusOr<std::vector<ObjectInfo>> ReadTxn::List() const {
  return GuardIn(handle_, [&] { return TxnState::Of(handle_).DescribeAll(); });
}

absl::StatusOr<WriteTable> WriteTxn::OpenTable(std::string_view name) & {
  return OpenOrCreate<WriteTable>(handle_, name, ObjectKind::kTable);
}
absl::StatusOr<WriteTable> WriteTxn::OpenTable(std::string_view name, const TableSchema& schema) & {
  return OpenOrCreate<WriteTable>(handle_, name, schema);
}
absl::StatusOr<WriteIndex> WriteTxn::OpenIndex(std::string_view name) & {
  return OpenOrCreate<WriteIndex>(handle_, name, ObjectKind::kIndex);
}
absl::StatusOr<WriteIndex> WriteTxn::OpenIndex(std::string_view name, const IndexSchema& schema) & {
  return OpenOrCreate<WriteIndex>(handle_, name, schema);
}

absl::StatusOr<bool> WriteTxn::Drop(std::string_view name) {
  return Writing(handle_, [&](Editor& editor) {
    Object* const object = handle_.state->objects().Find(name);
    if (object != nullptr) editor.Drop(*object);
    return object != nullptr;
  });
}

absl::Status WriteTxn::Rename(std::string_view from, std::string_view to) {
  return Writing(handle_, [&](Editor& editor) {
    internal::CheckName(to);
    Object& object = Existing(handle_, from);
    if (handle_.state->objects().Find(to) != nullptr) {
      Refuse("the name " + Quote(to) + " is taken", absl::StatusCode::kAlreadyExists);
    }
    editor.Rename(object, to);
  });
}

absl::StatusOr<uint64_t> WriteTxn::NextInSequence(std::string_view name) {
  return Writing(handle_, [&](Editor& editor) {
    Object& sequence = ExistingOrNew(handle_, name, ObjectKind::kSequence);
    const uint64_t next = sequence.entry.next;
    if (next == UINT64_MAX) Refuse("the sequence " + Quote(name) + " has no numbers left");
    editor.SetSequence(sequence, next + 1);
    return next;
  });
}

absl::Status WriteTxn::SetSequence(std::string_view name, uint64_t next) {
  return Writing(handle_, [&](Editor& editor) {
    editor.SetSequence(ExistingOrNew(handle_, name, ObjectKind::kSequence), next);
  });
}

absl::StatusOr<Savepoint> WriteTxn::SetSavepoint() {
  return Writing(handle_, [&](Editor& editor) {
    internal::WriteState& state = handle_.state->write_state();
    editor.SetSavepoint();
    return Savepoint(handle_, state.savepoints.emplace_back(++state.last_savepoint));
  });
}

absl::Status WriteTxn::RollBackTo(const Savepoint& savepoint) {
  return Guard([&] {
    TxnState& state = TxnState::ForRollback(handle_);
    const size_t depth = DepthOf(handle_, savepoint.txn_, savepoint.serial_);
    state.ClearFailure();
    state.write_state().savepoints.resize(depth + 1);
    state.Write([&](Editor& editor) { editor.RollBackTo(depth); });
  });
}

absl::Status WriteTxn::Release(const Savepoint& savepoint) {
  return Writing(handle_, [&](Editor& editor) {
    const size_t depth = DepthOf(handle_, savepoint.txn_, savepoint.serial_);
    handle_.state->write_state().savepoints.resize(depth);
    editor.Release(depth);
  });
}

absl::Status WriteTxn::Commit() {
  absl::Status status = Guard([&] {
    internal::WriteState& state = TxnState::Of(handle_).write_state();
    if (state.lent)
      Refuse("a Write callback commits by returning OK", absl::StatusCode::kFailedPrecondition);
    if (!state.savepoints.empty()) state.editor.Release(0);
    state.editor.Commit(state.durability);
  });
  Abort();
  return status;
}

}  // namespace ortet
