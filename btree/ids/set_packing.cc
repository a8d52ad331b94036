#include "btree/ids/set_packing.h"

#include <span>

#include "btree/ids/byte_set.h"
#include "btree/ids/id_block_builder.h"
#include "btree/ids/integer_set.h"
#include "pager/pages/copied_pages.h"

namespace ortet::btree {
namespace {

// A run ends in a block that is not full, so it should be long.
constexpr size_t kRunBytes = 64 * IntegerSet::kNestedLimit;
// A run keeps views into its leaves.
constexpr size_t kRunLeaves = pager::CopiedPages::kKept - 2;

std::vector<BlockRun::Block> Join(const std::vector<IdBlock>& blocks) {
  std::vector<uint64_t> ids;
  for (const IdBlock& block : blocks) block.AppendTo(ids);
  std::vector<BlockRun::Block> joined;
  IdBlockBuilder builder(IntegerSet::kNestedLimit);
  for (std::span<const uint64_t> rest = ids; !rest.empty();) {
    const BlockKey key(rest.front());
    joined.push_back({std::string(key.view()), std::string(builder.TakeBlock(rest))});
  }
  return joined;
}

}  // namespace

std::optional<std::string> InlineValue(const Tree& ids) {
  return ids.kind == PageKind::kIdBlocks ? IntegerSet::InlineValue(ids)
                                         : ByteSet::InlineValue(ids, ByteSet::kInlineLimit);
}

BlockRun ReadBlockRun(Cursor& cursor) {
  BlockRun run;
  std::vector<IdBlock> read;
  KeyBuffer buffer;
  bool more = true;
  for (size_t leaves = 0; more && run.bytes_read < kRunBytes && leaves < kRunLeaves;
       more = cursor.Advance()) {
    if (cursor.index() == 0) ++leaves;
    run.blocks.push_back({std::string(cursor.Key(buffer)), std::string(cursor.Value())});
    read.emplace_back(cursor.Value());
    run.bytes_read += run.blocks.back().bytes.size();
  }
  if (more) run.next_key = cursor.Key(buffer);

  const size_t worth_saving = 1 + run.blocks.size() / 64;
  const size_t few_enough = run.blocks.size() - worth_saving;
  if (run.bytes_read > few_enough * IntegerSet::kNestedLimit) return run;
  if (std::vector<BlockRun::Block> joined = Join(read); joined.size() <= few_enough) {
    joined.front().key = run.blocks.front().key;
    run.blocks = std::move(joined);
    run.joined = true;
  }
  return run;
}

}  // namespace ortet::btree
