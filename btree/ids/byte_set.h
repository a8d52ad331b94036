// The byte-string ids of one index key. While it is small, the key's value is their count and then
// each one's size and bytes, in order, with the numbers as varints. Once that outgrows a quarter of
// a page, the value is a NestedTree that has the ids as keys and no values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "btree/edit/writer.h"
#include "btree/read/cursor.h"

namespace ortet::btree {

// Also a cursor in a gap between the ids. An id that it returns is valid until the next call.
class ByteSet {
 public:
  static constexpr size_t kInlineLimit = 1000;

  ByteSet() = default;
  ByteSet(const PageSource& pages, std::string_view value) { Open(pages, value); }

  // An empty value is the empty set.
  void Open(const PageSource& pages, std::string_view value);

  uint64_t count() const { return nested_ ? tree_.tree().root.count : inline_ids_.size(); }
  bool Contains(std::string_view id) { return Seek(id); }
  bool AllBelow(std::string_view id) { return !Seek(id) && !Next(); }
  uint64_t CountBelow(std::string_view id);
  std::string_view Nth(uint64_t n);  // n < count().

  // To before the first id that is not below `id`. Returns whether that one is equal.
  bool Seek(std::string_view id);
  void SeekEnd();

  std::optional<std::string_view> Next();
  std::optional<std::string_view> Previous();

  // These change the set under `key` in `index`, and return whether they did.
  static bool Add(Writer& index, std::string_view key, std::string_view id);
  static bool Remove(Writer& index, std::string_view key, std::string_view id);

  // A nested tree's ids as an inline value, if that would be at most `limit` bytes.
  static std::optional<std::string> InlineValue(const Tree& tree, size_t limit);

 private:
  bool nested_ = false;
  std::vector<std::string_view> inline_ids_;
  size_t inline_gap_ = 0;
  Cursor tree_;
  KeyBuffer buffer_;
};

// Replaces `ids` with those of an inline set. Throws DataLoss unless it is well formed.
void ReadInlineByteIds(std::string_view value, std::vector<std::string_view>& ids);

// kIdBlocks or kByteIds, for a leaf of an index whose catalog entry is lost.
PageKind GuessIdKind(Node leaf);

}  // namespace ortet::btree
