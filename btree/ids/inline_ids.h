// Reading the sets of ids that lie inside a leaf.
#pragma once

#include <string_view>
#include <vector>

#include "btree/node/node.h"

namespace ortet::btree {

// Replaces `ids` with those of an inline set of byte strings. Returns how many bytes are left over.
size_t ParseInlineByteIds(std::string_view value, std::vector<std::string_view>& ids);

// The same, and throws DataLoss unless the set is well formed.
void ReadInlineByteIds(std::string_view value, std::vector<std::string_view>& ids);

// kIdBlocks or kByteIds, for a leaf of an index whose catalog entry is lost.
PageKind GuessIdKind(Node leaf);

}  // namespace ortet::btree
