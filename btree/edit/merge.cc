// The part of Writer that merges a sorted run of rows into a table's leaves.
#include <algorithm>
#include <utility>

#include "btree/edit/writer.h"

namespace ortet::btree {
namespace {

// A leaf is laid out afresh for this many rows if they overflow it, and otherwise for this many
// plus an eighth of its entries.
constexpr size_t kRowsWorthMerging = 3;

// Bounds the number of leaves that one step adds to their parent.
constexpr size_t kMostMergedBytes = 16 * pager::kPageSize;

bool IsInline(const Entry& row) {
  return row.key.size() <= kMaxShortKey && row.value.size() <= kMaxInlineValue;
}

}  // namespace

size_t Writer::PutSome(std::span<const Entry> rows) {
  assert(!rows.empty() && !IsWeighted(tree_.kind));
  const bool fills_left = std::exchange(left_unfilled_, false);
  const Entry& first = rows.front();
  const bool found = Seek(first.key);
  if ((!found || fills_left) && path_.height != 0 && IsInline(first)) {
    const size_t count = CountForLeaf(rows);
    const bool many = count >= kRowsWorthMerging + leaf().count() / 8;
    const size_t bytes = count * (kEntryOverhead + first.key.size() + first.value.size());
    // Where rows are far apart, shifting to a sibling as Insert does fills leaves better.
    const bool overflows =
        count >= kRowsWorthMerging && leaf().used_bytes() + bytes > kNodeCapacity;
    if (fills_left || many || overflows) return MergeIntoLeaf(rows, count, fills_left);
  }
  PutHere(found, first.key, first.value);
  return 1;
}

// How many of the first rows belong in the path's leaf. The first does.
size_t Writer::CountForLeaf(std::span<const Entry> rows) const {
  KeyBuffer buffer;
  const std::optional<std::string_view> end = StoredKeyAfter(1, buffer);
  if (!end) return rows.size();
  const auto belongs = [&](const Entry& row) { return row.key < *end; };
  // Most often they are few, so the search widens from the start.
  size_t bound = 1;
  while (bound < rows.size() && belongs(rows[bound])) bound = std::min(2 * bound, rows.size());
  const std::span later = rows.subspan(1, bound - 1);
  return 1 + (std::ranges::partition_point(later, belongs) - later.begin());
}

// Whether a row that is beyond the path's leaf can be merged into its next sibling.
bool Writer::IsForNextLeaf(const Entry& row) const {
  if (IsRoot(0) || !IsInline(row)) return false;
  const int after_next = path_.steps[1].index + 2;
  KeyBuffer buffer;
  return after_next < NodeAt(1).count() && row.key < NodeAt(1).StoredKey(after_next, buffer);
}

// Merges some of the first `in_leaf` rows into full leaves, and returns how many. The last leaf is
// left for the next call to fill, or if no row will, is evened out with the one before. Otherwise
// each run would split a nearly empty leaf off a full one.
size_t Writer::MergeIntoLeaf(std::span<const Entry> rows, size_t in_leaf, bool fills_left) {
  ConfirmPath();
  const Node node = leaf();
  const int own = IndexInParent(0);
  const int first = fills_left && own > 0 ? own - 1 : own;
  Packer packer(tree_.kind, 0, tree_id_);
  if (first != own) packer.AddNode(ReadConfirmedChild(*store_, NodeAt(1), first));
  const int count_before = packer.size() + node.count();

  size_t count = 0;
  const size_t most = std::min<size_t>(in_leaf, packer.room() - node.count());
  for (size_t bytes = 0; count < most && bytes < kMostMergedBytes && IsInline(rows[count]);
       ++count) {
    bytes += rows[count].key.size() + rows[count].value.size();
  }
  AddMerged(packer, rows.first(count));

  Packer::Cuts cuts = packer.CutFull(node.count());
  const size_t last_size =
      packer.NodeSize(cuts.size() > 1 ? cuts[cuts.size() - 2] : 0, packer.size());
  const bool goes_on_here = count < in_leaf && IsInline(rows[count]);
  const bool goes_on_next = count == in_leaf && count < rows.size() && IsForNextLeaf(rows[count]);
  if (!goes_on_here && !goes_on_next && last_size < kNodeCapacity / 2) packer.EvenOutLastTwo(cuts);

  MakePathWritable(1);
  const int added = packer.size() - count_before;
  AddToTotals(0, added, added);
  LinkIntoParent(0, Rebuild(0, first, own - first + 1, packer, cuts));
  left_unfilled_ = goes_on_next && last_size < kNodeCapacity * 7 / 8;
  return count;
}

// Adds the path's leaf with these rows put in it, and frees the values that they replace.
void Writer::AddMerged(Packer& packer, std::span<const Entry> rows) {
  const Node node = leaf();
  const size_t count = rows.size();
  assert(std::ranges::adjacent_find(rows, std::greater_equal(), &Entry::key) == rows.end());
  int kept = 0;  // The leaf's entries before this one are in the packer, or replaced.
  KeyBuffer buffer;
  for (size_t i = 0; i < count;) {
    const Gap gap = SearchLeaf(*store_, node, rows[i].key);
    if (gap.index < kept) ThrowMalformed("keys are out of order");
    packer.Add(node, kept, gap.index);
    kept = gap.index + (gap.found ? 1 : 0);
    if (const auto old = gap.found ? node.ValueExtent(gap.index) : std::nullopt) {
      store_->FreeExtent(*old);
    }
    const bool is_last = kept == node.count();
    const std::string_view next = is_last ? std::string_view() : node.StoredKey(kept, buffer);
    do {
      packer.Add(rows[i++]);
    } while (i < count && (is_last || rows[i].key < next));
  }
  packer.Add(node, kept, node.count());
}

}  // namespace ortet::btree
