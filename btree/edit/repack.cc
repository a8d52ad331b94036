// The part of Writer that fills and moves whole nodes, for compaction and for copies.
#include <algorithm>
#include <memory>
#include <ranges>

#include "btree/edit/writer.h"
#include "btree/read/read_ahead.h"
#include "pager/os/disk_activity.h"
#include "pager/pages/copied_pages.h"

namespace ortet::btree {
namespace {

// So many nodes, at most, are laid out afresh at once.
constexpr int kMaxBatch = 16;
static_assert(kMaxBatch < pager::CopiedPages::kKept);

// The first child from `begin` on that has room for more, if the room in all of them is worth the
// rewriting: a page, and a sixty-fourth of their size.
std::optional<int> FirstWorthFilling(const PageSource& pages, Node parent, int begin) {
  std::optional<int> first;
  size_t room = 0;
  size_t next_entry_size = 0;
  for (int i = parent.count() - 1; i >= begin; --i) {
    const Node child = ReadChild(pages, parent, i);
    if (const size_t unused = kNodeCapacity - child.used_bytes(); unused >= next_entry_size) {
      room += unused;
      first = i;
    }
    next_entry_size = child.SizeOf(0);
  }
  const size_t children = parent.count() - begin;
  return room >= kNodeCapacity + children * kNodeCapacity / 64 ? first : std::nullopt;
}

bool OwnsNoPages(Node leaf) {
  return std::ranges::none_of(std::views::iota(0, leaf.count()),
                              [&](int i) { return leaf.OwnsPages(i); });
}

}  // namespace

std::optional<std::string> Writer::KeyAfter(int level) const {
  KeyBuffer buffer;
  const std::optional<std::string_view> stored = StoredKeyAfter(level, buffer);
  return stored ? std::optional<std::string>(WholeKey(*store_, *stored)) : std::nullopt;
}

std::optional<std::string> Writer::PackSiblings(std::string_view key, int level, Effort& effort) {
  Unposition();
  Cursor::Seek(key);
  if (level + 1 >= path_.height) return std::nullopt;
  ConfirmPath(level + 1);
  const Node parent = NodeAt(level + 1);
  int& own = path_.steps[level + 1].index;
  // A call that starts further on comes after one that has asked for the same children.
  ReadChildrenAhead(*store_, parent, own, parent.count(),
                    own == 0 && pager::PagesAreBeingEvicted());
  const std::optional<int> first = FirstWorthFilling(*store_, parent, own);
  if (!first) {
    effort.AddRead(parent.count() - own);
    return KeyAfter(level + 2);
  }

  own = *first;
  Packer packer(tree_.kind, level, tree_id_);
  const auto separators = std::make_unique_for_overwrite<KeyBuffer[]>(kMaxBatch);
  int taken = 0;
  for (; taken < kMaxBatch && own + taken < parent.count(); ++taken) {
    const Node node = ReadConfirmedChild(*store_, parent, own + taken);
    if (node.count() > packer.room()) break;
    packer.AddNode(node, parent.StoredKey(own + taken, separators[taken]));
  }
  const int own_count = ReadChild(*store_, parent, own).count();
  const Packer::Cuts cuts = packer.CutFull(own_count + 1);
  if (cuts.front() <= own_count) {  // The next key would shorten the node's prefix.
    effort.AddRead(1);
    return KeyAfter(level + 1);
  }

  effort.AddWritten(taken);
  MakePathWritable(level + 1);
  const Replacement replacement = Rebuild(level, own, taken, packer, cuts);
  std::string next(cuts.size() > 1 ? WholeKey(*store_, replacement.nodes.back().separator) : key);
  LinkIntoParent(level, replacement);
  return next;
}

bool Writer::AppendLeaves(Cursor& source) {
  if (root().count == 0 || source.index() != 0 || !OwnsNoPages(source.leaf())) return false;
  Unposition();
  SeekEnd();
  MakePathWritable(0);
  Packer packer(tree_.kind, 0, tree_id_);
  packer.AddNode(leaf());
  const int guess = std::max(leaf().count(), source.leaf().count());
  int taken = 0;
  do {
    const Node node = source.leaf();
    const Subtree total = node.Total();
    AddToTotals(0, total.count, total.weight);
    packer.AddNode(node);
    source.set_index(node.count());
  } while (++taken < kMaxBatch && source.Settle() && source.leaf().count() <= packer.room() &&
           OwnsNoPages(source.leaf()));
  LinkIntoParent(0, Rebuild(0, IndexInParent(0), 1, packer, packer.CutFull(guess)));
  return true;
}

void Writer::MovePath(const ShouldMove& should_move, Effort& effort) {
  for (int level = 0; level < path_.height; ++level) {
    if (const PageRef ref = RefAt(level); !ref.dirty() && should_move(ref.page, 1)) {
      MakePathWritable(level);
      effort.AddWritten(1);
    }
    if (level > 0) MoveExtents(should_move, effort, level);
  }
}

void Writer::MoveExtents(const ShouldMove& should_move, Effort& effort, int level) {
  const int i = path_.steps[level].index;
  const auto move = [&](const std::optional<ExtentRef>& extent, auto set_extent) {
    if (!extent || !should_move(extent->first, extent->pages())) return;
    const ExtentRef moved = store_->AddExtent(store_->ReadExtent(*extent));
    if (moved.checksum != extent->checksum) {
      store_->ConfirmExtent(*extent);
      pager::ThrowDamage(extent->first, "it changed while it was being moved");
    }
    store_->FreeExtent(*extent);
    effort.AddWritten(extent->pages() + (RefAt(level).dirty() ? 0 : 1));
    MakePathWritable(level);
    std::invoke(set_extent, WritableAt(level), i, moved);
  };
  move(NodeAt(level).KeyExtent(i), &MutableNode::SetKeyExtent);
  move(NodeAt(level).ValueExtent(i), &MutableNode::SetValueExtent);
}

}  // namespace ortet::btree
