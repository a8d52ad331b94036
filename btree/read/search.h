// Finding keys, and the paths that lead to them. Searches run in the widest vector instructions
// that the CPU has.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "btree/node/node.h"

namespace ortet::btree {

// The nodes from a leaf up to the root, indexed by level. In an inner node `index` is the child
// taken. In the leaf it is a gap: that before entry `index`, or after the last.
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

// For a path that ends there: confirms the inner nodes that could have misled it.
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

Gap SearchLeaf(const PageSource& pages, Node leaf, std::string_view key);

// Fills in the path to the key's gap, and returns whether the key is there. The tree is not empty.
bool Descend(const Tree& tree, std::string_view key, Path& path);

// A view whose data is null means that the key is absent; unlike an optional it fits in registers.
std::string_view Find(const Tree& tree, std::string_view key);

// Descends for several keys in step, so that their cache misses and disk reads overlap.
void FindMany(const Tree& tree, std::span<const std::string_view> keys,
              std::span<std::optional<std::string_view>> values);

}  // namespace ortet::btree
