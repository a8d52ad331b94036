#pragma once

#include <cstdint>
#include <utility>

#include "engine/catalog/catalog.h"
#include "engine/change/change.h"
#include "engine/txn/gathered_writes.h"
#include "engine/txn/index_watcher.h"
#include "engine/txn/open_objects.h"
#include "engine/txn/redo_record.h"
#include "engine/txn/tree_editor.h"
#include "pager/draft/transaction.h"

namespace ortet::internal {

// The one way in which a write transaction changes anything: each change is logged, and then
// gathered or passed to the trees or the catalog. Changes have been checked. After an exception,
// only RollBackTo makes the editor usable again.
class Editor {
 public:
  // All that a rollback needs to know, of every part.
  struct Savepoint {
    CatalogRoot catalog;
    size_t record_size;
    OpenObjects::Savepoint objects;
    pager::Transaction::Savepoint pages;
  };

  // Resets `objects` to the catalog under `root`.
  Editor(pager::Transaction& txn, const pager::Root& root, OpenObjects& objects);

  // Returns how many rows or pairs it erased. The object of a kCreate comes from OpenObjects::Add.
  // Inlined, so that a caller who knows the kind pays for no other.
  [[gnu::always_inline]] uint64_t Apply(OpenObject& object, const Change& change) {
    objects_.WillChange(object);
    watchers_.TellOf(object, change);
    record_.Append(object, change);
    if (change.kind != Change::kDrop && gathered_.TryGather(object, change)) return 0;
    switch (change.kind) {
      case Change::kCreate:
        Create(object, change);
        return 0;
      case Change::kDrop:
        return Drop(object);
      case Change::kRename:
        Rename(object, change.key);
        return 0;
      case Change::kSetSequence:
        object.entry.next = change.number;
        object.changed = true;
        return 0;
      case Change::kPut:
        trees_.Put(object, change.key, change.bytes);
        return 0;
      case Change::kErase:
        return trees_.Erase(object, change.key);
      case Change::kEraseBetween:
        return record_.NoteErased(trees_.EraseRange(object, change.key, change.bytes));
      case Change::kEraseFrom:
        return record_.NoteErased(trees_.EraseRange(object, change.key, std::nullopt));
      case Change::kAddInteger:
        trees_.Add(object, change.key, change.number);
        return 0;
      case Change::kRemoveInteger:
        return trees_.Remove(object, change.key, change.number);
      case Change::kAddBytes:
        trees_.Add(object, change.key, change.bytes);
        return 0;
      case Change::kRemoveBytes:
        return trees_.Remove(object, change.key, change.bytes);
      case Change::kSelect:
        break;
    }
    std::unreachable();
  }

  // Applies a put or an add if it is above all that the object holds, and returns whether it was.
  [[gnu::always_inline]] bool Append(OpenObject& object, const Change& change) {
    objects_.WillChange(object);
    watchers_.TellOf(object, change);
    gathered_.Apply(object);
    const size_t record_size = record_.size();
    record_.Append(object, change);
    const bool appended =
        change.kind == Change::kPut        ? trees_.AppendRow(object, change.key, change.bytes)
        : change.kind == Change::kAddBytes ? trees_.AppendPair(object, change.key, change.bytes)
                                           : trees_.AppendPair(object, change.key, change.number);
    if (!appended) record_.Truncate(record_size);
    return appended;
  }

  // Call after each change, once its bytes are no longer needed. Spills if over the budget.
  void EndOperation() {
    if (gathered_.over_budget()) [[unlikely]] {
      Spill();
    }
    txn_.EndOperation();
  }

  // Before a read, which must see the changes that are gathered.
  void ApplyGathered(OpenObject& object) { gathered_.Apply(object); }
  void ApplyAllGathered(GatheredWrites::Pages pages) { gathered_.ApplyAll(pages); }

  IndexWatchers& watchers() { return watchers_; }

  // Savepoints nest. RollBackTo keeps its savepoint and Release ends it; both end all later ones.
  Savepoint SetSavepoint();
  void RollBackTo(const Savepoint& savepoint);
  void Release(const Savepoint& savepoint);

  // Writes out every dirty page, and returns the root that reaches them.
  pager::Root Spill();

  void StopLogging() { record_.Abandon(); }
  void Commit(Durability durability);

 private:
  void Create(OpenObject& object, const Change& change);
  uint64_t Drop(OpenObject& object);
  void Rename(OpenObject& object, std::string_view name);

  pager::Transaction& txn_;
  OpenObjects& objects_;
  CatalogWriter catalog_;
  TreeEditor trees_{txn_};
  GatheredWrites gathered_{txn_, trees_};
  RedoRecord record_;
  IndexWatchers watchers_;
};

}  // namespace ortet::internal
