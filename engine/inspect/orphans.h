// Leaves that are sound in themselves, but that no walk from a root has reached.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "btree/walk/page_reader.h"

namespace ortet::internal {

struct Orphan {
  pager::PageNumber position;
  uint64_t checksum;
  pager::PageKind kind;
  pager::TxnId birth;
  bool freed;  // Known to be free or pending, and so out of date.
};

// By the id of their tree; within one, the likeliest to be current come first.
using Orphans = std::map<uint32_t, std::vector<Orphan>>;

// Reads every page that has not been reached. `freed` may be empty.
Orphans FindOrphans(const btree::PageReader& pages, const std::vector<bool>& reached,
                    const std::vector<bool>& freed);

// Reads into `page`. Returns nothing if the disk or a writer has changed it since it was found.
std::optional<btree::Node> Reread(const btree::PageReader& pages, const Orphan& orphan,
                                  pager::Page& page);

}  // namespace ortet::internal
