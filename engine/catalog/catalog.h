// The catalog is a tree that maps the name of each table, index and sequence to its entry.
#pragma once

#include <generator>
#include <string_view>

#include "btree/edit/writer.h"
#include "engine/catalog/entry.h"

namespace ortet::internal {

// The names and entries of one commit or write transaction.
class Catalog {
 public:
  Catalog() = default;
  Catalog(const pager::PageSource& pages, const pager::Root& root)
      : pages_(&pages), root_(CatalogRoot::From(root)) {}

  const pager::PageSource& pages() const { return *pages_; }
  const CatalogRoot& root() const { return root_; }
  btree::Tree tree() const { return {pages_, pager::PageKind::kRows, root_.tree}; }

  // Fills in `entry`, reusing its memory, and returns true if the name is there.
  bool Find(std::string_view name, CatalogEntry& entry) const;

  // In order of name. The catalog must not change meanwhile.
  std::generator<NamedEntry&> Entries(std::string first_name = {}) const;

 protected:
  const pager::PageSource* pages_ = nullptr;
  CatalogRoot root_;
};

class CatalogWriter : public Catalog {
 public:
  CatalogWriter(pager::PageStore& store, const pager::Root& root)
      : Catalog(store, root), store_(store) {
    Reset(root_);
  }

  // Needed after a savepoint is set or rolled back to.
  void Reset(const CatalogRoot& root);

  uint32_t NewTreeId() { return ++root_.last_tree_id; }

  // The entry's tree is sealed or empty.
  void Put(std::string_view name, const CatalogEntry& entry);
  void Erase(std::string_view name);

  // Returns `rearrange(writer)`, which may move the catalog's pages but changes no entry.
  bool Rearrange(auto rearrange) {
    const bool result = rearrange(writer_);
    root_.tree = writer_.root();
    return result;
  }

  // Writes the catalog and all other sealed pages, and returns the root that reaches them.
  pager::Root Write();

 private:
  pager::PageStore& store_;
  btree::Writer writer_;
};

}  // namespace ortet::internal
