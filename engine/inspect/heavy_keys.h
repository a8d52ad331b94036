#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "btree/node/node.h"
#include "ortet/inspect.h"

namespace ortet::internal {

// Keeps, in `heaviest`, the ten keys with the most ids of those offered.
void OfferKey(std::vector<HeavyKey>& heaviest, std::string_view key, uint64_t ids);

// Finds them by the counts in an index's inner nodes. Returns false if it gave up first.
bool FindHeavyKeys(const btree::Tree& index, std::vector<HeavyKey>& heaviest);

}  // namespace ortet::internal
