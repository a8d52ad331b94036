#include "engine/inspect/orphan_rescue.h"

#include "absl/strings/str_cat.h"
#include "btree/ids/byte_set.h"

namespace ortet::internal {

using pager::PageKind;

void OrphanRescue::FillGaps(const StoredObject& object, const std::vector<Fault>& gaps) {
  const bool is_index = object.entry.kind == ObjectKind::kIndex;
  KeyRanges wanted;
  uint64_t rows = 0;
  std::vector<Fault> id_gaps;
  for (const Fault& gap : gaps) {
    if (is_index && gap.single_key()) {
      id_gaps.push_back(gap);
    } else {
      wanted.Add(gap.keys);
      rows += gap.rows;
    }
  }
  const std::vector<Fault> more = CopyLeaves(object, std::move(wanted), rows);
  id_gaps.insert(id_gaps.end(), more.begin(), more.end());
  if (is_index && !gaps.empty()) CopyIdLeaves(object, id_gaps);
}

// A leaf speaks for all keys from its first to its last, so older ones cannot bring back a row that
// it lacks. Leaves of one transaction may be versions of each other, in an order that is unknown.
std::vector<Fault> OrphanRescue::CopyLeaves(const StoredObject& object, KeyRanges wanted,
                                            uint64_t enough) {
  Destination to(txn_, object.entry, [&] { return names_.For(object); });
  const uint64_t start = copier_.rows_copied();
  std::vector<Fault> faults;
  std::vector<KeyRange> spoken_for;
  const Orphan* previous = nullptr;
  for (const Orphan& orphan : orphans_[object.entry.tree_id]) {
    if (orphan.kind != object.entry.page_kind()) continue;
    const bool first_freed = orphan.freed && (previous == nullptr || !previous->freed);
    if (first_freed && copier_.rows_copied() - start >= enough) break;
    if (previous != nullptr && previous->birth != orphan.birth) {
      for (const KeyRange& range : std::exchange(spoken_for, {})) wanted.Remove(range);
    }
    if (wanted.empty()) break;
    previous = &orphan;
    const std::optional<btree::Node> leaf = Reread(pages_, orphan, page_);
    if (!leaf) continue;
    std::optional<KeyRange> span;
    for (Fault& fault : copier_.CopyLeaf(object, *leaf, wanted, to, span)) {
      if (fault.single_key()) faults.push_back(std::move(fault));
    }
    if (span) spoken_for.push_back(*std::move(span));
  }
  return faults;
}

// A leaf of ids does not say whose they are. They go to a key if only that one lacks ids, and at
// least as many; otherwise to an index of their own, under the numbers of their pages.
void OrphanRescue::CopyIdLeaves(const StoredObject& index, const std::vector<Fault>& gaps) {
  std::vector<Orphan> leaves;
  uint64_t ids = 0;
  for (const Orphan& orphan : orphans_[index.entry.tree_id]) {
    if (orphan.kind != index.identity().id_kind || orphan.freed) continue;
    const std::optional<btree::Node> leaf = Reread(pages_, orphan, page_);
    if (!leaf || copier_.reached()[pager::Number(page_.number)]) continue;
    if (!btree::DamageFrom([&] { ids += DescribeNode(*leaf).rows; })) leaves.push_back(orphan);
  }
  const bool keyed = gaps.size() == 1 && ids <= gaps[0].rows;
  CatalogEntry entry = index.entry;
  if (!keyed) entry.key.clear();
  Destination to(txn_, entry, [&] {
    return keyed ? names_.For(index) : names_.For(index, ".keyless.uncertain");
  });
  for (const Orphan& orphan : leaves) {
    const std::string key =
        keyed ? gaps[0].keys.begin : absl::StrCat("page ", pager::Number(orphan.position));
    if (const auto leaf = Reread(pages_, orphan, page_)) copier_.CopyIds(index, *leaf, key, to);
  }
}

// Of the entries that one transaction wrote for a tree as it spilled, the last is likely the
// largest.
std::map<uint32_t, StoredObject> OrphanRescue::ReadOldCatalogs(const KeyRanges& names) {
  std::map<uint32_t, StoredObject> objects;
  for (const Orphan& orphan : orphans_[kCatalogTreeId]) {
    if (orphan.kind != PageKind::kRows) continue;
    const std::optional<btree::Node> leaf = Reread(pages_, orphan, page_);
    if (!leaf) continue;
    for (const StoredObject& object : TreeReader(pages_).ReadCatalogOrphan(*leaf)) {
      const std::vector<Orphan>& leaves = orphans_[object.entry.tree_id];
      const bool in_use = !orphan.freed || (!leaves.empty() && !leaves[0].freed);
      const bool is_sequence = object.entry.kind == ObjectKind::kSequence;
      if (!names.Contains(object.name) || !(in_use || is_sequence)) continue;
      StoredObject& best = objects.try_emplace(object.entry.tree_id, object).first->second;
      if (best.listed_at == object.listed_at && best.entry.tree.weight < object.entry.tree.weight) {
        best = object;
      }
    }
  }
  return objects;
}

// The entry's root is followed unless one of the tree's leaves was written after the entry.
void OrphanRescue::Recover(const StoredObject& object) {
  Destination to(txn_, object.entry, [&] { return names_.For(object); });
  to.Open();
  const std::vector<Orphan>& leaves = orphans_[object.entry.tree_id];
  if (leaves.empty() || leaves[0].birth <= object.listed_at) {
    return FillGaps(object, copier_.CopyTree(object, to));
  }
  KeyRanges everything;
  everything.Add({});
  const std::vector<Fault> gaps = CopyLeaves(object, everything, 0);
  if (object.entry.kind == ObjectKind::kIndex && (knows_freed_ || !gaps.empty())) {
    CopyIdLeaves(object, gaps);
  }
}

// A tree whose name and types are lost is taken to hold raw bytes.
StoredObject OrphanRescue::Guess(uint32_t tree_id) {
  const Orphan& newest = orphans_[tree_id][0];
  PageKind id_kind = newest.kind;
  if (const auto leaf = Reread(pages_, newest, page_); leaf && newest.kind == PageKind::kIndex) {
    id_kind = btree::GuessIdKind(*leaf);
  }
  StoredObject object;
  object.entry.kind = newest.kind == PageKind::kRows ? ObjectKind::kTable : ObjectKind::kIndex;
  object.entry.id = id_kind == PageKind::kByteIds ? IdType::kBytes : IdType::kInteger;
  object.entry.tree_id = tree_id;
  return object;
}

void OrphanRescue::RecoverUnlisted(const KeyRanges& names, const std::vector<StoredObject>& known) {
  std::map<uint32_t, StoredObject> objects = ReadOldCatalogs(names);
  for (const auto& [tree_id, leaves] : orphans_) {
    const bool in_use = tree_id != kCatalogTreeId && !leaves.empty() && !leaves[0].freed;
    if (in_use && !objects.contains(tree_id)) objects.emplace(tree_id, Guess(tree_id));
  }
  for (const StoredObject& object : known) objects.erase(object.entry.tree_id);
  // Where a name was dropped and used again, the later tree gets the plainer name.
  for (auto each = objects.rbegin(); each != objects.rend(); ++each) Recover(each->second);
}

}  // namespace ortet::internal
