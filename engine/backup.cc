// A backup is a bulk load of one snapshot into a file that gets its name only once it is verified.
#include <memory>

#include "absl/strings/str_cat.h"
#include "btree/cursor.h"
#include "btree/tree_builder.h"
#include "engine/access.h"
#include "engine/catalog.h"
#include "engine/engine.h"
#include "engine/redo.h"
#include "ortet/check.h"

namespace ortet {
namespace internal {
namespace {

[[noreturn]] void RefuseToReplace(const std::filesystem::path& target) {
  Refuse(absl::StrCat(target.string(), " exists already"), absl::StatusCode::kAlreadyExists);
}

// Throws too if the target is there and is not a regular file.
void CheckTarget(const pager::Pager& source, const std::filesystem::path& target, bool overwrite) {
  if (target.empty() || target.native().find('\0') != std::string::npos) {
    Refuse("the backup's path is empty or holds a NUL");
  }
  pager::FileId existing;
  try {
    existing = source.file_system().Open(target, false)->id();
  } catch (const pager::Error& error) {
    if (error.code() == absl::StatusCode::kNotFound) return;
    throw;
  }
  if (existing == source.file_id()) {
    Refuse(absl::StrCat(target.string(), " is the database's own file"));
  }
  if (!overwrite) RefuseToReplace(target);
}

void Copy(const pager::Snapshot& snapshot, pager::Transaction& txn) {
  CatalogRoot root = CatalogRoot::From(snapshot.root());
  btree::TreeBuilder catalog(txn, pager::PageKind::kRows, kCatalogTreeId);
  btree::Cursor names({&snapshot.pages(), pager::PageKind::kRows, root.tree});
  btree::KeyBuffer buffer;
  CatalogEntry entry;
  for (names.Seek({}); names.Settle(); names.Advance()) {
    entry.Decode(names.Value());
    btree::TreeBuilder tree(txn, entry.page_kind(), entry.tree_id);
    tree.AddAll({&snapshot.pages(), entry.page_kind(), entry.tree});
    entry.tree = tree.Finish();
    catalog.Add(names.Key(buffer), entry.Encode());
  }
  root.tree = catalog.Finish();
  txn.WriteSealed();
  txn.Commit(root.ToRoot(), std::nullopt, pager::Durability::kSync);
}

void WriteVerifiedCopy(const pager::Pager& source, pager::StagedFile& file) {
  const auto copy = pager::Pager::OpenUnnamed(file.Open(), {}, ReplayRecord, source.file_system());
  Copy(source.BeginRead(), *copy->BeginWrite(pager::Placement::kLowest));
  const absl::Status verdict =
      Verify(Access::Make<Database>(std::make_shared<Engine>(copy, Durability::kSync)));
  if (!verdict.ok()) {
    Refuse(absl::StrCat("the copy failed its check: ", verdict.message()), verdict.code());
  }
}

}  // namespace
}  // namespace internal

absl::Status Database::Backup(const std::filesystem::path& target,
                              const BackupOptions& options) const {
  return internal::Guard([&] {
    const pager::Pager& source = internal::Engine::Of(*this).pager();
    source.BeginRead();  // Refuses a forked child before anything is made.
    internal::CheckTarget(source, target, options.overwrite);
    const auto file = source.file_system().Stage(target, pager::Options().permissions);
    internal::WriteVerifiedCopy(source, *file);
    if (!file->Publish(options.overwrite)) internal::RefuseToReplace(target);
  });
}

}  // namespace ortet
