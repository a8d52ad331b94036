// What the catalog stores under each name:
//
// offset size
//      0    1  kind: table, index or sequence
//      1    1  id type
//      2    1  number of key columns
//      3    1  number of value columns
//      4    4  the id that the object's pages carry
//      8   24  its tree
//     32    8  a sequence's next number
//     40       a byte for each key column and then each value column: type, plus 128 if descending
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "btree/node/node.h"
#include "ortet/schema.h"
#include "pager/base/page.h"

namespace ortet::internal {

inline constexpr uint32_t kCatalogTreeId = 0;

// What each commit's Root holds.
struct CatalogRoot {
  btree::Subtree tree;
  uint32_t last_tree_id = kCatalogTreeId;
  uint32_t unused = 0;

  static CatalogRoot From(const pager::Root& root);
  pager::Root ToRoot() const;
};

struct CatalogEntry {
  ObjectKind kind = ObjectKind::kTable;
  IdType id = IdType::kInteger;
  uint32_t tree_id = 0;
  btree::Subtree tree = {};
  uint64_t next = 0;
  Columns key = {};
  Columns value = {};

  pager::PageKind page_kind() const {
    return kind == ObjectKind::kIndex ? pager::PageKind::kIndex : pager::PageKind::kRows;
  }
  btree::Tree TreeIn(const pager::PageSource& pages) const { return {&pages, page_kind(), tree}; }

  std::string Encode() const;
  // Throws DataLoss if the bytes are malformed.
  void Decode(std::string_view bytes);
};

struct NamedEntry {
  std::string name;
  CatalogEntry entry;

  ObjectInfo info() const;
};

}  // namespace ortet::internal
