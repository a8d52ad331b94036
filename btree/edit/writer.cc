#include "btree/edit/writer.h"

#include <utility>

namespace ortet::btree {

bool Writer::Search(std::string_view key) {
  const Page* const previous = std::exchange(positioned_, false) ? &leaf().page() : nullptr;
  last_leaf_ = appends_.leaf = nullptr;
  const bool found = previous != nullptr && clustered_ ? SeekNearby(key) : Cursor::Seek(key);
  positioned_ = true;
  if (path_.height != 0 && AtEnd()) last_leaf_ = &leaf().page();
  clustered_ = &leaf().page() == previous;
  return found;
}

void Writer::SeekLast() {
  assert(UnlessDamaged(root().count != 0));
  Unposition();
  SeekEnd();
  Skip(-1);
  positioned_ = true;
  last_leaf_ = &leaf().page();
}

void Writer::ExpectAppends() {
  if (!positioned_) return;
  assert(IsWritableFrom(*store_, tree_, path_, 0) && UnlessDamaged(InLastLeaf()));
  appends_.leaf = const_cast<Page*>(writable_leaf_);
  for (int level = 1; level < path_.height; ++level) {
    appends_.counts[level - 1] = WritableAt(level).ChildCountAddress(path_.steps[level].index);
  }
}

std::optional<std::string_view> Writer::StoredKeyAfter(int level, KeyBuffer& buffer) const {
  for (; level < path_.height; ++level) {
    const int next = path_.steps[level].index + 1;
    if (next < NodeAt(level).count()) return NodeAt(level).StoredKey(next, buffer);
  }
  return std::nullopt;
}

std::string_view Writer::StoreKey(std::string_view key, KeyBuffer& buffer) {
  if (key.size() <= kMaxShortKey) [[likely]] {
    return key;
  }
  key.copy(buffer.data(), kMaxShortKey);
  Store(buffer.data() + kMaxShortKey, store_->AddExtent(key));
  return {buffer.data(), kLongKeySize};
}

Entry Writer::StoreValue(std::string_view value, ExtentRef& extent) {
  if (value.size() <= kMaxInlineValue) return {{}, value, false};
  extent = store_->AddExtent(value);
  return {{}, BytesOf(extent), true};
}

void Writer::MakePathWritable(int level) {
  // The ancestors of a writable page are writable.
  int top = level;
  while (top < path_.height && store_->Writable(RefAt(top)) == nullptr) ++top;
  while (--top >= level) {
    PageRef ref = RefAt(top);
    last_leaf_ = nullptr;
    path_.steps[top].page = &MakeWritable(*store_, ref, *path_.steps[top].page);
    if (IsRoot(top)) {
      tree_.root.ref = ref;
    } else {
      Store(WritableAt(top + 1).RefAddress(path_.steps[top + 1].index), ref);
    }
  }
  assert(PathIsLinked(tree_, path_, level));
  if (level == 0 && positioned_) writable_leaf_ = &leaf().page();
}

// Extents are added before anything is freed, since the arguments may lie in what is freed.
void Writer::Insert(std::string_view key, std::string_view value, size_t room) {
  assert(positioned_ && KeyBelongsAt(leaf(), index(), key));
  KeyBuffer long_key;
  ExtentRef extent;
  Entry entry = StoreValue(value, extent);
  entry.key = StoreKey(key, long_key);
  if (path_.height == 0) GrowRoot();
  MakeLeafWritable();
  AddToTotals(0, 1, WeightOf(tree_.kind, value));
  if (room != 0 && leaf().used_bytes() + room > kNodeCapacity) {
    LinkIntoParent(0, StartLeaf(entry));
  } else if (!WritableAt(0).TryInsert(index(), entry)) {
    LinkIntoParent(0, MakeRoomFor(0, index(), {&entry, 1}));
  }
}

void Writer::Replace(std::string_view value) {
  assert(positioned_);
  ExtentRef extent;
  Entry entry = StoreValue(value, extent);
  MakeLeafWritable();
  MutableNode node = WritableAt(0);
  const int i = index();
  if (const auto old = node.ValueExtent(i)) store_->FreeExtent(*old);
  if (IsWeighted(tree_.kind)) {
    AddWeight(WeightOf(tree_.kind, value) - WeightOf(tree_.kind, node.StoredValue(i)));
  }
  const bool shrinks = entry.value.size() < node.StoredValue(i).size();
  if (node.TrySetValue(i, entry)) {
    if (shrinks) FixIfUnderfull(0);
    return;
  }
  KeyBuffer key;
  entry.key = node.StoredKey(i, key);
  node.Erase(i, i + 1);
  InsertEntries(0, i, {&entry, 1});
}

void Writer::EraseEntries(int level, int begin, int end) {
  MakePathWritable(level);
  const Node node = NodeAt(level);
  const Subtree lost = node.Total(begin, end);
  AddToTotals(level, -lost.count, -lost.weight);
  for (int i = begin; i < end; ++i) ReleaseEntry(*store_, node, i);
  RemoveEntries(level, begin, end);
}

void Writer::EraseCurrent() {
  assert(positioned_);
  EraseEntries(0, index(), index() + 1);
  if (positioned_) FixIfUnderfull(0);
}

Subtree Writer::EraseRange(std::string_view begin_view, std::optional<std::string_view> end) {
  const Subtree total = TotalInRange(tree_, begin_view, end, /*confirm=*/true);
  if (total.count == 0) return total;
  const std::string begin(begin_view);

  // Each round takes the longest run of whole entries, as high in the tree as it can.
  for (uint64_t left = total.count; left > 0;) {
    Unposition();
    Seek(begin);
    if (!Settle()) ThrowMalformed("a tree holds less than it counts");
    ConfirmPath();
    int level = 0;
    const auto keys_under = [&](int at, int i) { return NodeAt(at).Total(i, i + 1).count; };
    while (!IsRoot(level) && path_.steps[level].index == 0 &&
           keys_under(level + 1, path_.steps[level + 1].index) <= left) {
      ++level;
    }
    const int first = path_.steps[level].index;
    int last = first;
    for (; last < NodeAt(level).count() && keys_under(level, last) <= left; ++last) {
      left -= keys_under(level, last);
    }
    EraseEntries(level, first, last);
  }

  // Only the nodes on the two sides of the cut can be underfull.
  for (const bool left_side : {true, false}) {
    for (int level = path_.height - 1; level >= 0; --level) {
      Unposition();
      Seek(begin);
      if (level >= path_.height || !(left_side ? Retreat() : Settle())) continue;
      MakePathWritable(level);
      FixIfUnderfull(level);
    }
  }
  Unposition();
  return total;
}

}  // namespace ortet::btree
