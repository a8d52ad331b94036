// Operations on all the pages under a reference.
#pragma once

#include "btree/node/node.h"
#include "pager/pages/page_store.h"

namespace ortet::btree {

using pager::PageStore;

// Returns the page itself if it is writable. Otherwise replaces `ref` with a writable copy's.
Page& MakeWritable(PageStore& store, PageRef& ref, const Page& page);

// Frees all that entry `i` owns: its extents, and its child or nested tree.
void ReleaseEntry(PageStore& store, Node node, int i);

void ReleaseTree(PageStore& store, PageKind kind, const Subtree& tree);

// Seals the tree's dirty pages, children first and in key order.
void SealTree(PageStore& store, Subtree& tree);
// The same, and writes all that is sealed.
void WriteTree(PageStore& store, Subtree& tree);

// A growing tree is written in steps of this size: large for the disk, small for the CPU's cache.
inline constexpr size_t kStreamedBytes = size_t{1} << 20;

}  // namespace ortet::btree
