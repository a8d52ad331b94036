#pragma once

#include "btree/edit/writer.h"

namespace ortet::btree {

// Writes the tree of ids under the key on which an index's writer is positioned.
class NestedWriter : public Writer {
 public:
  NestedWriter(Writer& index, PageKind kind, const Subtree& root = {})
      : Writer(index.store(), kind, root, index.tree_id()), index_(index) {}

  // Makes the key's value refer to the tree as it is now. `found` is what the index's Seek said.
  void StoreInIndex(std::string_view key, bool found) {
    assert(index_.tree().kind == PageKind::kIndex);
    const NestedTree value(tree().kind, root());
    if (!found || !NestedTree::Is(index_.Value()))
      return index_.PutHere(found, key, BytesOf(value));
    const uint64_t gain = root().weight - NestedTree::Root(index_.Value()).weight;
    Store(index_.ValueInPlace() + offsetof(NestedTree, root), root());
    index_.AddWeight(gain);
  }

  // Frees the tree, and gives the key this value instead; or, if both are empty, erases the key.
  void ReplaceWithInline(std::string_view value) {
    if (value.empty()) {
      assert(UnlessDamaged(root().count == 0));
      StoreInIndex({}, true);  // As it is now, so that erasing frees no page twice.
      return index_.EraseCurrent();
    }
    ReleaseTree(store(), tree().kind, root());
    index_.Replace(value);
  }

 private:
  Writer& index_;
};

}  // namespace ortet::btree
