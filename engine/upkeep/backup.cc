// A backup is a bulk load of one snapshot into a file that gets its name only once it is verified.
#include "absl/strings/str_cat.h"
#include "btree/compact/tree_builder.h"
#include "engine/base/errors.h"
#include "engine/catalog/catalog.h"
#include "engine/database/engine.h"
#include "engine/database/new_file.h"
#include "ortet/check.h"
#include "pager/pages/copied_pages.h"

namespace ortet {
namespace internal {
namespace {

void Copy(const pager::Snapshot& snapshot, pager::Transaction& txn) {
  // Apart, since a page of the catalog has to outlast any number of the others.
  const pager::CopiedPages catalog_pages(snapshot.pages());
  const pager::CopiedPages pages(snapshot.pages());
  const Catalog source(catalog_pages, snapshot.root());
  btree::TreeBuilder catalog(txn, pager::PageKind::kRows, kCatalogTreeId);
  for (auto& [name, entry] : source.Entries()) {
    btree::TreeBuilder tree(txn, entry.page_kind(), entry.tree_id);
    tree.AddAll(entry.TreeIn(pages));
    entry.tree = tree.Finish();
    catalog.Add(name, entry.Encode());
  }
  CatalogRoot root = source.root();
  root.tree = catalog.Finish();
  txn.Commit(root.ToRoot(), std::nullopt, Durability::kSync);
}

}  // namespace
}  // namespace internal

absl::Status Database::Backup(const std::filesystem::path& target,
                              const BackupOptions& options) const {
  using internal::Engine;
  using internal::NewFile;
  return internal::Guard([&] {
    const pager::Pager& source = Engine::Of(*this).pager();
    pager::Snapshot snapshot = source.BeginRead();
    if (NewFile::Find(target, source.file_system()) == source.file_id()) {
      internal::Refuse(absl::StrCat(target.string(), " is the database's own file"));
    }
    NewFile copy(target, options.overwrite, source.file_system());
    internal::Copy(snapshot,
                   *Engine::Of(copy.database()).pager().BeginWrite(pager::Placement::kLowest));
    snapshot = {};
    if (const absl::Status verdict = Verify(copy.database()); !verdict.ok()) {
      internal::Refuse(absl::StrCat("the copy failed its check: ", verdict.message()),
                       verdict.code());
    }
    copy.Publish();
  });
}

}  // namespace ortet
