// The smallest forms of a set of ids that has a tree of its own. Ordinary removal leaves slack, so
// that the next change is cheap; compaction and copies take it out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "btree/read/cursor.h"

namespace ortet::btree {

// The set as a value in its index's leaf, if it fits there.
std::optional<std::string> InlineValue(const Tree& ids);

// Neighbouring blocks of integer ids.
struct BlockRun {
  struct Block {
    std::string key;
    std::string bytes;
  };

  std::vector<Block> blocks;  // The first keeps its key.
  bool joined = false;        // They are fewer than those read.
  size_t bytes_read = 0;
  std::optional<std::string> next_key;
};

// Reads a few pages' worth of blocks, from the cursor's on, and joins them if that pays.
BlockRun ReadBlockRun(Cursor& cursor);

}  // namespace ortet::btree
