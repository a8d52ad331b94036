#include "btree/cursor.h"

#include <algorithm>
#include <array>

#include "pager/disk_activity.h"

namespace ortet::btree {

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
  set_index(gap.index);
  return gap.found;
}

template <typename Choose>
void Cursor::DescendBy(Choose choose) {
  leaves_passed_ = 0;
  if (tree_.root.count == 0) {
    SeekInEmptyTree();
    return;
  }
  Node node = ReadRoot(*tree_.pages, tree_.root.ref, tree_.kind);
  path_.height = node.level() + 1;
  while (true) {
    const int index = choose(node);
    path_.steps[node.level()] = {&node.page(), index};
    if (node.is_leaf()) return;
    node = ReadChild(*tree_.pages, node, index);
  }
}

void Cursor::SeekEnd() {
  DescendBy([](Node node) { return node.is_leaf() ? node.count() : node.count() - 1; });
}

uint64_t Cursor::SeekUnit(uint64_t Subtree::* measure, uint64_t n) {
  DescendBy([&](Node node) {
    for (int i = 0; i < node.count(); ++i) {
      const uint64_t units = node.Total(i, i + 1).*measure;
      if (n < units) return i;
      n -= units;
    }
    pager::ThrowDamage(node.page().number, "it holds less than its parent counts");
  });
  if (path_.height == 0) ThrowMalformed("an empty tree has a weight");
  return n;
}

Subtree Cursor::TotalBefore() const {
  Subtree total;
  for (int level = 0; level < path_.height; ++level) {
    const Subtree part = Node(*path_.steps[level].page).Total(0, path_.steps[level].index);
    total.count += part.count;
    total.weight += part.weight;
  }
  return total;
}

bool Cursor::OnRightEdge(int level) const {
  while (++level < path_.height) {
    if (path_.steps[level].index != Node(*path_.steps[level].page).count() - 1) return false;
  }
  return true;
}

bool Cursor::CrossLeaf(int direction) {
  int level = 1;
  for (; level < path_.height; ++level) {
    const int next = path_.steps[level].index + direction;
    if (next >= 0 && next < Node(*path_.steps[level].page).count()) break;
  }
  if (level >= path_.height) return false;
  if (level > 1 || leaves_passed_ == 0) leaves_requested_ = 0;
  path_.steps[level].index += direction;
  for (; level > 0; --level) {
    if (level == 1) LookAhead(direction);
    const Node child =
        ReadChild(*tree_.pages, Node(*path_.steps[level].page), path_.steps[level].index);
    const int end = child.is_leaf() ? child.count() : child.count() - 1;
    path_.steps[level - 1] = {&child.page(), direction > 0 ? 0 : end};
  }
  return true;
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
      (pages.Peek(parent.Child(index).ref) == nullptr || pager::PagesAreBeingEvicted())) {
    std::array<pager::PageNumber, kMaxReadAhead> coming;
    leaves_requested_ =
        std::min<int>({remaining, static_cast<int>(4 * leaves_passed_), kMaxReadAhead});
    const int first = direction > 0 ? index : index + 1 - leaves_requested_;
    size_t count = 0;
    for (int i = first; i < first + leaves_requested_; ++i) {
      if (const PageRef ref = parent.Child(i).ref; !ref.dirty()) coming[count++] = ref.page;
    }
    pages.ReadAhead({coming.data(), count});
  }
  leaves_requested_ = std::max(leaves_requested_ - 1, 0);

  if (remaining > 1) {
    Prefetch<pager::kPageSize / kCacheLine>(pages.Locate(parent.Child(index + direction).ref));
  }
}

Subtree TotalInRange(const Tree& tree, std::string_view begin,
                     std::optional<std::string_view> end) {
  if (end && *end <= begin) return {};
  const auto total_before = [&](std::string_view key) {
    Cursor cursor(tree);
    cursor.Seek(key);
    return cursor.TotalBefore();
  };
  const Subtree low = begin.empty() ? Subtree{} : total_before(begin);
  const Subtree high = end ? total_before(*end) : tree.root;
  return {{}, high.count - low.count, high.weight - low.weight};
}

}  // namespace ortet::btree
