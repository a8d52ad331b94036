// Finding keys. Each function runs in the widest vector instructions that the CPU has.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "btree/node/node.h"
#include "btree/read/path.h"

namespace ortet::btree {

Gap SearchLeaf(const PageSource& pages, Node leaf, std::string_view key);

// Fills in the path to the key's gap, and returns whether the key is there. The tree is not empty.
bool Descend(const Tree& tree, std::string_view key, Path& path);

// A view whose data is null means that the key is absent; unlike an optional it fits in registers.
std::string_view Find(const Tree& tree, std::string_view key);

// Descends for several keys in step, so that their cache misses and disk reads overlap.
void FindMany(const Tree& tree, std::span<const std::string_view> keys,
              std::span<std::optional<std::string_view>> values);

}  // namespace ortet::btree
