// Asks the disk for several nodes or values at once. Each alone would be a wait of its own, except
// a large value, which is read ahead as it is verified.
#pragma once

#include <cstdint>
#include <span>

#include "btree/node/node.h"

namespace ortet::btree {

void ReadChildrenAhead(const PageSource& pages, Node node, int begin, int end, bool even_if_seen);
void ReadExtentsAhead(const PageSource& pages, std::span<const ExtentRef> extents);

// For a walk through leaves. The longer it goes on, the further this reads.
class ValueReadAhead {
 public:
  // Call before reading entry `i`'s value. `step` is 1, or -1 for a walk backwards.
  void Before(const PageSource& pages, Node leaf, int i, int step);

 private:
  uint64_t window_pages_ = 0;
  const Page* leaf_ = nullptr;
  int unrequested_ = 0;  // The next entry of leaf_ that is not on its way.
};

}  // namespace ortet::btree
