#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "btree/edit/subtree.h"
#include "btree/edit/writer.h"
#include "engine/txn/id_sets.h"
#include "engine/txn/open_objects.h"

namespace ortet::internal {

// Changes the rows and pairs in objects' trees, and keeps each entry's root up to date. It knows
// nothing of the log, so only Editor and its parts may use it.
class TreeEditor {
 public:
  explicit TreeEditor(pager::PageStore& store) : store_(store) {}

  void Put(OpenObject& table, std::string_view key, std::string_view value) {
    if (!TryAppendToLastLeaf(table, key, value)) PutAnywhere(table, key, value);
  }

  // These two return false, with nothing changed, unless the row or pair is above all others.
  bool AppendRow(OpenObject& table, std::string_view key, std::string_view value) {
    if (TryAppendToLastLeaf(table, key, value)) return true;
    if (table.writer->Seek(key) || !table.writer->AtEnd()) return false;
    InsertLast(table, key, value);
    return true;
  }
  template <typename Id>
  bool AppendPair(OpenObject& index, std::string_view key, Id id) {
    btree::Writer& writer = WriterOf(index);
    const bool is_last = writer.Seek(key)
                             ? writer.AtLast() && SetOf<Id>(store_, writer.Value()).AllBelow(id)
                             : writer.AtEnd();
    return is_last && NoteIf(SetOf<Id>::Add(writer, key, id), index);
  }

  template <typename Id>
  void Add(OpenObject& index, std::string_view key, Id id) {
    ++index.scattered_writes;
    NoteIf(SetOf<Id>::Add(WriterOf(index), key, id), index);
  }

  // These return how many rows or pairs they erased.
  bool Erase(OpenObject& table, std::string_view key) {
    return NoteIf(WriterOf(table).Erase(key), table);
  }
  template <typename Id>
  bool Remove(OpenObject& index, std::string_view key, Id id) {
    return NoteIf(SetOf<Id>::Remove(WriterOf(index), key, id), index);
  }
  uint64_t EraseRange(OpenObject& object, std::string_view begin,
                      std::optional<std::string_view> end);

  // For changes of other kinds. Call NoteIf after each.
  btree::Writer& WriterOf(OpenObject& object) {
    return object.writer_epoch == epoch_ ? *object.writer : RenewWriter(object);
  }
  static bool NoteIf(bool changed, OpenObject& object) {
    if (!changed) return false;
    object.entry.tree = object.writer->root();
    return object.changed = true;
  }

  // Moves the object's dirty pages from memory to the file.
  void WritePages(OpenObject& object);

  // Call whenever pages stop being writable, which ends what writers know of their positions.
  void ForgetPositions() { ++epoch_; }

 private:
  bool TryAppendToLastLeaf(OpenObject& table, std::string_view key, std::string_view value) {
    if (!WriterOf(table).TryAppend(key, value)) return false;
    NoteAppended(table, key, value);
    return true;
  }
  void NoteAppended(OpenObject& table, std::string_view key, std::string_view value) {
    table.entry.tree.weight = ++table.entry.tree.count;
    table.appended_bytes += key.size() + std::min(value.size(), btree::kMaxInlineValue);
    if (table.appended_bytes > btree::kStreamedBytes) [[unlikely]] {
      WritePages(table);
    }
  }
  void PutAnywhere(OpenObject& table, std::string_view key, std::string_view value);
  void InsertLast(OpenObject& table, std::string_view key, std::string_view value);
  btree::Writer& RenewWriter(OpenObject& object);

  pager::PageStore& store_;
  uint64_t epoch_ = 1;
};

}  // namespace ortet::internal
