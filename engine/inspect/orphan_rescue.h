// The part of a salvage that looks for rows without a path from the root.
#pragma once

#include <map>
#include <vector>

#include "engine/inspect/orphans.h"
#include "engine/inspect/row_copier.h"
#include "engine/inspect/uncertain_names.h"

namespace ortet::internal {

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
