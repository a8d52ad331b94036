// Strict readings of the sets of ids that lie inside a leaf.
#pragma once

#include <string_view>
#include <vector>

#include "btree/node.h"

namespace ortet::btree {

// Replaces `ids` with those of an inline set of byte strings. Throws DataLoss if it is malformed.
void ReadInlineByteIds(std::string_view value, std::vector<std::string_view>& ids);

// kIdBlocks or kByteIds, for a leaf of an index whose catalog entry is lost.
PageKind GuessIdKind(Node leaf);

}  // namespace ortet::btree
