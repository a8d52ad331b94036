#include "engine/inspect/tree_reader.h"

#include <algorithm>
#include <utility>

#include "ortet/column.h"

namespace ortet::internal {
namespace {

using btree::RowParts;
using btree::ThrowMalformed;
using pager::PageKind;

static_assert(kPageBytes == pager::kPageSize);

NodeInfo::Kind KindOf(const pager::Page& page) {
  switch (page.kind) {
    case PageKind::kIndex:
      return NodeInfo::Kind::kIndex;
    case PageKind::kIdBlocks:
      return NodeInfo::Kind::kIntegerIds;
    case PageKind::kByteIds:
      return NodeInfo::Kind::kByteIds;
    default:
      return page.tree == kCatalogTreeId ? NodeInfo::Kind::kCatalog : NodeInfo::Kind::kTable;
  }
}

bool SuitsItsKind(const CatalogEntry& entry) {
  const bool bare = entry.key.empty() && entry.tree.count == 0;
  return entry.tree_id != kCatalogTreeId &&
         (entry.kind == ObjectKind::kTable || entry.value.empty()) &&
         (entry.kind == ObjectKind::kIndex || entry.id == IdType::kInteger) &&
         (entry.kind == ObjectKind::kSequence ? bare : entry.next == 0);
}

}  // namespace

btree::TreeIdentity StoredObject::identity() const {
  return {entry.page_kind(), entry.tree_id,
          entry.id == IdType::kInteger ? PageKind::kIdBlocks : PageKind::kByteIds};
}

NodeInfo DescribeNode(btree::Node node) {
  return {.page = pager::Number(node.page().number),
          .kind = KindOf(node.page()),
          .level = node.level(),
          .slots = node.count(),
          .rows = node.Total(0, node.count()).weight,
          .used_bytes = static_cast<uint32_t>(node.used_bytes()),
          .commit = pager::Number(node.page().birth)};
}

PageUse UseOf(btree::Node node) {
  switch (KindOf(node.page())) {
    case NodeInfo::Kind::kCatalog:
      return PageUse::kCatalog;
    case NodeInfo::Kind::kIntegerIds:
    case NodeInfo::Kind::kByteIds:
      return PageUse::kIds;
    default:
      return node.is_leaf() ? PageUse::kLeaf : PageUse::kInner;
  }
}

btree::Walker TreeReader::WalkerFor(const StoredObject* object, RowParts parts) {
  object_ = object;
  if (in_catalog()) return {pages_, {PageKind::kRows, kCatalogTreeId}, *this, parts};
  if (!object->entry.key.empty()) parts = std::max(parts, RowParts::kKeys);
  if (!object->entry.value.empty()) parts = RowParts::kKeysAndValues;
  return {pages_, object->identity(), *this, parts};
}

std::vector<StoredObject> TreeReader::ReadCatalog(const btree::Subtree& root) {
  WalkerFor(nullptr, RowParts::kKeysAndValues).Walk(root);
  return std::exchange(listed_, {});
}

std::vector<StoredObject> TreeReader::ReadCatalogOrphan(btree::Node leaf) {
  WalkerFor(nullptr, RowParts::kKeysAndValues).WalkOrphan(leaf);
  return std::exchange(listed_, {});
}

void TreeReader::ReadObject(const StoredObject& object, RowParts parts) {
  WalkerFor(&object, parts).Walk(object.entry.tree);
}

void TreeReader::ReadOrphan(const StoredObject& object, btree::Node leaf, std::string_view ids_of) {
  WalkerFor(&object, RowParts::kKeysAndValues).WalkOrphan(leaf, ids_of);
}

bool TreeReader::OnNode(btree::Node node, const btree::NodePlace& /*place*/) {
  node_birth_ = node.page().birth;
  return true;
}

bool TreeReader::OnKey(std::string_view key, uint64_t /*weight*/) {
  if (in_catalog()) {
    if (key.empty() || key.size() > kMaxNameSize || !IsUtf8(key))
      ThrowMalformed("a name is invalid");
  } else if (key.size() > kMaxKeySize) {
    ThrowMalformed("a key is over the limit");
  } else if (!object_->entry.key.empty() && !CheckKey(key, object_->entry.key).ok()) {
    ThrowMalformed("a key does not fit its columns");
  }
  return true;
}

void TreeReader::OnValue(std::string_view key, std::string_view value) {
  if (in_catalog()) {
    StoredObject object{{std::string(key), {}}, node_birth_};
    object.entry.Decode(value);
    if (!SuitsItsKind(object.entry)) ThrowMalformed("an entry of the catalog contradicts itself");
    listed_.push_back(std::move(object));
  } else if (!object_->entry.value.empty() && !CheckValue(value, object_->entry.value).ok()) {
    ThrowMalformed("a value does not fit its columns");
  }
}

void TreeReader::OnId(std::string_view /*key*/, std::string_view id) {
  if (id.size() > kMaxKeySize) ThrowMalformed("an id is over the limit");
}

void TreeReader::OnDamage(btree::Damage damage) {
  faults_.push_back({.scope = in_catalog() ? Fault::Scope::kCatalog : Fault::Scope::kObject,
                     .message = std::move(damage.message),
                     .page = pager::Number(damage.page),
                     .pages = damage.pages,
                     .object = in_catalog() ? ObjectInfo() : object_->info(),
                     .keys = {std::move(damage.low), std::move(damage.high)},
                     .after = std::move(damage.after),
                     .before = std::move(damage.before),
                     .rows = damage.weight});
}

}  // namespace ortet::internal
