// A backup is a bulk load of one snapshot into a file that gets its name only once it is verified.
#include "absl/strings/str_cat.h"
#include "btree/cursor.h"
#include "btree/tree_builder.h"
#include "engine/catalog.h"
#include "engine/engine.h"
#include "engine/guard.h"
#include "engine/new_file.h"
#include "ortet/check.h"
#include "pager/copied_pages.h"

namespace ortet {
namespace internal {
namespace {

void Copy(const pager::Snapshot& snapshot, pager::Transaction& txn) {
  CatalogRoot root = CatalogRoot::From(snapshot.root());
  btree::TreeBuilder catalog(txn, pager::PageKind::kRows, kCatalogTreeId);
  // Apart, since a page of the catalog has to outlast any number of the others.
  const pager::CopiedPages catalog_pages(snapshot.pages());
  const pager::CopiedPages pages(snapshot.pages());
  btree::Cursor names({&catalog_pages, pager::PageKind::kRows, root.tree});
  btree::KeyBuffer buffer;
  CatalogEntry entry;
  for (names.Seek({}); names.Settle(); names.Advance()) {
    entry.Decode(names.Value());
    btree::TreeBuilder tree(txn, entry.page_kind(), entry.tree_id);
    tree.AddAll({&pages, entry.page_kind(), entry.tree});
    entry.tree = tree.Finish();
    catalog.Add(names.Key(buffer), entry.Encode());
    btree::TreeBuilder::ConfirmExtents(names);
  }
  root.tree = catalog.Finish();
  txn.Commit(root.ToRoot(), std::nullopt, pager::Durability::kSync);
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
