#pragma once

#include <cstdint>
#include <string_view>

#include "btree/edit/writer.h"
#include "pager/draft/transaction.h"

namespace ortet::btree {

// Builds a new tree of full nodes from ascending keys, and writes it out as it grows.
class TreeBuilder {
 public:
  TreeBuilder(pager::Transaction& txn, PageKind kind, uint32_t tree_id)
      : txn_(txn), writer_(txn, kind, {}, tree_id), others_bytes_(txn.dirty_bytes()) {}

  // A nested tree in the value is one of this transaction's.
  void Add(std::string_view key, std::string_view value);

  // Adds all of a tree of the same kind, which may be in another file. Its pages are CopiedPages.
  void AddAll(const Tree& source);

  // Seals and writes what is left of the tree.
  Subtree Finish();

 private:
  void AddSet(std::string_view key, const Tree& ids);
  void SpillIfLarge();

  pager::Transaction& txn_;
  Writer writer_;
  size_t others_bytes_;  // Dirty in the trees being built around this one.
};

}  // namespace ortet::btree
