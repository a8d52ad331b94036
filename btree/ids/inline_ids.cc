#include "btree/ids/inline_ids.h"

namespace ortet::btree {

size_t ParseInlineByteIds(std::string_view value, std::vector<std::string_view>& ids) {
  ids.clear();
  if (value.empty()) return 0;
  for (uint64_t left = TakeVarint(value); left > 0; --left) ids.push_back(TakeSized(value));
  return value.size();
}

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

}  // namespace ortet::btree
