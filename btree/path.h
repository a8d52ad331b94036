// Places in a tree.
#pragma once

#include <array>

#include "btree/node.h"

namespace ortet::btree {

// The nodes from a leaf up to the root, indexed by level. In an inner node `index` is the child
// taken. In the leaf it is a gap: that before slot `index`, or after the last slot.
struct Path {
  struct Step {
    const Page* page;
    int index;
  };

  Node NodeAt(int level) const { return Node(*steps[level].page); }

  // What the node's parent says of it.
  Subtree SubtreeAt(const Tree& tree, int level) const {
    return level + 1 >= height ? tree.root : NodeAt(level + 1).Child(steps[level + 1].index);
  }

  int height = 0;
  std::array<Step, kMaxHeight> steps;
};

// The gap before the first key that is not below the one sought, and whether that key equals it.
struct Gap {
  int index;
  bool found;
  // If the key is not found: how the head in the slot before the gap compares with its own.
  bool follows_same_head = false;
  bool follows_higher_head = false;
};

}  // namespace ortet::btree
