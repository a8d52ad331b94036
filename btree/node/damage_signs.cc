#include "btree/node/damage_signs.h"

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

}  // namespace ortet::btree
