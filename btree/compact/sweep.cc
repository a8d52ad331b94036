#include "btree/compact/sweep.h"

#include <cstdlib>
#include <optional>

#include "btree/ids/nested_writer.h"
#include "btree/ids/set_packing.h"

namespace ortet::btree {
namespace {

// Calls `visit` with the writer on each entry in turn; false from it means "come back to this one".
// `enter_leaf` comes before the first that is visited in each leaf.
template <typename EnterLeaf, typename Visit>
bool SweepEntries(Writer& writer, Bookmark& at, Effort& effort, EnterLeaf enter_leaf, Visit visit) {
  if (!writer.Seek(at.key)) at.nested.reset();
  bool more = writer.Settle();
  for (bool first = true; more && (first || !effort.spent()); first = false) {
    if (first || writer.index() == 0) {
      effort.AddRead(1);
      enter_leaf();
    }
    if (!visit()) break;
    more = writer.Advance();
  }
  KeyBuffer buffer;
  if (more) at.key = writer.Key(buffer);
  return !more;
}

// Calls Pack or Relocate on the tree of ids that the writer's entry holds.
bool SweepNested(Writer& index, Bookmark& at, auto sweep, auto&... arguments) {
  const std::string_view value = index.Value();
  NestedWriter ids(index, NestedTree::Kind(value), NestedTree::Root(value));
  if (!at.nested) at.nested = std::make_unique<Bookmark>();
  const bool done = sweep(ids, *at.nested, arguments...);
  if (ids.root().ref.dirty()) ids.StoreInIndex({}, true);
  if (done) at.nested.reset();
  return done;
}

bool TryMoveInline(Writer& index, Effort& effort) {
  const std::string_view value = index.Value();
  NestedWriter ids(index, NestedTree::Kind(value), NestedTree::Root(value));
  const std::optional<std::string> inline_value = InlineValue(ids.tree());
  if (!inline_value) return false;
  KeyBuffer buffer;
  const std::string key(index.Key(buffer));
  ids.ReplaceWithInline(*inline_value);
  effort.AddWritten(1);
  index.Seek(key);  // The leaf may have split.
  return true;
}

bool PackSets(Writer& index, Bookmark& at, Effort& effort) {
  const auto pack_set = [&] {
    if (!index.leaf().HasNestedTree(index.index())) return true;
    effort.AddRead(1);
    if (!TryMoveInline(index, effort)) return SweepNested(index, at, Pack, effort);
    at.nested.reset();
    return true;
  };
  return SweepEntries(index, at, effort, [] {}, pack_set);
}

// Joins a run of blocks of ids, from the key's on. Returns the key to go on from, if any.
std::optional<std::string> PackBlocks(Writer& blocks, std::string_view key, Effort& effort) {
  Cursor cursor(blocks.tree());
  cursor.Seek(key);
  if (!cursor.Settle()) return std::nullopt;
  const BlockRun run = ReadBlockRun(cursor);
  effort.Add(2 * run.bytes_read);
  if (run.joined) {
    blocks.EraseRange(run.blocks.front().key, run.next_key);
    for (const BlockRun::Block& block : run.blocks) blocks.Put(block.key, block.bytes);
  }
  return run.next_key;
}

// Each run of siblings ends in a node that is not full, so the leaves' parents are filled first to
// make the runs long. After phase 0, which packs the values, the levels go 1, 0, 1, 2 and so on.
int LevelOfPhase(int phase) { return std::abs(phase - 2); }

bool PackPhase(Writer& writer, Bookmark& at, Effort& effort) {
  if (at.phase == 0 && writer.tree().kind == PageKind::kIndex) return PackSets(writer, at, effort);
  if (at.phase == 0 && writer.tree().kind != PageKind::kIdBlocks) return true;
  do {
    auto next = at.phase == 0 ? PackBlocks(writer, at.key, effort)
                              : writer.PackSiblings(at.key, LevelOfPhase(at.phase), effort);
    if (!next) return true;
    at.key = *std::move(next);
  } while (!effort.spent());
  return false;
}

}  // namespace

bool Pack(Writer& writer, Bookmark& at, Effort& effort) {
  while (writer.root().count != 0) {
    const int top = ReadRoot(writer.store(), writer.root().ref, writer.tree().kind).level();
    if (at.phase >= 2 && LevelOfPhase(at.phase) >= top) break;
    if (!PackPhase(writer, at, effort)) return false;
    at = {at.phase + 1, {}, nullptr};
  }
  return true;
}

bool Relocate(Writer& writer, Bookmark& at, Effort& effort, const ShouldMove& should_move) {
  const auto move_entry = [&] {
    const Node leaf = writer.leaf();
    const int i = writer.index();
    if (!leaf.OwnsPages(i)) return true;
    writer.MoveExtents(should_move, effort);
    return !writer.leaf().HasNestedTree(i) ||
           SweepNested(writer, at, Relocate, effort, should_move);
  };
  return SweepEntries(
      writer, at, effort, [&] { writer.MovePath(should_move, effort); }, move_entry);
}

}  // namespace ortet::btree
