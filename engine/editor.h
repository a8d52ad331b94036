#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "btree/subtree.h"
#include "btree/writer.h"
#include "engine/backlog.h"
#include "engine/id_sets.h"
#include "engine/index_watcher.h"
#include "engine/objects.h"
#include "engine/redo.h"
#include "ortet/key_range.h"
#include "pager/transaction.h"

namespace ortet::internal {

// Applies one transaction's changes to the trees and the catalog, and records them for the log.
// Arguments have been checked. After an exception, only RollBackTo makes it usable again.
//
// A long run of adds, or of puts that jump about in a tree, with no read of it between them, goes
// to the backlog. editor_backlog.cc applies that.
class Editor {
 public:
  // Resets `objects` to the catalog under `root`.
  Editor(pager::Transaction& txn, const pager::Root& root, Objects& objects);
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor() { DropBacklogs(); }

  // `name` is free.
  Object& Create(std::string_view name, CatalogEntry entry);
  void Rename(Object& object, std::string_view name);
  void Drop(Object& object);
  void SetSequence(Object& sequence, uint64_t next);

  void Put(Object& table, std::string_view key, std::string_view value) {
    Log(table, Change::kPut, key, value);
    if (Defer(table, key, value)) return;
    WriterOf(table).TryAppend(key, value) ? NoteAppended(table, key, value)
                                          : PutAnywhere(table, key, value);
  }

  // False, with nothing changed, unless the key is above all others.
  bool Append(Object& table, std::string_view key, std::string_view value) {
    CatchUp(table);
    btree::Writer& writer = WriterOf(table);
    const bool added = writer.TryAppend(key, value);
    if (!added && (writer.Seek(key) || !writer.AtEnd())) return false;
    Log(table, Change::kPut, key, value);
    added ? NoteAppended(table, key, value) : InsertLast(table, key, value);
    return true;
  }

  template <typename Id>
  void Add(Object& index, std::string_view key, Id id) {
    constexpr bool kInteger = std::is_same_v<Id, uint64_t>;
    if (!watches_.empty()) [[unlikely]] {
      TellOfAdd(index, key, id);
    }
    Log(index, kInteger ? Change::kAddInteger : Change::kAddBytes, key, id);
    if (Defer(index, key, IdBytes(id))) return;
    ++index.scattered_writes;
    if (SetOf<Id>::Add(WriterOf(index), key, id)) NoteChanged(index);
  }

  // These return whether anything changed.
  bool Erase(Object& table, std::string_view key) {
    Log(table, Change::kErase, key);
    return Edit(table, [&](btree::Writer& writer) { return writer.Erase(key); });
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
    CatchUp(object);
    if (!edit(WriterOf(object))) return false;
    NoteChanged(object);
    return true;
  }

  // Brings the object's tree up to date. Views into other objects stay valid.
  void CatchUp(Object& object) {
    if (object.scattered_writes != 0) [[unlikely]] {
      ApplyBacklog(object, Pages::kKept);
    }
  }

  // The same for all objects. Pages that no later write is expected to change are better written
  // as they are finished: they are still in the CPU's cache, and the disk works meanwhile.
  enum class Pages : bool { kKept, kWritten };
  void CatchUpAll(Pages pages);

  // Calls `edit` with the catalog's writer. It may move entries, but not change them.
  template <typename Action>
  void RearrangeCatalog(Action edit) {
    edit(catalog_);
    objects_.set_catalog(catalog_.root());
  }

  // Call after each change, once its arguments are no longer needed. Spills if over the budget.
  void EndOperation() {
    if (over_budget()) [[unlikely]] {
      Seal();
    }
    txn_.EndOperation();
  }

  // For as long as the watcher lives.
  void Watch(const Object& index, std::weak_ptr<IndexWatcher> watcher);

  // Savepoints are named by their depth, as the pager's are.
  void SetSavepoint();
  void RollBackTo(size_t savepoint);
  void Release(size_t savepoint);

  // Writes out every dirty page, and returns the root that reaches them.
  pager::Root Seal();

  void CommitByCheckpoint() { record_.Abandon(); }
  void Commit(pager::Durability durability);

 private:
  // Fewer writes than this gain nothing from sorting, and a read is likely to follow them.
  static constexpr size_t kDeferAfter = 128;

  struct OpenedEarlier {
    bool operator()(const Object* a, const Object* b) const { return a->position < b->position; }
  };
  struct SavedObject {
    Object* object;
    ObjectState state;
  };
  struct IndexWatch {
    const Object* index;
    std::weak_ptr<IndexWatcher> watcher;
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

  static std::string_view IdBytes(const uint64_t& id) { return btree::BytesOf(id); }
  static std::string_view IdBytes(std::string_view id) { return id; }

  bool over_budget() const {
    return txn_.dirty_bytes() + backlog_.bytes() > txn_.budget_bytes() || backlog_.full();
  }

  // False if the write is to be made now. None is then left waiting that it should follow.
  bool Defer(Object& object, std::string_view key, std::string_view value) {
    if (object.scattered_writes < kDeferAfter) return false;
    if (!Backlog::Takes(key, value)) return CatchUp(object), false;
    if (object.deferred.empty()) [[unlikely]] {
      deferring_.insert(&object);
    }
    backlog_.Add(object.deferred, key, value);
    return true;
  }

  void PutAnywhere(Object& table, std::string_view key, std::string_view value);
  void InsertLast(Object& table, std::string_view key, std::string_view value);
  void NoteAppended(Object& table, std::string_view key, std::string_view value) {
    table.entry.tree.weight = ++table.entry.tree.count;
    table.appended_bytes += key.size() + std::min(value.size(), btree::kMaxInlineValue);
    if (table.appended_bytes > btree::kStreamedBytes) [[unlikely]] {
      WritePages(table);
    }
  }

  btree::Writer& WriterOf(Object& object) {
    return object.writer_epoch == epoch_ ? *object.writer : RenewWriter(object);
  }
  static void NoteChanged(Object& object) {
    object.entry.tree = object.writer->root();
    object.changed = true;
  }

  class Pass;
  void ApplyBacklog(Object& object, Pages pages);
  void DropBacklog(Object& object);
  void DropBacklogs();
  void WritePages(Object& object);

  btree::Writer& RenewWriter(Object& object);
  void SaveForRollback(Object& object);
  void PutInCatalog(const Object& object, std::string_view entry);
  void EraseFromCatalog(const Object& object);
  void ForgetPositions(const btree::Subtree& catalog);
  void NoteErased(uint64_t rows);

  void ForgetDeadWatchers();
  void TellOfAdd(const Object& index, std::string_view key, IndexWatcher::AnyId id);
  void TellAll(void (IndexWatcher::*event)(size_t), size_t savepoint);

  pager::Transaction& txn_;
  Objects& objects_;
  btree::Writer catalog_;
  uint32_t last_tree_id_;
  Backlog backlog_;
  std::set<Object*, OpenedEarlier> deferring_;  // Those with rows in the backlog.
  RedoRecord record_;
  const Object* selected_ = nullptr;  // In the record.
  uint64_t rows_erased_in_ranges_ = 0;

  // Advances whenever pages stop being writable, which ends what writers know of their position.
  uint64_t epoch_ = 0;
  std::vector<SavedState> savepoints_;
  std::vector<SavedObject> saved_objects_;
  std::vector<IndexWatch> watches_;
};

}  // namespace ortet::internal
