#include "engine/editor.h"

#include <ranges>
#include <utility>

namespace ortet::internal {
namespace {

// Replaying more than this would make recovery slow, though the record is short.
constexpr uint64_t kMaxLoggedRangeErase = 10'000;

}  // namespace

Editor::Editor(pager::Transaction& txn, const pager::Root& root, Objects& objects)
    : txn_(txn), objects_(objects) {
  const CatalogRoot catalog = CatalogRoot::From(root);
  last_tree_id_ = catalog.last_tree_id;
  objects_.Reset(txn, catalog.tree);
  ForgetPositions(catalog.tree);
}

void Editor::ForgetPositions(const btree::Subtree& catalog) {
  ++epoch_;
  objects_.set_catalog(catalog);
  catalog_.Reset(txn_, pager::PageKind::kRows, objects_.catalog().root, kCatalogTreeId);
}

btree::Writer& Editor::RenewWriter(Object& object) {
  SaveForRollback(object);
  if (!object.writer) object.writer = std::make_unique<btree::Writer>();
  object.writer->Reset(txn_, object.entry.page_kind(), object.entry.tree, object.entry.tree_id);
  object.writer_epoch = epoch_;
  return *object.writer;
}

void Editor::SaveForRollback(Object& object) {
  if (savepoints_.empty() || object.saved_at == epoch_) return;
  saved_objects_.push_back({&object, static_cast<const ObjectState&>(object)});
  object.saved_at = epoch_;
}

void Editor::PutInCatalog(const Object& object, std::string_view entry) {
  catalog_.Put(object.name, entry);
  objects_.set_catalog(catalog_.root());
}

void Editor::EraseFromCatalog(const Object& object) {
  objects_.Unlist(object);
  catalog_.Erase(object.name);
  objects_.set_catalog(catalog_.root());
}

Object& Editor::Create(std::string_view name, CatalogEntry entry) {
  Object& object = objects_.Add();
  SaveForRollback(object);
  entry.tree_id = ++last_tree_id_;
  static_cast<ObjectState&>(object) = {std::string(name), std::move(entry), true, false};
  objects_.List(object);
  const std::string encoded = object.entry.Encode();
  record_.Append(Change::kCreate, object.name, encoded);
  selected_ = &object;
  PutInCatalog(object, encoded);
  return object;
}

void Editor::Rename(Object& object, std::string_view name) {
  SaveForRollback(object);
  Log(object, Change::kRename, name);
  std::string new_name(name);
  EraseFromCatalog(object);
  object.name = std::move(new_name);
  object.changed = true;
  objects_.List(object);
  PutInCatalog(object, {});  // Holds the name until Seal.
}

void Editor::Drop(Object& object) {
  SaveForRollback(object);
  Log(object, Change::kDrop);
  DropBacklog(object);
  NoteErased(object.entry.tree.weight);
  btree::ReleaseTree(txn_, object.entry.page_kind(), object.entry.tree);
  EraseFromCatalog(object);
  object.exists = object.changed = false;
}

void Editor::SetSequence(Object& sequence, uint64_t next) {
  SaveForRollback(sequence);
  Log(sequence, Change::kSetSequence, next);
  sequence.entry.next = next;
  sequence.changed = true;
}

void Editor::PutAnywhere(Object& table, std::string_view key, std::string_view value) {
  btree::Writer& writer = *table.writer;
  const bool found = writer.Seek(key);
  if (!found && writer.AtEnd()) return InsertLast(table, key, value);
  // Sorted, each long key would be compared with the one just written, and have to wait for it.
  if (!writer.clustered() && key.size() <= btree::kMaxShortKey) {
    ++table.scattered_writes;
  } else if (table.scattered_writes != 0) {
    --table.scattered_writes;
  }
  found ? writer.Replace(value) : writer.Insert(key, value);
  NoteChanged(table);
}

void Editor::InsertLast(Object& table, std::string_view key, std::string_view value) {
  btree::Writer& writer = *table.writer;
  writer.Insert(key, value);
  writer.ExpectAppends();
  table.entry.tree.ref = writer.root().ref;
  table.changed = true;
  NoteAppended(table, key, value);
}

uint64_t Editor::EraseRange(Object& object, const KeyRange& range) {
  uint64_t erased = 0;
  const bool changed = Edit(object, [&](btree::Writer& writer) {
    const btree::Subtree total = writer.EraseRange(range.begin, range.end);
    erased = total.weight;
    return total.count != 0;
  });
  if (!changed) return 0;
  range.end ? Log(object, Change::kEraseBetween, range.begin, *range.end)
            : Log(object, Change::kEraseFrom, range.begin);
  NoteErased(erased);
  return erased;
}

void Editor::NoteErased(uint64_t rows) {
  rows_erased_in_ranges_ += rows;
  if (rows_erased_in_ranges_ > kMaxLoggedRangeErase) CommitByCheckpoint();
}

void Editor::Watch(const Object& index, std::weak_ptr<IndexWatcher> watcher) {
  ForgetDeadWatchers();
  watches_.push_back({&index, std::move(watcher)});
}

void Editor::ForgetDeadWatchers() {
  std::erase_if(watches_, [](const IndexWatch& watch) { return watch.watcher.expired(); });
}

void Editor::TellOfAdd(const Object& index, std::string_view key, IndexWatcher::AnyId id) {
  ForgetDeadWatchers();
  for (const IndexWatch& watch : watches_) {
    if (watch.index != &index) continue;
    if (const auto watcher = watch.watcher.lock()) watcher->OnAdd(key, id);
  }
}

void Editor::TellAll(void (IndexWatcher::*event)(size_t), size_t savepoint) {
  for (const IndexWatch& watch : watches_) {
    if (const auto watcher = watch.watcher.lock()) (*watcher.*event)(savepoint);
  }
}

void Editor::SetSavepoint() {
  TellAll(&IndexWatcher::OnSavepoint, savepoints_.size());
  CatchUpAll(Pages::kKept);
  // Pages dirty at a savepoint stay in memory until it ends, so they get only half the budget.
  if (txn_.over_half_budget()) Seal();
  savepoints_.push_back({{catalog_.root(), last_tree_id_}, record_.size(), saved_objects_.size()});
  ForgetPositions(catalog_.root());
  txn_.SetSavepoint();
}

void Editor::RollBackTo(size_t savepoint) {
  TellAll(&IndexWatcher::OnRollBack, savepoint);
  DropBacklogs();
  savepoints_.resize(savepoint + 1);
  const SavedState& saved = savepoints_.back();
  const std::span undone = std::span(saved_objects_).subspan(saved.saved_objects);
  // All leave the list before any returns to it, since they may have traded names.
  for (const SavedObject& each : undone) objects_.Unlist(*each.object);
  for (SavedObject& each : std::views::reverse(undone)) {
    static_cast<ObjectState&>(*each.object) = std::move(each.state);
  }
  for (const SavedObject& each : undone) objects_.List(*each.object);
  saved_objects_.resize(saved.saved_objects);

  txn_.RollBackTo(savepoint);
  last_tree_id_ = saved.catalog.last_tree_id;
  record_.Truncate(saved.record_size);
  selected_ = nullptr;
  ForgetPositions(saved.catalog.tree);
}

void Editor::Release(size_t savepoint) {
  savepoints_.resize(savepoint);
  if (savepoints_.empty()) saved_objects_.clear();
  txn_.Release(savepoint);
}

// The object's writer has been used since the latest savepoint. Its entry in the catalog can wait.
void Editor::WritePages(Object& object) {
  btree::WriteTree(txn_, object.entry.tree);
  object.writer_epoch = object.appended_bytes = 0;
}

pager::Root Editor::Seal() {
  CatchUpAll(Pages::kWritten);
  for (const auto& object : objects_.opened()) {
    if (!object->changed) continue;
    SaveForRollback(*object);
    btree::SealTree(txn_, object->entry.tree);
    PutInCatalog(*object, object->entry.Encode());
    object->changed = false;
  }
  CatalogRoot catalog{catalog_.root(), last_tree_id_};
  btree::WriteTree(txn_, catalog.tree);
  ForgetPositions(catalog.tree);
  return catalog.ToRoot();
}

void Editor::Commit(pager::Durability durability) {
  const pager::Root root = Seal();
  txn_.Commit(root, record_.bytes(), durability);
}

}  // namespace ortet::internal
