// Finding keys. Each function runs in the widest vector instructions that the CPU has.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "btree/node.h"

namespace ortet::btree {

// The nodes from a leaf up to the root, indexed by level. In an inner node `index` is the child
// taken. In the leaf it is a gap: that before slot `index`, or after the last slot.
struct Path {
  struct Step {
    const Page* page;
    int index;
  };

  int height = 0;
  std::array<Step, kMaxHeight> steps;
};

// The gap before the first key that is not below the one sought, and whether that key equals it.
struct Gap {
  int index;
  bool found;
};

Gap SearchLeaf(const PageSource& pages, Node leaf, std::string_view key);

// Fills in the path to the key's gap, and returns whether the key is there. The tree is not empty.
bool Descend(const Tree& tree, std::string_view key, Path& path);

// A view whose data is null means that the key is absent; unlike an optional it fits in registers.
std::string_view Find(const Tree& tree, std::string_view key);

// Descends for several keys in step, so that their cache misses and disk reads overlap.
void FindMany(const Tree& tree, std::span<const std::string_view> keys,
              std::span<std::optional<std::string_view>> values);

}  // namespace ortet::btree
