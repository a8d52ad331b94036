#include "btree/ids/byte_set.h"

#include <algorithm>

#include "btree/ids/nested_writer.h"

namespace ortet::btree {
namespace {

// Replaces `ids` with those of an inline set. Returns how many bytes are left over.
size_t ParseInlineByteIds(std::string_view value, std::vector<std::string_view>& ids) {
  ids.clear();
  if (value.empty()) return 0;
  for (uint64_t left = TakeVarint(value); left > 0; --left) ids.push_back(TakeSized(value));
  return value.size();
}

void StoreInlineOrSpill(Writer& index, std::string_view key, bool found,
                        const std::vector<std::string_view>& ids) {
  assert(UnlessDamaged(std::ranges::is_sorted(ids)));
  if (ids.empty()) return index.EraseCurrent();
  std::string value;
  AppendVarint(value, ids.size());
  for (const std::string_view id : ids) AppendSized(value, id.substr(0, ByteSet::kInlineLimit));
  if (value.size() <= ByteSet::kInlineLimit) return index.PutHere(found, key, value);
  NestedWriter tree(index, PageKind::kByteIds);
  for (const std::string_view id : ids) tree.Put(id, {});
  tree.StoreInIndex(key, found);
}

}  // namespace

void ReadInlineByteIds(std::string_view value, std::vector<std::string_view>& ids) {
  if (ParseInlineByteIds(value, ids) != 0 || ids.empty() ||
      std::ranges::adjacent_find(ids, std::greater_equal()) != ids.end()) {
    ThrowMalformed("a set of ids is malformed");
  }
}

PageKind GuessIdKind(Node leaf) {
  for (int i = 0; i < leaf.count(); ++i) {
    if (leaf.HasNestedTree(i)) return NestedTree::Kind(leaf.StoredValue(i));
  }
  std::vector<std::string_view> ids;
  try {
    for (int i = 0; i < leaf.count(); ++i) ReadInlineByteIds(leaf.StoredValue(i), ids);
  } catch (const pager::Error&) {
    return PageKind::kIdBlocks;
  }
  return PageKind::kByteIds;
}

std::optional<std::string> ByteSet::InlineValue(const Tree& tree, size_t limit) {
  std::string value;
  if (tree.root.count == 0) return value;
  if (tree.root.count > limit) return std::nullopt;
  AppendVarint(value, tree.root.count);
  Cursor cursor(tree);
  KeyBuffer buffer;
  for (cursor.Seek({}); cursor.Settle(); cursor.Skip(1)) {
    const auto extent = cursor.leaf().KeyExtent(cursor.index());
    if (extent && extent->size > limit) return std::nullopt;
    AppendSized(value, cursor.Key(buffer));
    if (extent) tree.pages->ConfirmExtent(*extent);
    if (value.size() > limit) return std::nullopt;
  }
  return value;
}

void ByteSet::Open(const PageSource& pages, std::string_view value) {
  nested_ = !value.empty() && NestedTree::Is(value);
  if (nested_) return tree_.Reset({&pages, PageKind::kByteIds, NestedTree::CheckedRoot(value)});
  if (ParseInlineByteIds(value, inline_ids_) != 0) ThrowMalformed("a set of ids is malformed");
}

uint64_t ByteSet::CountBelow(std::string_view id) {
  Seek(id);
  return nested_ ? tree_.TotalBefore().count : inline_gap_;
}

std::string_view ByteSet::Nth(uint64_t n) {
  if (n >= count()) ThrowMalformed("a set holds fewer ids than it counts");
  if (!nested_) return inline_ids_[n];
  tree_.SeekUnit(&Subtree::count, n);
  return tree_.Key(buffer_);
}

bool ByteSet::Seek(std::string_view id) {
  if (nested_) return tree_.Seek(id);
  inline_gap_ = std::ranges::lower_bound(inline_ids_, id) - inline_ids_.begin();
  return inline_gap_ < inline_ids_.size() && inline_ids_[inline_gap_] == id;
}

void ByteSet::SeekEnd() {
  if (nested_) return tree_.SeekEnd();
  inline_gap_ = inline_ids_.size();
}

std::optional<std::string_view> ByteSet::Next() {
  if (!nested_) {
    if (inline_gap_ == inline_ids_.size()) return std::nullopt;
    return inline_ids_[inline_gap_++];
  }
  if (!tree_.Settle()) return std::nullopt;
  const std::string_view id = tree_.Key(buffer_);
  tree_.Skip(1);
  return id;
}

std::optional<std::string_view> ByteSet::Previous() {
  if (!nested_) {
    if (inline_gap_ == 0) return std::nullopt;
    return inline_ids_[--inline_gap_];
  }
  if (!tree_.Retreat()) return std::nullopt;
  return tree_.Key(buffer_);
}

bool ByteSet::Add(Writer& index, std::string_view key, std::string_view id) {
  const bool found = index.Seek(key);
  const std::string_view value = found ? index.Value() : std::string_view();
  if (found && NestedTree::Is(value)) {
    NestedWriter tree(index, PageKind::kByteIds, NestedTree::Root(value));
    if (tree.Seek(id)) return false;
    tree.Insert(id, {});
    tree.StoreInIndex(key, true);
    return true;
  }
  std::vector<std::string_view> ids;
  ParseInlineByteIds(value, ids);
  const auto at = std::ranges::lower_bound(ids, id);
  if (at != ids.end() && *at == id) return false;
  ids.insert(at, id);
  StoreInlineOrSpill(index, key, found, ids);
  return true;
}

bool ByteSet::Remove(Writer& index, std::string_view key, std::string_view id) {
  if (!index.Seek(key)) return false;
  const std::string_view value = index.Value();
  if (NestedTree::Is(value)) {
    NestedWriter tree(index, PageKind::kByteIds, NestedTree::Root(value));
    if (!tree.Erase(id)) return false;
    const std::optional<std::string> shrunk = InlineValue(tree.tree(), kInlineLimit / 2);
    if (shrunk) {
      tree.ReplaceWithInline(*shrunk);
    } else {
      tree.StoreInIndex(key, true);
    }
    return true;
  }
  std::vector<std::string_view> ids;
  ParseInlineByteIds(value, ids);
  if (std::erase(ids, id) == 0) return false;
  StoreInlineOrSpill(index, key, true, ids);
  return true;
}

}  // namespace ortet::btree
