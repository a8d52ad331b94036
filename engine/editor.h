#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "btree/byte_set.h"
#include "btree/integer_set.h"
#include "btree/writer.h"
#include "engine/objects.h"
#include "engine/redo.h"
#include "ortet/key_range.h"
#include "pager/transaction.h"

namespace ortet::internal {

template <typename Id>
using SetOf = std::conditional_t<std::is_same_v<Id, uint64_t>, btree::IntegerSet, btree::ByteSet>;

// Applies one transaction's changes to the trees and the catalog, and records them for the log.
// Arguments have been checked. After an exception, only RollBackTo makes it usable again.
class Editor {
 public:
  // Resets `objects` to the catalog under `root`.
  Editor(pager::Transaction& txn, const pager::Root& root, Objects& objects);

  // `name` is free.
  Object& Create(std::string_view name, CatalogEntry entry);
  void Rename(Object& object, std::string_view name);
  void Drop(Object& object);
  void SetSequence(Object& sequence, uint64_t next);

  void Put(Object& table, std::string_view key, std::string_view value) {
    Log(table, Change::kPut, key, value);
    Edit(table, [&](btree::Writer& writer) { return writer.Put(key, value), true; });
  }

  // False, with nothing changed, unless the key is above all others.
  bool Append(Object& table, std::string_view key, std::string_view value) {
    return Edit(table, [&](btree::Writer& writer) {
      if (writer.Seek(key) || !writer.AtEnd()) return false;
      Log(table, Change::kPut, key, value);
      writer.Insert(key, value);
      return true;
    });
  }

  // These return whether anything changed.
  bool Erase(Object& table, std::string_view key) {
    Log(table, Change::kErase, key);
    return Edit(table, [&](btree::Writer& writer) { return writer.Erase(key); });
  }
  template <typename Id>
  bool Add(Object& index, std::string_view key, Id id) {
    Log(index, std::is_same_v<Id, uint64_t> ? Change::kAddInteger : Change::kAddBytes, key, id);
    return Edit(index, [&](btree::Writer& writer) { return SetOf<Id>::Add(writer, key, id); });
  }
  template <typename Id>
  bool Remove(Object& index, std::string_view key, Id id) {
    Log(index, std::is_same_v<Id, uint64_t> ? Change::kRemoveInteger : Change::kRemoveBytes, key,
        id);
    return Edit(index, [&](btree::Writer& writer) { return SetOf<Id>::Remove(writer, key, id); });
  }

  // Returns the number of rows or pairs erased.
  uint64_t EraseRange(Object& object, const KeyRange& range);

  // Calls `edit` with the object's writer; it returns whether it changed the tree. Nothing is
  // logged, so a caller that changes the content must log it or commit by checkpoint.
  template <typename Action>
  bool Edit(Object& object, Action edit) {
    btree::Writer& writer = object.writer_epoch == epoch_ ? *object.writer : RenewWriter(object);
    if (!edit(writer)) return false;
    object.entry.tree = writer.root();
    object.changed = true;
    return true;
  }

  // Calls `edit` with the catalog's writer. It may move entries, but not change them.
  template <typename Action>
  void RearrangeCatalog(Action edit) {
    edit(catalog_);
    objects_.set_catalog(catalog_.root());
  }

  // Call after each change, once its arguments are no longer needed. Spills if over the budget.
  void EndOperation() {
    if (txn_.over_budget()) [[unlikely]] {
      Seal();
    }
    txn_.EndOperation();
  }

  // Savepoints are named by their depth, as the pager's are.
  size_t SetSavepoint();
  void RollBackTo(size_t savepoint);
  void Release(size_t savepoint);

  // Writes out every dirty page, and returns the root that reaches them.
  pager::Root Seal();

  void CommitByCheckpoint() { record_.Abandon(); }
  void Commit(pager::Durability durability);

 private:
  struct SavedObject {
    Object* object;
    ObjectState state;
  };
  struct SavedState {
    CatalogRoot catalog;
    size_t record_size;
    size_t saved_objects;
  };

  template <typename... Fields>
  void Log(const Object& object, Change change, const Fields&... fields) {
    if (!record_.wanted()) return;
    if (selected_ != &object) record_.Append(Change::kSelect, object.name);
    selected_ = &object;
    record_.Append(change, fields...);
  }

  btree::Writer& RenewWriter(Object& object);
  void SaveForRollback(Object& object);
  void PutInCatalog(const Object& object, std::string_view entry);
  void EraseFromCatalog(const Object& object);
  void ForgetPositions(const btree::Subtree& catalog);
  void NoteErased(uint64_t rows);

  pager::Transaction& txn_;
  Objects& objects_;
  btree::Writer catalog_;
  uint32_t last_tree_id_;
  RedoRecord record_;
  const Object* selected_ = nullptr;  // In the record.
  uint64_t rows_erased_in_ranges_ = 0;

  // Advances whenever pages stop being writable, which ends what writers know of their position.
  uint64_t epoch_ = 0;
  std::vector<SavedState> savepoints_;
  std::vector<SavedObject> saved_objects_;
};

}  // namespace ortet::internal
