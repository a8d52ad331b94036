#include "btree/read/cursor.h"

#include <algorithm>
#include <utility>

#include "btree/read/path_invariants.h"
#include "btree/read/read_ahead.h"
#include "pager/os/disk_activity.h"

namespace ortet::btree {
namespace {

// A damaged count gives no sign, so such a node must be confirmed before its counts are used.
bool HoldsCounts(Node node) { return !node.is_leaf() || IsWeighted(node.kind()); }

}  // namespace

bool Cursor::SeekInEmptyTree() {
  static constexpr Page kEmptyLeaf{};
  path_.height = 0;
  path_.steps[0] = {&kEmptyLeaf, 0};
  return false;
}

bool Cursor::SeekNearby(std::string_view key) {
  const Gap gap = SearchLeaf(*tree_.pages, leaf(), key);
  const bool inside =
      gap.found || (gap.index > 0 && (gap.index < leaf().count() || OnRightEdge(0)));
  if (!inside) return Seek(key);
  if (!gap.found) CheckGap(*tree_.pages, leaf().page(), gap);
  set_index(gap.index);
  return gap.found;
}

template <typename Choose>
void Cursor::DescendBy(Choose choose) {
  ForgetScan();
  if (tree_.root.count == 0) {
    SeekInEmptyTree();
    return;
  }
  PageRef ref = tree_.root.ref;
  Node node = ReadRoot(*tree_.pages, ref, tree_.kind);
  path_.height = node.level() + 1;
  for (int level = path_.height - 1;; --level) {
    const int index = choose(node, ref);
    path_.steps[level] = {&node.page(), index};
    if (level == 0) return;
    ref = node.Child(index).ref;
    node = ReadUnder(tree_, node, ref, level - 1);
  }
}

void Cursor::SeekEnd() {
  DescendBy([](Node node, PageRef) { return node.is_leaf() ? node.count() : node.count() - 1; });
  ConfirmRoute(*tree_.pages, path_);
}

uint64_t Cursor::SeekUnit(uint64_t Subtree::* measure, uint64_t n) {
  DescendBy([&](Node node, PageRef ref) {
    if (HoldsCounts(node)) tree_.pages->Confirm(ref);
    for (int i = 0; i < node.count(); ++i) {
      const uint64_t units = node.Total(i, i + 1).*measure;
      if (n < units) return i;
      n -= units;
    }
    pager::ThrowDamage(ref.page, "it holds less than its parent counts");
  });
  if (path_.height == 0) ThrowMalformed("an empty tree has a weight");
  return n;
}

Subtree Cursor::TotalBefore() const {
  assert(PathIsLinked(tree_, path_));
  Subtree total;
  for (int level = path_.height - 1; level >= 0; --level) {
    const Node node = path_.NodeAt(level);
    const int index = path_.steps[level].index;
    if (index != 0 && HoldsCounts(node)) Confirm(level);
    total.Add(node.Total(0, index));
  }
  return total;
}

void Cursor::ConfirmPath(int level) const {
  for (int above = path_.height - 1; above >= level; --above) Confirm(above);
}

void Cursor::CheckEnd(Gap gap) {
  if (!gap.found) CheckGap(*tree_.pages, leaf().page(), gap);
  LeaveParent();
  // After so many, the time that this takes is not felt.
  constexpr uint32_t kLongScan = 16;
  if (std::exchange(leaves_passed_, 0) >= kLongScan) Confirm(0);
}

bool Cursor::OnRightEdge(int level) const {
  while (++level < path_.height) {
    if (path_.steps[level].index != Node(*path_.steps[level].page).count() - 1) return false;
  }
  return true;
}

bool Cursor::CrossLeaf(int direction) {
  if (path_.height == 0) return false;
  // The nodes may have been damaged while the cursor stood in them, and seem to end too soon.
  if (static_cast<uint64_t>(leaf().count()) != path_.SubtreeAt(tree_, 0).count) ConfirmPath();
  int level = 1;
  for (; level < path_.height; ++level) {
    const int next = path_.steps[level].index + direction;
    if (next >= 0 && next < path_.NodeAt(level).count()) break;
    if (level == 1) LeaveParent();
    if (tree_.pages->Peek(RefAt(level)) == nullptr) ConfirmPath(level);
  }
  if (level >= path_.height) return false;
  if (level > 1 || leaves_passed_ == 0) leaves_requested_ = 0;
  path_.steps[level].index += direction;
  for (; level > 0; --level) {
    const int index = path_.steps[level].index;
    const PageRef ref = path_.NodeAt(level).Child(index).ref;
    if (level > 1) {
      Confirm(level);
    } else {
      CheckParent(index, ref);
      LookAhead(direction);
    }
    const Node child = ReadNode(*tree_.pages, ref, tree_.kind, level - 1);
    const int end = level == 1 ? child.count() : child.count() - 1;
    path_.steps[level - 1] = {&child.page(), direction > 0 ? 0 : end};
  }
  assert(PathIsLinked(tree_, path_));
  return true;
}

inline void Cursor::CheckParent(int index, PageRef leaf) {
  if (CellFollowsPrevious(*path_.steps[1].page, index) && tree_.pages->HasSeen(leaf)) return;
  if (parent_ == Parent::kUnconfirmed) Confirm(1);
  parent_ = parent_ == Parent::kUnconfirmed ? Parent::kConfirmed : Parent::kInDoubt;
}

void Cursor::LeaveParent() {
  if (std::exchange(parent_, Parent::kUnconfirmed) == Parent::kInDoubt) Confirm(1);
}

// Runs as the cursor is about to enter a leaf. A short scan is left alone.
void Cursor::LookAhead(int direction) {
  constexpr uint32_t kMaxReadAhead = 128;
  leaves_passed_ = std::min(leaves_passed_ + 1, kMaxReadAhead);
  if (leaves_passed_ < 2) return;
  const PageSource& pages = *tree_.pages;
  const Node parent(*path_.steps[1].page);
  const int index = path_.steps[1].index;
  const int remaining = direction > 0 ? parent.count() - index : index + 1;

  if (leaves_requested_ == 0 &&
      (!pages.HasSeen(parent.Child(index).ref) || pager::PagesAreBeingEvicted())) {
    leaves_requested_ =
        std::min<int>({remaining, static_cast<int>(4 * leaves_passed_), kMaxReadAhead});
    const int first = direction > 0 ? index : index + 1 - leaves_requested_;
    ReadChildrenAhead(pages, parent, first, first + leaves_requested_, /*even_if_seen=*/true);
  }
  leaves_requested_ = std::max(leaves_requested_ - 1, 0);

  if (remaining > 1) {
    Prefetch<pager::kPageSize / kCacheLine>(pages.Locate(parent.Child(index + direction).ref));
  }
}

Subtree TotalInRange(const Tree& tree, std::string_view begin, std::optional<std::string_view> end,
                     bool confirm) {
  if (end && *end <= begin) return {};
  const auto total_before = [&](std::string_view key) {
    Cursor cursor(tree);
    cursor.Seek(key);
    if (confirm) cursor.ConfirmPath();
    return cursor.TotalBefore();
  };
  const Subtree low = begin.empty() ? Subtree{} : total_before(begin);
  const Subtree high = end ? total_before(*end) : tree.root;
  return {{}, high.count - low.count, high.weight - low.weight};
}

}  // namespace ortet::btree
