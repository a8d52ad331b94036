#include "engine/inspect/row_copier.h"

#include <utility>

namespace ortet::internal {

const Object& Destination::Open() {
  if (object_) return *object_;
  const ObjectInfo info = NamedEntry{name_(), entry_}.info();
  object_ = Object::OpenOrCreate(txn_, info.name, info);
  if (info.kind == ObjectKind::kSequence) {
    object_->Apply({.kind = Change::kSetSequence, .number = info.next});
  }
  return *object_;
}

std::vector<Fault> RowCopier::CopyTree(const StoredObject& object, Destination& to) {
  to_ = &to;
  to.Open();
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
  if (in_catalog() || (wanted_ != nullptr && to_->Open().Get(key).data() != nullptr)) return;
  to_->Open().Apply(Change::Put(key, value));
  ++rows_copied_;
}

void RowCopier::OnIds(std::string_view key, std::span<const uint64_t> ids) {
  const Object& index = to_->Open();
  for (const uint64_t id : ids) index.Apply(Change::Add(key, id));
  rows_copied_ += ids.size();
}

void RowCopier::OnId(std::string_view key, std::string_view id) {
  TreeReader::OnId(key, id);
  to_->Open().Apply(Change::Add(key, id));
  ++rows_copied_;
}

}  // namespace ortet::internal
