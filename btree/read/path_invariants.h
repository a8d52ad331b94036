// What is true of a cursor's path, for assertions. See base/invariants.h.
#pragma once

#include "btree/read/search.h"

namespace ortet::btree {

// Each node from level `lowest` up is of its level and kind, is the child that the step above
// takes, and has the step's index in range.
inline bool PathIsLinked(const Tree& tree, const Path& path, int lowest = 0) {
  if (!TrustedFiles::promised()) return true;
  for (int level = path.height - 1; level >= lowest; --level) {
    const Node node = path.NodeAt(level);
    const int index = path.steps[level].index;
    if (node.level() != level || node.kind() != tree.kind) return false;
    if (index < 0 || index > node.count() - (node.is_leaf() ? 0 : 1)) return false;
    const PageRef ref = path.SubtreeAt(tree, level).ref;
    if (ref.dirty() ? tree.pages->Peek(ref) != &node.page() : ref.page != node.page().number) {
      return false;
    }
  }
  return true;
}

}  // namespace ortet::btree
