// Compaction sweeps over a tree a little at a time, and other writers change the tree in between.
// A sweep goes on from its bookmark until the effort is spent, always gets somewhere, and returns
// whether it has reached the end. It changes no key, value or id.
#pragma once

#include <memory>
#include <string>

#include "btree/edit/writer.h"

namespace ortet::btree {

// Holds only keys, so it is a valid place in any tree.
struct Bookmark {
  int phase = 0;
  std::string key;
  std::unique_ptr<Bookmark> nested;  // In the tree of ids under `key`.
};

// Fills nodes and blocks of ids, and moves sets that fit back inline. What is full is left alone.
bool Pack(Writer& writer, Bookmark& at, Effort& effort);

// Writes afresh each node and extent that should move, and the nodes that lead to it.
bool Relocate(Writer& writer, Bookmark& at, Effort& effort, const ShouldMove& should_move);

}  // namespace ortet::btree
