#include "btree/ids/integer_set.h"

#include <algorithm>

namespace ortet::btree {

void IntegerSet::Open(const PageSource& pages, std::string_view value) {
  nested_ = !value.empty() && NestedTree::Is(value);
  positioned_ = false;
  position_ = {};
  block_ = nested_ || value.empty() ? IdBlock() : IdBlock(value);
  if (nested_) blocks_.Reset({&pages, PageKind::kIdBlocks, NestedTree::CheckedRoot(value)});
}

void IntegerSet::FindBlock(uint64_t id) {
  if (!nested_ || (positioned_ && id >= block_.first() && id <= block_.last())) return;
  const BlockKey key(id);
  const bool found = positioned_ ? blocks_.SeekNearby(key.view()) : blocks_.Seek(key.view());
  if (!found) blocks_.Retreat();
  block_ = IdBlock(blocks_.Value());
  positioned_ = true;
}

bool IntegerSet::NextBlock() {
  if (!nested_) return false;
  const int index = blocks_.index();
  if (!blocks_.Advance()) {
    blocks_.set_index(index);
    return false;
  }
  block_ = IdBlock(blocks_.Value());
  return true;
}

bool IntegerSet::Contains(uint64_t id) {
  FindBlock(id);
  return block_.Contains(id);
}

size_t IntegerSet::KeepMembers(std::span<uint64_t> ids) {
  size_t kept = 0;
  for (const uint64_t id : ids) {
    ids[kept] = id;
    kept += Contains(id);
  }
  return kept;
}

bool IntegerSet::AllBelow(uint64_t id) {
  FindBlock(UINT64_MAX);
  return count() == 0 || block_.last() < id;
}

uint64_t IntegerSet::CountBelow(uint64_t id) {
  FindBlock(id);
  return (nested_ ? blocks_.TotalBefore().weight : 0) + block_.CountBelow(id);
}

uint64_t IntegerSet::Nth(uint64_t n) {
  if (nested_) {
    n = blocks_.SeekUnit(&Subtree::weight, n);
    block_ = IdBlock(blocks_.Value());
    positioned_ = true;
  }
  const std::vector<uint64_t> ids = block_.Ids();
  if (n >= ids.size()) ThrowMalformed("a set holds fewer ids than it counts");
  return ids[n];
}

void IntegerSet::Seek(uint64_t id) {
  FindBlock(id);
  position_ = block_.LowerBound(id);
}

size_t IntegerSet::Read(std::span<uint64_t> ids) {
  size_t size = block_.Decode(position_, ids);
  while (size < ids.size() && NextBlock()) {
    position_ = block_.LowerBound(0);
    size += block_.Decode(position_, ids.subspan(size));
  }
  return size;
}

void IntegerSet::ReadDownFrom(uint64_t id, std::vector<uint64_t>& ids) {
  ids.clear();
  if (count() == 0) return;
  FindBlock(id);
  if (id < block_.first() && nested_ && blocks_.Retreat()) block_ = IdBlock(blocks_.Value());
  block_.AppendTo(ids);
  ids.erase(std::ranges::upper_bound(ids, id), ids.end());
  std::ranges::reverse(ids);
}

void IntegerSet::SetBits(uint64_t base, std::span<uint64_t> bits) {
  FindBlock(base);
  do {
    block_.SetBits(base, bits);
  } while ((block_.last() < base || block_.last() - base < 64 * bits.size()) && NextBlock());
}

}  // namespace ortet::btree
