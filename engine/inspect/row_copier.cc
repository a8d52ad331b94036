#include "engine/inspect/row_copier.h"

#include <utility>

#include "engine/guard.h"

namespace ortet::internal {

void Destination::Create() {
  if (!name_) return;
  const std::string name = std::exchange(name_, nullptr)();
  switch (entry_.kind) {
    case ObjectKind::kTable:
      table_ = Must(txn_.OpenTable(name, {entry_.key, entry_.value}));
      return;
    case ObjectKind::kIndex:
      index_ = Must(txn_.OpenIndex(name, {entry_.key, entry_.id}));
      return;
    case ObjectKind::kSequence:
      return Must(txn_.SetSequence(name, entry_.next));
  }
}

std::vector<Fault> RowCopier::CopyTree(const StoredObject& object, Destination& to) {
  to_ = &to;
  to.Create();
  ReadObject(object, btree::RowParts::kKeysAndValues);
  return TakeLosses();
}

std::vector<Fault> RowCopier::CopyLeaf(const StoredObject& object, btree::Node leaf,
                                       const KeyRanges& wanted, Destination& to,
                                       std::optional<KeyRange>& span) {
  to_ = &to;
  wanted_ = &wanted;
  ReadOrphan(object, leaf);
  wanted_ = nullptr;
  span = std::exchange(span_, std::nullopt);
  return TakeLosses();
}

void RowCopier::CopyIds(const StoredObject& index, btree::Node leaf, std::string_view key,
                        Destination& to) {
  to_ = &to;
  ReadOrphan(index, leaf, key);
  faults().clear();
}

std::vector<Fault> RowCopier::TakeLosses() {
  std::erase_if(faults(), [](const Fault& fault) { return fault.rows == 0; });
  return std::exchange(faults(), {});
}

bool RowCopier::OnNode(btree::Node node, const btree::NodePlace& place) {
  reached_[pager::Number(node.page().number)] = true;
  return TreeReader::OnNode(node, place);
}

bool RowCopier::OnKey(std::string_view key, uint64_t weight) {
  TreeReader::OnKey(key, weight);
  if (wanted_ == nullptr) return true;
  if (!span_) span_ = KeyRange::Only(key);
  span_->end->assign(key).push_back('\0');
  return wanted_->Contains(key);
}

void RowCopier::OnValue(std::string_view key, std::string_view value) {
  TreeReader::OnValue(key, value);
  if (in_catalog() || (wanted_ != nullptr && Must(to_->table().Get(key)))) return;
  Must(to_->table().Put(key, value));
  ++rows_copied_;
}

void RowCopier::OnIds(std::string_view key, std::span<const uint64_t> ids) {
  WriteIndex& index = to_->index();
  for (const uint64_t id : ids) Must(index.Add(key, id));
  rows_copied_ += ids.size();
}

void RowCopier::OnId(std::string_view key, std::string_view id) {
  TreeReader::OnId(key, id);
  Must(to_->index().Add(key, id));
  ++rows_copied_;
}

}  // namespace ortet::internal
