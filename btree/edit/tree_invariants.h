// What is true of a tree that is being written, for assertions. See base/invariants.h.
#pragma once

#include "btree/read/path_invariants.h"
#include "pager/pages/page_store.h"

namespace ortet::btree {
namespace invariants {

// Stored keys that are both long may be equal in all the bytes that their nodes hold.
inline bool Precedes(std::string_view a, std::string_view b) {
  if (a.size() <= kMaxShortKey || b.size() <= kMaxShortKey) return a < b;
  return a.substr(0, kMaxShortKey) <= b.substr(0, kMaxShortKey);
}

inline bool KeysAscend(Node node) {
  KeyBuffer buffers[2];
  std::string_view previous;
  for (int first = node.is_leaf() ? 0 : 1, i = first; i < node.count(); ++i) {
    const std::string_view key = node.StoredKey(i, buffers[i % 2]);
    if (i > first && !Precedes(previous, key)) return false;
    previous = key;
  }
  return true;
}

inline bool CountsAgree(const Subtree& said, Node node) {
  const Subtree total = node.Total();
  return said.count == total.count && said.weight == total.weight;
}

// Whether the child's stored keys lie between the separators on either side of it.
inline bool IsWithinBounds(Node parent, int i, Node child) {
  const int first = child.is_leaf() ? 0 : 1;
  if (first == child.count()) return true;
  KeyBuffer key;
  KeyBuffer bound;
  if (i > 0) {
    const std::string_view lowest = child.StoredKey(first, key).substr(0, kMaxShortKey);
    if (lowest < parent.StoredKey(i, bound).substr(0, kMaxShortKey)) return false;
  }
  return i + 1 == parent.count() ||
         Precedes(child.StoredKey(child.count() - 1, key), parent.StoredKey(i + 1, bound));
}

}  // namespace invariants

// A dirty root holds what is said of it, and has no level that it does not need.
inline bool RootAgrees(const PageSource& pages, const Subtree& tree) {
  if (!TrustedFiles::promised()) return true;
  if (tree.count == 0) return tree.weight == 0;
  if (!tree.ref.dirty()) return true;
  const Node root(*pages.Peek(tree.ref));
  return invariants::CountsAgree(tree, root) && (root.is_leaf() || root.count() > 1);
}

// A dirty node's keys ascend, and what it says of each dirty child or nested tree is true.
inline bool AgreesWithChildren(const PageSource& pages, Node node) {
  if (!TrustedFiles::promised()) return true;
  for (int i = 0; i < node.count(); ++i) {
    if (node.HasNestedTree(i) && !RootAgrees(pages, NestedTree::Root(node.StoredValue(i)))) {
      return false;
    }
    if (node.is_leaf() || !node.Child(i).ref.dirty()) continue;
    const Node child(*pages.Peek(node.Child(i).ref));
    if (child.kind() != node.kind() || child.level() != node.level() - 1 ||
        child.page().tree != node.page().tree || !invariants::CountsAgree(node.Child(i), child) ||
        !invariants::IsWithinBounds(node, i, child)) {
      return false;
    }
  }
  return invariants::KeysAscend(node);
}

// For a node that has just been laid out, from pages that have been confirmed since.
inline bool IsWellBuilt(const PageSource& pages, const Subtree& built) {
  const Node node(*pages.Peek(built.ref));
  return LayoutIsSound(node.page()) && (!TrustedFiles::promised() || invariants::KeysAscend(node));
}

// Whether the leaf lacks the key, and this is its gap.
inline bool KeyBelongsAt(Node leaf, int gap, std::string_view key) {
  if (!TrustedFiles::promised()) return true;
  KeyBuffer buffer;
  return (gap == 0 || invariants::Precedes(leaf.StoredKey(gap - 1, buffer), key)) &&
         (gap == leaf.count() || invariants::Precedes(key, leaf.StoredKey(gap, buffer)));
}

// Whether the path's node at this level, if there is one, may be changed in place. Those above a
// writable node are writable too.
inline bool IsWritableFrom(pager::PageStore& store, const Tree& tree, const Path& path, int level) {
  return level >= path.height ||
         store.Writable(path.SubtreeAt(tree, level).ref) == path.steps[level].page;
}

}  // namespace ortet::btree
