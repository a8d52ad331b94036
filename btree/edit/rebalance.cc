// The part of Writer that splits, joins and shifts between nodes.
#include <algorithm>
#include <utility>

#include "btree/edit/writer.h"

namespace ortet::btree {
namespace {

constexpr size_t kUnderfull = kNodeCapacity / 4;

// A node is rebuilt only if that leaves this much room in it, so that the cost is spread over
// several later inserts.
constexpr size_t kRoomWorthMaking = 192;

}  // namespace

// Puts a node with no entries above the root, or in place of none.
void Writer::GrowRoot() {
  if (path_.height == kMaxHeight) ThrowMalformed("a tree is too deep");
  Page& page = store_->Allocate(tree_.root.ref);
  MutableNode::Format(page, tree_.kind, path_.height, tree_id_);
  path_.steps[path_.height++] = {&page, 0};
}

void Writer::ShrinkRoot() {
  Unposition();
  Node node = ReadRoot(*store_, root().ref, tree_.kind);
  while (!node.is_leaf() && node.count() == 1) {
    const PageRef child_ref = node.Child(0).ref;
    const Node child = ReadChild(*store_, node, 0);
    store_->Free(root().ref, node.page());
    tree_.root.ref = child_ref;
    node = child;
  }
}

void Writer::InsertEntries(int level, int index, std::span<const Entry> entries) {
  assert(IsWritableFrom(*store_, tree_, path_, level));
  while (!entries.empty() && WritableAt(level).TryInsert(index, entries.front())) {
    entries = entries.subspan(1);
    ++index;
  }
  if (!entries.empty()) LinkIntoParent(level, MakeRoomFor(level, index, entries));
}

// What the entries owned has been released. A node left with none goes too.
void Writer::RemoveEntries(int level, int begin, int end) {
  MutableNode node = WritableAt(level);
  if (level > 0) Unposition();
  if (end - begin < node.count()) {
    node.Erase(begin, end);
    if (level == 0) return;
    if (begin == 0) {
      if (const auto extent = node.KeyExtent(0)) store_->FreeExtent(*extent);
      node.DropFirstKey();
    }
    if (IsRoot(level)) ShrinkRoot();
    return;
  }
  Unposition();
  store_->Free(RefAt(level), node.page());
  if (IsRoot(level)) {
    tree_.root = {};
    return;
  }
  const int child = path_.steps[level + 1].index;
  if (const auto extent = NodeAt(level + 1).KeyExtent(child)) store_->FreeExtent(*extent);
  RemoveEntries(level + 1, child, child + 1);
}

void Writer::FixIfUnderfull(int level) {
  if (IsRoot(level)) {
    if (level > 0) ShrinkRoot();
  } else if (NodeAt(level).used_bytes() < kUnderfull) {
    if (NodeAt(level + 1).count() == 1) return FixIfUnderfull(level + 1);
    LinkIntoParent(level, JoinWithSibling(level));
  }
}

// Judged by the parent's counts, which spares reading both.
int Writer::EmptierSibling(int level) const {
  assert(!IsRoot(level) && NodeAt(level + 1).count() > 1);
  const Node parent = NodeAt(level + 1);
  const int i = path_.steps[level + 1].index;
  if (i == 0) return 1;
  if (i + 1 == parent.count()) return i - 1;
  return parent.Child(i - 1).count <= parent.Child(i + 1).count ? i - 1 : i + 1;
}

// Adds the path's node, with `entries` inserted at `index`, and its sibling, in key order.
void Writer::PackPair(Packer& packer, int level, int sibling, int index,
                      std::span<const Entry> entries, KeyBuffer& separator) const {
  const Node parent = NodeAt(level + 1);
  const int own = path_.steps[level + 1].index;
  const int left = std::min(own, sibling);
  for (const int child : {left, left + 1}) {
    const Node node = child == own ? NodeAt(level) : ReadConfirmedChild(*store_, parent, child);
    const std::string_view key =
        child == left || level == 0 ? "" : parent.StoredKey(child, separator);
    packer.AddNode(node, key, child == own ? index : 0, child == own ? entries : entries.first(0));
  }
}

// Lays the node out afresh with entries that did not fit, alone, with a sibling or split in two.
Writer::Replacement Writer::MakeRoomFor(int level, int index, std::span<const Entry> entries) {
  const Node node = NodeAt(level);
  const int own = IndexInParent(level);
  const bool appending = index == node.count() && OnRightEdge(level);
  if (appending && level == 0 && node.count() != 0 &&
      node.used_bytes() + node.SizeOf(entries.front()) > kNodeCapacity) {
    return StartLeaf(entries.front());
  }
  size_t size = node.used_bytes();
  for (const Entry& entry : entries) size += kEntryOverhead + entry.value.size();
  const bool full = size + kRoomWorthMaking > kNodeCapacity;
  Packer packer(tree_.kind, level, tree_id_);

  // Shifting into a sibling before splitting fills pages better than the usual 69%.
  if (full && !appending && !IsRoot(level) && NodeAt(level + 1).count() > 1) {
    const int sibling = EmptierSibling(level);
    const size_t sibling_size = ReadChild(*store_, NodeAt(level + 1), sibling).used_bytes();
    if (size + sibling_size + 2 * kRoomWorthMaking <= 2 * kNodeCapacity) {
      KeyBuffer separator;
      PackPair(packer, level, sibling, index, entries, separator);
      return Rebuild(level, std::min(own, sibling), 2, packer, packer.CutInHalf());
    }
  }

  packer.AddNode(node, {}, index, entries);
  return Rebuild(level, own, 1, packer,
                 appending ? packer.CutFull() : packer.CutIfFull(kRoomWorthMaking / 2));
}

// Leaves the last leaf as it is, and puts the entry in a new one after it.
Writer::Replacement Writer::StartLeaf(const Entry& entry) {
  Unposition();
  const Node last = NodeAt(0);
  Packer packer(tree_.kind, 0, tree_id_);
  packer.Add(last, last.count() - 1, last.count());
  packer.Add(entry);
  const Subtree started = BuildNode(packer, 1, 2);
  return {IndexInParent(0), 1, {{{}, last.Total(RefAt(0))}, {Separator(packer, 0, 1), started}}};
}

Writer::Replacement Writer::JoinWithSibling(int level) {
  const int sibling = EmptierSibling(level);
  Packer packer(tree_.kind, level, tree_id_);
  KeyBuffer separator;
  PackPair(packer, level, sibling, 0, {}, separator);
  const int first = std::min(IndexInParent(level), sibling);
  return Rebuild(level, first, 2, packer, packer.CutIfFull(kRoomWorthMaking));
}

// Between leaves, the shortest key that separates them. Between inner nodes, the key that the
// right one gives up.
std::string Writer::Separator(const Packer& packer, int level, int cut) {
  KeyBuffer right_buffer;
  std::string_view right = packer.StoredKey(cut, right_buffer);
  if (level > 0) return std::string(right);
  KeyBuffer buffer;
  std::string_view left = packer.StoredKey(cut - 1, buffer);
  if (SharedPrefixSize(left, right) >= kMaxShortKey) {
    left = ConfirmedKey(*store_, left);
    right = ConfirmedKey(*store_, right);
  }
  return std::string(StoreKey(right.substr(0, SharedPrefixSize(left, right) + 1), buffer));
}

Subtree Writer::BuildNode(const Packer& packer, int begin, int end) {
  PageRef ref;
  Page& page = store_->Allocate(ref);
  packer.Build(begin, end, page);
  return Node(page).Total(ref);
}

Writer::Replacement Writer::Rebuild(int level, int first, int replaced, const Packer& packer,
                                    const Packer::Cuts& cuts) {
  Unposition();
  assert(!cuts.empty() && cuts.back() == packer.size());
  Replacement replacement{first, replaced, {}};
  for (int begin = 0; const int end : cuts) {
    replacement.nodes.push_back({{}, BuildNode(packer, std::exchange(begin, end), end)});
  }
  for (size_t i = 1; i < cuts.size(); ++i) {
    replacement.nodes[i].separator = Separator(packer, level, cuts[i - 1]);
  }

  if (IsRoot(level)) {
    store_->Free(root().ref, NodeAt(level).page());
    return replacement;
  }
  const Node parent = NodeAt(level + 1);
  for (int i = first; i < first + replaced; ++i) {
    store_->Free(parent.Child(i).ref, ReadChild(*store_, parent, i).page());
    // Above the leaves, a separator has moved down into the new nodes instead.
    const auto extent = i > first && level == 0 ? parent.KeyExtent(i) : std::nullopt;
    if (extent) store_->FreeExtent(*extent);
  }
  return replacement;
}

// Links nodes built at `level` into their parent.
void Writer::LinkIntoParent(int level, const Replacement& replacement) {
  absl::InlinedVector<Entry, 3> entries;
  for (const Built& node : replacement.nodes) {
    assert(IsWellBuilt(*store_, node.subtree));
    entries.push_back({node.separator, BytesOf(node.subtree).substr(0, ChildSize(tree_.kind))});
  }
  if (IsRoot(level)) {
    tree_.root.ref = replacement.nodes[0].subtree.ref;
    if (entries.size() == 1) return;
    GrowRoot();
    return InsertEntries(level + 1, 0, entries);
  }
  MutableNode parent = WritableAt(level + 1);
  parent.SetChild(replacement.first, replacement.nodes[0].subtree);
  parent.Erase(replacement.first + 1, replacement.first + replacement.replaced);
  if (entries.size() > 1) {
    InsertEntries(level + 1, replacement.first + 1, std::span(entries).subspan(1));
  } else if (replacement.replaced > 1) {
    FixIfUnderfull(level + 1);
  }
}

}  // namespace ortet::btree
