#include "btree/read/path.h"

#include "btree/node/damage_signs.h"

namespace ortet::btree {

void ConfirmRoute(const PageSource& pages, const Path& path) {
  // The lowest node that has another child on that side holds the bound that the answer rests on.
  // Below it only the outermost slots matter.
  const bool at_start = path.steps[0].index == 0;
  for (int level = 1; level < path.height; ++level) {
    const Node node = path.NodeAt(level);
    const int index = path.steps[level].index;
    if (index != (at_start ? 0 : node.count() - 1)) return pages.Confirm(node.page());
    if (!IsInLine(node, index)) pages.Confirm(node.page());
  }
}

const Page& VerifyUnder(const PageSource& pages, Node parent, PageRef child) {
  if (!pages.HasSeen(child)) pages.Confirm(parent.page());
  return pages.Read(child, ValidateNode);
}

}  // namespace ortet::btree
