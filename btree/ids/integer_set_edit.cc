// The half of IntegerSet that changes a set.
#include <algorithm>

#include "btree/ids/id_block_builder.h"
#include "btree/ids/id_invariants.h"
#include "btree/ids/integer_set.h"
#include "btree/ids/nested_writer.h"

namespace ortet::btree {
namespace {

constexpr size_t kInlineBlockLimit = IdBlockBuilder::kMaxLimit;
constexpr size_t kNestedLimit = IntegerSet::kNestedLimit;

// This many ids fit inline however far apart they are.
constexpr uint64_t kSurelyInline = 96;

// Fewer ids than the first go into a block one by one. The second bounds the memory of one step.
constexpr size_t kWorthMerging = 4;
constexpr size_t kMostMerged = 16384;

// Stores ids as blocks, the first under `key`, in place of any block that is there.
void PutBlocks(Writer& blocks, std::string_view key, std::span<const uint64_t> ids) {
  assert(UnlessDamaged(key <= BlockKey(ids.front()).view()));
  IdBlockBuilder builder(kNestedLimit);
  const std::string_view block = builder.Encode(ids);
  if (!block.empty()) return blocks.Put(key, block);
  const size_t half = ids.size() / 2;
  PutBlocks(blocks, key, ids.first(half));
  PutBlocks(blocks, BlockKey(ids[half]).view(), ids.subspan(half));
}

// Adds blocks for ids that are above all others. They leave blocks full, and leaves with room for a
// few of them to split.
void AppendBlocks(Writer& blocks, std::span<const uint64_t> ids) {
  IdBlockBuilder builder(kNestedLimit);
  while (!ids.empty()) {
    const BlockKey key(ids.front());
    if (blocks.Seek(key.view()) || !blocks.AtEnd()) ThrowBlocksOutOfOrder();
    blocks.Insert(key.view(), builder.TakeBlock(ids), 2 * kNestedLimit);
  }
}

// As PutBlocks, where no block follows.
void PutLastBlocks(Writer& blocks, std::string_view key, std::span<const uint64_t> ids) {
  blocks.Put(key, IdBlockBuilder(kNestedLimit).TakeBlock(ids));
  AppendBlocks(blocks, ids);
}

std::vector<uint64_t> Merged(const IdBlock& block, std::span<const uint64_t> ids) {
  std::vector<uint64_t> merged(block.count() + ids.size());
  merged.erase(std::ranges::set_union(block.Ids(), ids, merged.begin()).out, merged.end());
  return merged;
}

// The block that `writer` is on has become `encoded`, or is too large and holds `ids()`.
template <typename Ids>
void ReplaceBlock(Writer& writer, std::string_view key, std::string_view encoded, Ids ids) {
  if (!encoded.empty()) return writer.Replace(encoded);
  if (writer.tree().kind == PageKind::kIdBlocks) {
    KeyBuffer buffer;
    return PutBlocks(writer, writer.Key(buffer), ids());
  }
  NestedWriter blocks(writer, PageKind::kIdBlocks);
  PutBlocks(blocks, BlockKey(0).view(), ids());
  blocks.StoreInIndex(key, true);
}

// `writer` is on `block`: an index key's value, or one in its nested tree.
bool AddToBlock(Writer& writer, const IdBlock& block, std::string_view key, uint64_t id,
                size_t limit) {
  const IdBlock::Position at = block.LowerBound(id);
  if (!at.past_end && at.id == id) return false;
  const size_t size = writer.Value().size();
  if (IdBlockEdit(block, {writer.ValueInPlace(), size}).Add(at, id) != 0) {
    assert(IsOneIdFrom(block, writer.Value(), id, 1));
    writer.AddWeight(1);
    return true;
  }
  IdBlockBuilder builder(limit);
  const std::string_view encoded = builder.With(block, at, id);
  assert(encoded.empty() || IsOneIdFrom(block, encoded, id, 1));
  if (encoded.empty() && at.past_end && limit == kNestedLimit && writer.AtLast()) {
    AppendBlocks(writer, {&id, 1});
    return true;
  }
  ReplaceBlock(writer, key, encoded, [&] { return IdsWith(block, id); });
  return true;
}

// While ids ascend, their block is found without a search.
bool AddToTree(Writer& blocks, uint64_t id, bool& appending) {
  if (appending) {
    blocks.SeekLast();
    const IdBlock last(blocks.Value());
    if (id > last.last()) return AddToBlock(blocks, last, {}, id, kNestedLimit);
  }
  if (!blocks.SeekFloor(BlockKey(id).view())) {
    PutBlocks(blocks, BlockKey(0).view(), {&id, 1});
    return true;
  }
  const IdBlock block(blocks.Value());
  appending = id > block.last() && blocks.AtLast();
  return AddToBlock(blocks, block, {}, id, kNestedLimit);
}

// How many of the first ids belong in `block`, which `blocks` is on. The first does.
size_t CountForBlock(const Writer& blocks, const IdBlock& block, std::span<const uint64_t> ids) {
  if (blocks.AtLast()) return ids.size();
  if (ids.front() <= block.last()) return std::ranges::upper_bound(ids, block.last()) - ids.begin();
  Cursor next(blocks.tree());
  if (!next.SeekFloor(BlockKey(ids.front()).view()) || !next.Advance()) return 1;
  next.ConfirmPath();  // It steers the write, but is not itself rewritten.
  KeyBuffer buffer;
  const std::string_view end = next.Key(buffer);
  const auto is_below = [&](uint64_t id) { return BlockKey(id).view() < end; };
  return 1 + (std::ranges::partition_point(ids.subspan(1), is_below) - ids.subspan(1).begin());
}

// Adds the first ids, those that belong in one block, and returns how many they are.
size_t AddToOneBlock(Writer& blocks, std::span<const uint64_t> ids) {
  if (!blocks.SeekFloor(BlockKey(ids.front()).view())) {
    PutBlocks(blocks, BlockKey(0).view(), ids.first(1));
    return 1;
  }
  const IdBlock block(blocks.Value());
  const size_t count = CountForBlock(blocks, block, ids);
  if (count < kWorthMerging) {
    AddToBlock(blocks, block, {}, ids.front(), kNestedLimit);
    return 1;
  }
  const std::vector<uint64_t> merged = Merged(block, ids.first(count));
  if (merged.size() == block.count()) return count;
  KeyBuffer buffer;
  const auto put = blocks.AtLast() ? PutLastBlocks : PutBlocks;
  put(blocks, blocks.Key(buffer), merged);
  return count;
}

// Returns how many ids the block has left, or nothing if it did not hold `id`.
std::optional<uint64_t> RemoveFromBlock(Writer& writer, std::string_view key, uint64_t id,
                                        size_t limit) {
  const IdBlock block(writer.Value());
  const IdBlock::Position at = block.LowerBound(id);
  if (at.past_end || at.id != id) return std::nullopt;
  if (block.count() == 1) {
    writer.EraseCurrent();
    return 0;
  }
  IdBlockBuilder builder(limit);
  const std::string_view encoded = builder.Without(block, at);
  assert(encoded.empty() || IsOneIdFrom(block, encoded, id, -1));
  ReplaceBlock(writer, key, encoded, [&] { return IdsWithout(block, id); });
  return block.count() - 1;
}

// Joins the block where `id` belongs to the one before it, if the two fit with room to spare.
void JoinWithPrevious(Writer& blocks, uint64_t id) {
  Cursor cursor(blocks.tree());
  if (!cursor.SeekFloor(BlockKey(id).view())) return;
  KeyBuffer later_buffer;
  const std::string_view later_key = cursor.Key(later_buffer);
  const IdBlock later(cursor.Value());
  if (!cursor.Retreat()) return;
  std::vector<uint64_t> ids = IdBlock(cursor.Value()).Ids();
  later.AppendTo(ids);
  IdBlockBuilder builder(kNestedLimit * 3 / 4);
  const std::string_view joined = builder.Encode(ids);
  if (joined.empty()) return;
  KeyBuffer buffer;
  blocks.Put(cursor.Key(buffer), joined);
  blocks.Erase(later_key);
}

}  // namespace

std::optional<std::string> IntegerSet::InlineValue(const Tree& blocks) {
  if (blocks.root.weight > 8 * kInlineBlockLimit) return std::nullopt;
  std::vector<uint64_t> ids;
  Cursor cursor(blocks);
  for (cursor.Seek({}); cursor.Settle(); cursor.Skip(1)) {
    IdBlock(cursor.Value()).AppendTo(ids);
    if (ids.size() > blocks.root.weight) ThrowMalformed("a set holds more ids than it counts");
  }
  if (ids.empty()) return std::string();
  IdBlockBuilder builder(kInlineBlockLimit);
  const std::string_view value = builder.Encode(ids);
  return value.empty() ? std::nullopt : std::optional<std::string>(value);
}

bool IntegerSet::Add(Writer& index, std::string_view key, uint64_t id) {
  if (!index.Seek(key)) {
    index.Insert(key, IdBlockBuilder(kInlineBlockLimit).Encode({&id, 1}));
    return true;
  }
  const std::string_view value = index.Value();
  if (!NestedTree::Is(value)) return AddToBlock(index, IdBlock(value), key, id, kInlineBlockLimit);

  NestedWriter blocks(index, PageKind::kIdBlocks, NestedTree::Root(value));
  if (!AddToTree(blocks, id, index.nested_appending)) return false;
  blocks.StoreInIndex(key, true);
  return true;
}

size_t IntegerSet::AddSome(Writer& index, std::string_view key, std::span<const uint64_t> ids) {
  assert(!ids.empty());
  if (ids.size() == 1) {
    Add(index, key, ids.front());
    return 1;
  }
  ids = ids.first(std::min(ids.size(), kMostMerged));
  const bool found = index.Seek(key);
  if (found && NestedTree::Is(index.Value())) {
    constexpr int kMostBlocks = 16;
    NestedWriter blocks(index, PageKind::kIdBlocks, NestedTree::Root(index.Value()));
    const uint64_t weight = blocks.root().weight;
    size_t done = 0;
    for (int i = 0; i < kMostBlocks && done < ids.size(); ++i) {
      done += AddToOneBlock(blocks, ids.subspan(done));
    }
    if (blocks.root().weight != weight) blocks.StoreInIndex(key, true);
    return done;
  }

  const std::vector<uint64_t> merged =
      found ? Merged(IdBlock(index.Value()), ids) : std::vector<uint64_t>();
  if (found && merged.size() == IdBlock(index.Value()).count()) return ids.size();
  const std::span<const uint64_t> all = found ? merged : ids;
  IdBlockBuilder builder(kInlineBlockLimit);
  if (const std::string_view value = builder.Encode(all); !value.empty()) {
    index.PutHere(found, key, value);
  } else {
    NestedWriter blocks(index, PageKind::kIdBlocks);
    PutLastBlocks(blocks, BlockKey(0).view(), all);
    blocks.StoreInIndex(key, found);
  }
  return ids.size();
}

bool IntegerSet::Remove(Writer& index, std::string_view key, uint64_t id) {
  if (!index.Seek(key)) return false;
  const std::string_view value = index.Value();
  if (!NestedTree::Is(value)) return RemoveFromBlock(index, key, id, kInlineBlockLimit).has_value();

  NestedWriter blocks(index, PageKind::kIdBlocks, NestedTree::Root(value));
  if (!blocks.SeekFloor(BlockKey(id).view())) return false;
  const std::optional<uint64_t> left = RemoveFromBlock(blocks, key, id, kNestedLimit);
  if (!left) return false;
  if (blocks.root().weight <= kSurelyInline) {
    blocks.ReplaceWithInline(InlineValue(blocks.tree()).value());
    return true;
  }
  // Trying at each halving keeps the cost of failed tries small.
  if (*left <= 64 && std::has_single_bit(*left)) JoinWithPrevious(blocks, id);
  blocks.StoreInIndex(key, true);
  return true;
}

}  // namespace ortet::btree
