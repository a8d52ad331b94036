#include "engine/catalog/entry.h"

#include <bit>

namespace ortet::internal {
namespace {

constexpr uint8_t kDescending = 0x80;

struct FixedPart {
  ObjectKind kind;
  IdType id;
  uint8_t key_columns;
  uint8_t value_columns;
  uint32_t tree_id;
  btree::Subtree tree;
  uint64_t next;
};
static_assert(sizeof(FixedPart) == 40);

[[noreturn]] void ThrowBadEntry() { btree::ThrowMalformed("the catalog is malformed"); }

// A reference that looked dirty would lead into memory instead of the file.
void CheckSealed(const btree::Subtree& tree) {
  if (tree.count != 0 && (tree.ref.checksum & 1) == 0) ThrowBadEntry();
}

void DecodeColumns(std::string_view bytes, Columns& columns) {
  columns.clear();
  for (const char byte : bytes) {
    const auto type = static_cast<ColumnType>(byte & ~kDescending);
    if (type < ColumnType::kInt || type > ColumnType::kTuple) ThrowBadEntry();
    columns.push_back({type, (byte & kDescending) != 0});
  }
}

}  // namespace

CatalogRoot CatalogRoot::From(const pager::Root& root) {
  const auto catalog = std::bit_cast<CatalogRoot>(root);
  CheckSealed(catalog.tree);
  return catalog;
}

pager::Root CatalogRoot::ToRoot() const { return std::bit_cast<pager::Root>(*this); }

std::string CatalogEntry::Encode() const {
  const FixedPart fixed{
      kind, id,  static_cast<uint8_t>(key.size()), static_cast<uint8_t>(value.size()), tree_id,
      tree, next};
  std::string bytes(btree::BytesOf(fixed));
  for (const Columns* columns : {&key, &value}) {
    for (const Column column : *columns) {
      bytes += static_cast<char>(static_cast<uint8_t>(column.type) |
                                 (column.descending ? kDescending : 0));
    }
  }
  return bytes;
}

void CatalogEntry::Decode(std::string_view bytes) {
  const auto fixed = btree::Take<FixedPart>(bytes);
  if (fixed.kind > ObjectKind::kSequence || fixed.id > IdType::kBytes) ThrowBadEntry();
  CheckSealed(fixed.tree);
  kind = fixed.kind;
  id = fixed.id;
  tree_id = fixed.tree_id;
  tree = fixed.tree;
  next = fixed.next;
  DecodeColumns(btree::TakeBytes(bytes, fixed.key_columns), key);
  DecodeColumns(btree::TakeBytes(bytes, fixed.value_columns), value);
}

ObjectInfo NamedEntry::info() const {
  return {name,     entry.kind,       entry.key,         entry.value,
          entry.id, entry.tree.count, entry.tree.weight, entry.next};
}

}  // namespace ortet::internal
