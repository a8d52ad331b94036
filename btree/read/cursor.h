#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "btree/node/damage_signs.h"
#include "btree/read/search.h"

namespace ortet::btree {

// A position in a gap between two entries of a tree, or at either end. It must be positioned by
// one of the Seek calls first, and again after the tree changes.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(const Tree& tree) : tree_(tree) {}

  void Reset(const Tree& tree) { tree_ = tree; }
  const Tree& tree() const { return tree_; }

  // To the gap before the first key that is not below `key`. Returns whether that key is equal.
  bool Seek(std::string_view key) {
    ForgetScan();
    return tree_.root.count != 0 ? Descend(tree_, key, path_) : SeekInEmptyTree();
  }

  // The same, for a cursor that is positioned and probably near.
  bool SeekNearby(std::string_view key);

  // To before the last key that is not above `key`. If there is none: false, at the start.
  bool SeekFloor(std::string_view key) { return Seek(key) || Retreat(); }

  void SeekEnd();

  // To before the entry that holds unit `n` of the tree's count or weight, which is below the
  // total. Returns how many of the entry's units precede that one.
  uint64_t SeekUnit(uint64_t Subtree::* measure, uint64_t n);

  // The count and weight of the entries before the gap.
  Subtree TotalBefore() const;

  // Makes the entry after the gap the current one, crossing to the next leaf if need be. False at
  // the end of the tree.
  bool Settle() { return index() < leaf().count() || CrossLeaf(1); }

  // Past the current entry.
  bool Advance() {
    Skip(1);
    return Settle();
  }

  // Back over one entry, which becomes the current one. False at the start of the tree.
  bool Retreat() {
    if (index() == 0 && !CrossLeaf(-1)) return false;
    Skip(-1);
    return true;
  }

  // To the near end of the leaf that follows (1) or precedes (-1). If there is none: false, and
  // the cursor stays.
  bool CrossLeaf(int direction);

  Node leaf() const { return Node(*path_.steps[0].page); }
  int index() const { return path_.steps[0].index; }
  // Moves over entries of the leaf, backwards if `count` is negative.
  void Skip(int count) { set_index(index() + count); }
  void set_index(int index) {
    assert(UnlessDamaged(index >= 0 && index <= leaf().count()));
    path_.steps[0].index = index;
  }

  // Of the current entry.
  std::string_view Key(KeyBuffer& buffer) const {
    assert(UnlessDamaged(index() < leaf().count()));
    CheckEntry(*tree_.pages, leaf().page(), index());
    return WholeKey(*tree_.pages, leaf().StoredKey(index(), buffer));
  }
  std::string_view Value() const {
    assert(UnlessDamaged(index() < leaf().count()));
    CheckEntry(*tree_.pages, leaf().page(), index());
    return leaf().Value(*tree_.pages, index());
  }

  // Looks for signs of damage, for a scan that is to end at this gap of the leaf.
  void CheckEnd(Gap gap);

  // Verifies the path's nodes from the root down to `level`, however lately that was done.
  void ConfirmPath(int level = 0) const;

 protected:
  PageRef RefAt(int level) const { return path_.SubtreeAt(tree_, level).ref; }
  void Confirm(int level) const { tree_.pages->Confirm(RefAt(level)); }

  // Whether the path takes the last child of every node above `level`.
  bool OnRightEdge(int level) const;

  Tree tree_;
  Path path_;

 private:
  bool SeekInEmptyTree();
  template <typename Choose>
  void DescendBy(Choose choose);
  void LookAhead(int direction);
  void ForgetScan() {
    leaves_passed_ = 0;
    parent_ = Parent::kUnconfirmed;
  }
  void CheckParent(int index, PageRef leaf);
  void LeaveParent();

  // A step to a sibling leaf may show a sign of damage in their parent. Confirming at each would
  // slow a scan, so that is done at the first, and if there are more, again when the scan leaves
  // it.
  enum class Parent : uint8_t { kUnconfirmed, kConfirmed, kInDoubt };
  Parent parent_ = Parent::kUnconfirmed;

  uint32_t leaves_passed_ = 0;  // Since the last Seek: the longer the scan, the further it reads.
  int leaves_requested_ = 0;    // How many of the coming leaves are on their way from the disk.
};

// The count and weight of the keys in [begin, end). `confirm` verifies all that they rest on.
Subtree TotalInRange(const Tree& tree, std::string_view begin, std::optional<std::string_view> end,
                     bool confirm = false);

}  // namespace ortet::btree
