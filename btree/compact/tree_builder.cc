#include "btree/compact/tree_builder.h"

#include "btree/ids/set_packing.h"
#include "btree/read/read_ahead.h"

namespace ortet::btree {

void TreeBuilder::Add(std::string_view key, std::string_view value) {
  if (writer_.Seek(key) || !writer_.AtEnd()) ThrowMalformed("keys are out of order");
  writer_.Insert(key, value);
  SpillIfLarge();
}

void TreeBuilder::AddAll(const Tree& source) {
  assert(source.kind == writer_.tree().kind);
  const Subtree before = writer_.root();
  Cursor cursor(source);
  ValueReadAhead read_ahead;
  KeyBuffer buffer;
  for (cursor.Seek({}); cursor.Settle();) {
    if (source.kind == PageKind::kIdBlocks) {
      for (const BlockRun::Block& block : ReadBlockRun(cursor).blocks) Add(block.key, block.bytes);
    } else if (writer_.AppendLeaves(cursor)) {
      SpillIfLarge();
    } else {
      const Node leaf = cursor.leaf();
      const int i = cursor.index();
      read_ahead.Before(*source.pages, leaf, i, 1);
      const std::string_view value = cursor.Value();
      if (leaf.HasNestedTree(i)) {
        AddSet(cursor.Key(buffer),
               {source.pages, NestedTree::Kind(value), NestedTree::Root(value)});
      } else {
        Add(cursor.Key(buffer), value);
      }
      // Only now, since damage could reach the extents until they had been copied.
      for (const auto& extent : {leaf.KeyExtent(i), leaf.ValueExtent(i)}) {
        if (extent) source.pages->ConfirmExtent(*extent);
      }
      cursor.Skip(1);
    }
  }
  if (writer_.root().weight - before.weight != source.root.weight) {
    ThrowMalformed("a tree holds other than it counts");
  }
}

void TreeBuilder::AddSet(std::string_view key, const Tree& ids) {
  if (const std::optional<std::string> value = InlineValue(ids)) return Add(key, *value);
  TreeBuilder nested(txn_, ids.kind, writer_.tree_id());
  nested.AddAll(ids);
  Add(key, BytesOf(NestedTree(ids.kind, nested.Finish())));
}

void TreeBuilder::SpillIfLarge() {
  if (txn_.dirty_bytes() < others_bytes_ + kStreamedBytes) return;
  const Subtree sealed = Finish();
  others_bytes_ = txn_.dirty_bytes();
  writer_.Reset(txn_, writer_.tree().kind, sealed, writer_.tree_id());
}

Subtree TreeBuilder::Finish() {
  Subtree root = writer_.root();
  WriteTree(txn_, root);
  txn_.EndOperation();
  return root;
}

}  // namespace ortet::btree
