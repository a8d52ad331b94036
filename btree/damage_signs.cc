#include "btree/damage_signs.h"

namespace ortet::btree {

bool NeighboursFit(Node leaf, int i) {
  const int end = std::min(i + 2, leaf.count());
  const size_t heap_start = leaf.heap_start();
  bool fit = end > 0;
  uint32_t head = 0;
  for (i = std::max(i - 2, 0); i < end; ++i) {
    const Slot slot = leaf.slot(i);
    fit &= slot.head() >= head;
    fit &= slot.offset() >= heap_start;
    fit &= slot.offset() + slot.cell_size() <= kHeapEnd;
    head = slot.head();
  }
  return fit;
}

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
