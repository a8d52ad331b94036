#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "btree/edit/effort.h"
#include "btree/edit/subtree.h"
#include "btree/edit/tree_invariants.h"
#include "btree/node/mutable_node.h"
#include "btree/node/packer.h"
#include "btree/read/cursor.h"

namespace ortet::btree {

// Changes one tree, copying each page before its first change. It remembers where it last wrote,
// so a run of nearby or ascending keys needs no descent. After an exception the tree is unusable.
//
// writer.cc changes entries; rebalance.cc keeps the nodes between a quarter full and full;
// merge.cc adds sorted runs; repack.cc fills and moves nodes.
class Writer : private Cursor {
 public:
  Writer() = default;
  Writer(PageStore& store, PageKind kind, const Subtree& root, uint32_t tree_id) {
    Reset(store, kind, root, tree_id);
  }

  // Needed too after the tree is sealed, and after a savepoint is set or rolled back to.
  void Reset(PageStore& store, PageKind kind, const Subtree& root, uint32_t tree_id) {
    tree_ = {&store, kind, root};
    store_ = &store;
    tree_id_ = tree_id;
    Unposition();
  }

  using Cursor::tree;
  const Subtree& root() const { return tree_.root; }
  PageStore& store() const { return *store_; }
  uint32_t tree_id() const { return tree_id_; }

  // Arguments may point into the tree's own pages.
  void Put(std::string_view key, std::string_view value) { PutHere(Seek(key), key, value); }
  bool Erase(std::string_view key) {
    const bool found = Seek(key);
    if (found) EraseCurrent();
    return found;
  }

  // The quick way to add a table's new last row, straight after the one before. If it returns
  // false, nothing has changed and the row takes the usual way.
  [[gnu::always_inline]] bool TryAppend(std::string_view key, std::string_view value) {
    if (appends_.leaf == nullptr || value.size() > kMaxInlineValue) return false;
    assert(positioned_ && appends_.leaf == &leaf().page() && !IsWeighted(tree_.kind));
    MutableNode node(*appends_.leaf);
    const int end = node.count();
    if (!node.EndsBelow(key) || !node.TryAdd(end, {key, value})) return false;
    for (char* const count : std::span(appends_.counts).first(path_.height - 1)) AddTo(count, 1);
    tree_.root.weight = ++tree_.root.count;
    return true;
  }

  // Call after inserting a table's last row, so that TryAppend can add the next.
  void ExpectAppends();

  // Puts the first few of these rows in a table, at least one, and returns how many. Their keys
  // ascend, and they lie outside the tree's pages.
  size_t PutSome(std::span<const Entry> rows);

  // Returns the count and weight erased.
  Subtree EraseRange(std::string_view begin, std::optional<std::string_view> end);

  // For a change that depends on what is there: position, look, then make at most one change.
  bool Seek(std::string_view key) {
    if (last_leaf_ != nullptr && &leaf().page() == last_leaf_ && leaf().EndsBelow(key)) {
      set_index(leaf().count());
      return false;
    }
    return Search(key);
  }
  bool SeekFloor(std::string_view key) { return Seek(key) || Retreat(); }
  bool clustered() const { return clustered_; }
  void SeekLast();  // The tree is not empty.
  bool AtEnd() const { return index() == leaf().count() && InLastLeaf(); }
  bool AtLast() const { return index() + 1 == leaf().count() && InLastLeaf(); }
  using Cursor::Key, Cursor::Value;

  // After a Seek for this key that failed. If `room` is not 0 the key is above all others, and
  // starts a new leaf unless the last has that many bytes free.
  void Insert(std::string_view key, std::string_view value, size_t room = 0);
  // A nested tree in the old value passes to the caller.
  void Replace(std::string_view value);
  void EraseCurrent();
  // `found` is what the Seek for this key returned.
  void PutHere(bool found, std::string_view key, std::string_view value) {
    if (found) return Replace(value);
    Insert(key, value);
  }

  // For a change to an inline value that keeps its size. AddWeight then reports what it gained.
  char* ValueInPlace() {
    assert(positioned_);
    MakeLeafWritable();
    return WritableAt(0).ValueAddress(index());
  }
  void AddWeight(uint64_t gain) { AddToTotals(0, 0, gain); }

  // Whether the last id added to a nested tree was its highest. NestedWriters do not last to tell.
  bool nested_appending = false;

  // For a sweep, which goes on after changes that leave each entry its size.
  using Cursor::Advance, Cursor::index, Cursor::leaf, Cursor::Settle;

  // Give new places to the path's nodes and separators, and to the current entry's extents.
  void MovePath(const ShouldMove& should_move, Effort& effort);
  void MoveExtents(const ShouldMove& should_move, Effort& effort, int level = 0);

  // Fills a few nodes of this level, from the key's on. Returns the key to go on from, if any.
  std::optional<std::string> PackSiblings(std::string_view key, int level, Effort& effort);

  // Appends the leaf that `source` is at the start of, and a few more, and moves `source` past
  // them. False, with nothing done, if their entries must go one by one.
  bool AppendLeaves(Cursor& source);

 private:
  // A node that has been built, and the stored key that separates it from the one before.
  struct Built {
    std::string separator;
    Subtree subtree;
  };
  // Nodes that take the place of children [first, first + replaced) of the path's next node up.
  struct Replacement {
    int first = 0;
    int replaced = 0;
    absl::InlinedVector<Built, 3> nodes;
  };

  Node NodeAt(int level) const { return path_.NodeAt(level); }
  MutableNode WritableAt(int level) const {
    return MutableNode(const_cast<Page&>(*path_.steps[level].page));
  }
  bool IsRoot(int level) const { return level + 1 == path_.height; }
  int IndexInParent(int level) const { return IsRoot(level) ? 0 : path_.steps[level + 1].index; }

  void Unposition() {
    positioned_ = false;
    writable_leaf_ = last_leaf_ = appends_.leaf = nullptr;
  }
  bool InLastLeaf() const { return &leaf().page() == last_leaf_ || OnRightEdge(0); }

  bool Search(std::string_view key);
  std::string_view StoreKey(std::string_view key, KeyBuffer& buffer);
  Entry StoreValue(std::string_view value, ExtentRef& extent);
  void MakePathWritable(int level);
  void MakeLeafWritable() {
    if (&leaf().page() != writable_leaf_) MakePathWritable(0);
  }
  void AddToTotals(int level, uint64_t count, uint64_t weight) {
    assert(IsWritableFrom(*store_, tree_, path_, level + 1));
    for (const int height = path_.height; ++level < height;) {
      WritableAt(level).AddToChild(path_.steps[level].index, count, weight);
    }
    tree_.root.count += count;
    tree_.root.weight += weight;
  }
  void EraseEntries(int level, int begin, int end);
  void GrowRoot();

  // The path must be writable from `level` up, and its totals must include the change already.
  void InsertEntries(int level, int index, std::span<const Entry> entries);
  void RemoveEntries(int level, int begin, int end);
  void FixIfUnderfull(int level);

  Replacement MakeRoomFor(int level, int index, std::span<const Entry> entries);
  Replacement StartLeaf(const Entry& entry);
  Replacement JoinWithSibling(int level);
  int EmptierSibling(int level) const;
  void PackPair(Packer& packer, int level, int sibling, int index, std::span<const Entry> entries,
                KeyBuffer& separator) const;
  Replacement Rebuild(int level, int first, int replaced, const Packer& packer,
                      const Packer::Cuts& cuts);
  Subtree BuildNode(const Packer& packer, int begin, int end);
  std::string Separator(const Packer& packer, int level, int cut);
  void LinkIntoParent(int level, const Replacement& replacement);
  void ShrinkRoot();

  size_t CountForLeaf(std::span<const Entry> rows) const;
  bool IsForNextLeaf(const Entry& row) const;
  size_t MergeIntoLeaf(std::span<const Entry> rows, size_t in_leaf, bool fills_left);
  void AddMerged(Packer& packer, std::span<const Entry> rows);

  // The least key that leads past the child that the path takes at `level`.
  std::optional<std::string_view> StoredKeyAfter(int level, KeyBuffer& buffer) const;
  std::optional<std::string> KeyAfter(int level) const;

  PageStore* store_ = nullptr;
  uint32_t tree_id_ = 0;
  bool positioned_ = false;     // The path is that of the tree as it is now.
  bool clustered_ = false;      // The last two seeks ended in one leaf.
  bool left_unfilled_ = false;  // PutSome left room in the leaf before that of its next row.
  const Page* writable_leaf_ = nullptr;  // Null unless positioned_: one known to be writable.
  const Page* last_leaf_ = nullptr;      // Likewise: one known to be the tree's last.

  // Likewise: the last leaf, writable, and where each node above it counts its rows.
  struct {
    Page* leaf = nullptr;
    std::array<char*, kMaxHeight> counts;
  } appends_;
};

}  // namespace ortet::btree
