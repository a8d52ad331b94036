// The integer ids of one index key. While it is small, the key's value is one IdBlock. Once that
// outgrows a quarter of a page, the value is a NestedTree of short blocks, each under a big-endian
// key that is above every earlier block's ids and not above its own.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "btree/edit/writer.h"
#include "btree/ids/id_block.h"
#include "btree/read/cursor.h"

namespace ortet::btree {

class IntegerSet {
 public:
  // A block in a nested tree is short enough to search and rewrite in a few cache lines.
  static constexpr size_t kNestedLimit = 256;

  IntegerSet() = default;
  IntegerSet(const PageSource& pages, std::string_view value) { Open(pages, value); }

  // An empty value is the empty set.
  void Open(const PageSource& pages, std::string_view value);

  uint64_t count() const { return nested_ ? blocks_.tree().root.weight : block_.count(); }
  bool Contains(uint64_t id);
  size_t KeepMembers(std::span<uint64_t> ids);  // Moves them to the front, and counts them.
  bool AllBelow(uint64_t id);
  uint64_t CountBelow(uint64_t id);
  uint64_t Nth(uint64_t n);  // n < count().

  // To before the first id that is not below `id`.
  void Seek(uint64_t id);

  // Decodes the next ids, and returns how many: 0 only at the end.
  size_t Read(std::span<uint64_t> ids);

  // Replaces `ids` with the greatest few that are not above `id`, descending.
  void ReadDownFrom(uint64_t id, std::vector<uint64_t>& ids);

  // Sets bit (id - base) for each id that `bits` has room for.
  void SetBits(uint64_t base, std::span<uint64_t> bits);

  // These change the set under `key` in `index`, and return whether they did.
  static bool Add(Writer& index, std::string_view key, uint64_t id);
  static bool Remove(Writer& index, std::string_view key, uint64_t id);

  // Adds the first few of these ascending ids, at least one, and returns how many.
  static size_t AddSome(Writer& index, std::string_view key, std::span<const uint64_t> ids);

  // A nested tree's ids as an inline value, if they fit in one.
  static std::optional<std::string> InlineValue(const Tree& blocks);

 private:
  // To the block where `id` belongs.
  void FindBlock(uint64_t id);
  bool NextBlock();

  bool nested_ = false;
  bool positioned_ = false;
  IdBlock block_;
  IdBlock::Position position_;
  Cursor blocks_;
};

// The key of a block in a nested tree.
class BlockKey {
 public:
  explicit BlockKey(uint64_t id) : big_endian_(std::byteswap(id)) {}
  std::string_view view() const { return BytesOf(big_endian_); }

 private:
  uint64_t big_endian_;
};

}  // namespace ortet::btree
