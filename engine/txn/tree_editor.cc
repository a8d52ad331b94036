#include "engine/txn/tree_editor.h"

namespace ortet::internal {

btree::Writer& TreeEditor::RenewWriter(OpenObject& object) {
  if (!object.writer) object.writer = std::make_unique<btree::Writer>();
  object.writer->Reset(store_, object.entry.page_kind(), object.entry.tree, object.entry.tree_id);
  object.writer_epoch = epoch_;
  return *object.writer;
}

void TreeEditor::PutAnywhere(OpenObject& table, std::string_view key, std::string_view value) {
  btree::Writer& writer = *table.writer;
  const bool found = writer.Seek(key);
  if (!found && writer.AtEnd()) return InsertLast(table, key, value);
  // Long keys do not count: sorted, each would be compared with the one just written to the file.
  if (!writer.clustered() && key.size() <= btree::kMaxShortKey) {
    ++table.scattered_writes;
  } else if (table.scattered_writes != 0) {
    --table.scattered_writes;
  }
  if (found) {
    writer.Replace(value);
  } else {
    writer.Insert(key, value);
  }
  NoteIf(true, table);
}

void TreeEditor::InsertLast(OpenObject& table, std::string_view key, std::string_view value) {
  btree::Writer& writer = *table.writer;
  writer.Insert(key, value);
  writer.ExpectAppends();
  table.entry.tree.ref = writer.root().ref;
  table.changed = true;
  NoteAppended(table, key, value);
}

uint64_t TreeEditor::EraseRange(OpenObject& object, std::string_view begin,
                                std::optional<std::string_view> end) {
  const btree::Subtree erased = WriterOf(object).EraseRange(begin, end);
  NoteIf(erased.count != 0, object);
  return erased.weight;
}

void TreeEditor::WritePages(OpenObject& object) {
  btree::WriteTree(store_, object.entry.tree);
  object.writer_epoch = object.appended_bytes = 0;
}

}  // namespace ortet::internal
