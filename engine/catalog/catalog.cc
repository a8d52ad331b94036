#include "engine/catalog/catalog.h"

namespace ortet::internal {

bool Catalog::Find(std::string_view name, CatalogEntry& entry) const {
  const std::string_view stored = btree::Find(tree(), name);
  if (stored.data() != nullptr) entry.Decode(stored);
  return stored.data() != nullptr;
}

std::generator<NamedEntry&> Catalog::Entries(std::string first_name) const {
  btree::Cursor cursor(tree());
  btree::KeyBuffer buffer;
  NamedEntry named;
  cursor.Seek(first_name);
  for (bool more = cursor.Settle(); more; more = cursor.Advance()) {
    named.name = cursor.Key(buffer);
    named.entry.Decode(cursor.Value());
    cursor.ConfirmPath();  // Callers write on the strength of it, however long they take.
    co_yield named;
  }
}

void CatalogWriter::Reset(const CatalogRoot& root) {
  root_ = root;
  writer_.Reset(store_, pager::PageKind::kRows, root_.tree, kCatalogTreeId);
}

void CatalogWriter::Put(std::string_view name, const CatalogEntry& entry) {
  writer_.Put(name, entry.Encode());
  root_.tree = writer_.root();
}

void CatalogWriter::Erase(std::string_view name) {
  writer_.Erase(name);
  root_.tree = writer_.root();
}

pager::Root CatalogWriter::Write() {
  btree::WriteTree(store_, root_.tree);
  Reset(root_);
  return root_.ToRoot();
}

}  // namespace ortet::internal
