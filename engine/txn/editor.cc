#include "engine/txn/editor.h"

namespace ortet::internal {

Editor::Editor(pager::Transaction& txn, const pager::Root& root, OpenObjects& objects)
    : txn_(txn), objects_(objects), catalog_(txn, root) {
  objects_.Reset(catalog_);
}

void Editor::Create(OpenObject& object, const Change& change) {
  object.name = change.key;
  object.entry.Decode(change.bytes);
  if (object.entry.tree.count != 0 || object.entry.tree.weight != 0) Change::ThrowBadRecord();
  object.entry.tree_id = catalog_.NewTreeId();
  objects_.List(object);
  catalog_.Put(object.name, object.entry);
}

uint64_t Editor::Drop(OpenObject& object) {
  gathered_.Discard(object);
  btree::ReleaseTree(txn_, object.entry.page_kind(), object.entry.tree);
  objects_.Unlist(object);
  catalog_.Erase(object.name);
  object.changed = false;
  return record_.NoteErased(object.entry.tree.weight);
}

void Editor::Rename(OpenObject& object, std::string_view name) {
  objects_.Unlist(object);
  catalog_.Erase(std::exchange(object.name, std::string(name)));
  object.changed = true;
  objects_.List(object);
  catalog_.Put(object.name, {});  // Holds the name until Spill.
}

Editor::Savepoint Editor::SetSavepoint() {
  gathered_.ApplyAll(GatheredWrites::Pages::kKept);
  // Pages dirty at a savepoint stay in memory until it ends, so they get only half the budget.
  if (txn_.over_half_budget()) Spill();
  trees_.ForgetPositions();
  catalog_.Reset(catalog_.root());
  return {catalog_.root(), record_.size(), objects_.SetSavepoint(), txn_.SetSavepoint()};
}

void Editor::RollBackTo(const Savepoint& savepoint) {
  gathered_.DiscardAll();
  objects_.RollBackTo(savepoint.objects);
  txn_.RollBackTo(savepoint.pages);
  record_.Truncate(savepoint.record_size);
  trees_.ForgetPositions();
  catalog_.Reset(savepoint.catalog);
}

void Editor::Release(const Savepoint& savepoint) {
  objects_.Release(savepoint.objects);
  txn_.Release(savepoint.pages);
}

pager::Root Editor::Spill() {
  gathered_.ApplyAll(GatheredWrites::Pages::kWritten);
  for (const auto& object : objects_.opened()) {
    if (!object->changed) continue;
    objects_.WillChange(*object);
    btree::SealTree(txn_, object->entry.tree);
    catalog_.Put(object->name, object->entry);
    object->changed = false;
  }
  trees_.ForgetPositions();
  return catalog_.Write();
}

void Editor::Commit(Durability durability) {
  const pager::Root root = Spill();
  txn_.Commit(root, record_.bytes(), durability);
}

}  // namespace ortet::internal
