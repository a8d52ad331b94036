// The part of a salvage that looks for rows without a path from the root.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/inspect/orphans.h"
#include "engine/inspect/row_copier.h"

namespace ortet::internal {

// The names of the new file's uncertain objects.
class UncertainNames {
 public:
  explicit UncertainNames(WriteTxn& txn) : txn_(txn) {}

  // The name for one tree's uncertain rows: "<name>.uncertain", with a number if that is taken.
  std::string For(const StoredObject& object, std::string_view suffix = ".uncertain");

  // The original's name, which may be unknown and so empty; or nothing for a certain object.
  std::optional<std::string> SourceOf(const std::string& name) const;

 private:
  WriteTxn& txn_;
  std::map<std::pair<uint32_t, std::string>, std::string> names_;  // By tree and wanted name.
  std::map<std::string, std::string> sources_;
};

class OrphanRescue {
 public:
  // `freed` is empty if it is not known which pages are free.
  OrphanRescue(const btree::PageReader& pages, const std::vector<bool>& freed, RowCopier& copier,
               WriteTxn& txn, UncertainNames& names)
      : pages_(pages),
        knows_freed_(!freed.empty()),
        copier_(copier),
        txn_(txn),
        names_(names),
        orphans_(FindOrphans(pages, copier.reached(), freed)) {}

  bool found_nothing() const { return orphans_.empty(); }

  // Looks for the rows that a walk of the object could not read.
  void FillGaps(const StoredObject& object, const std::vector<Fault>& gaps);

  // Looks for the objects, other than those `known`, that the catalog had under these names.
  void RecoverUnlisted(const KeyRanges& names, const std::vector<StoredObject>& known);

 private:
  std::map<uint32_t, StoredObject> ReadOldCatalogs(const KeyRanges& names);
  void Recover(const StoredObject& object);
  StoredObject Guess(uint32_t tree_id);

  // Turns to pages that are known to be out of date only if the others lack `enough` rows.
  std::vector<Fault> CopyLeaves(const StoredObject& object, KeyRanges wanted, uint64_t enough);
  void CopyIdLeaves(const StoredObject& index, const std::vector<Fault>& gaps);

  const btree::PageReader& pages_;
  bool knows_freed_;
  RowCopier& copier_;
  WriteTxn& txn_;
  UncertainNames& names_;
  Orphans orphans_;
  pager::Page page_;
};

}  // namespace ortet::internal
