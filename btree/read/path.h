// The way from a root to a leaf, and the checks that damage has not sent it astray.
#pragma once

#include <array>

#include "btree/node/node.h"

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

// A descent that a damaged inner node has sent astray ends at the edge of a leaf.
inline bool IsAtEdge(Node leaf, Gap gap) { return gap.index == 0 || gap.index == leaf.count(); }

// For a path that ends there.
void ConfirmRoute(const PageSource& pages, const Path& path);

// A reference that the handle has never met may be the work of damage, and lead to a page that is
// whole but out of date. So its parent is confirmed first.
[[gnu::cold]] const Page& VerifyUnder(const PageSource& pages, Node parent, PageRef child);

[[gnu::always_inline]] inline Node ReadUnder(const Tree& tree, Node parent, PageRef child,
                                             int level) {
  const Page* const page = tree.pages->Peek(child);
  return ExpectNode(page != nullptr ? *page : VerifyUnder(*tree.pages, parent, child), child,
                    tree.kind, level);
}

}  // namespace ortet::btree
