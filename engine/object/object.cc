#include "engine/object/object.h"

namespace ortet::internal {
namespace {

CatalogEntry EntryOf(const Shape& shape) {
  return {.kind = shape.kind.value(),
          .id = shape.id,
          .next = shape.kind == ObjectKind::kSequence ? 1U : 0U,
          .key = Columns(std::from_range, shape.key),
          .value = Columns(std::from_range, shape.value)};
}

}  // namespace

OpenObject* Object::Lookup(const ReadTxn& txn, std::string_view name) {
  TxnState& state = TxnState::Of(txn);
  return state.Read(nullptr, [&] { return state.objects().Find(name); });
}

OpenObject& Object::Checked(OpenObject* stored, std::string_view name, const Shape& shape) {
  if (stored == nullptr) RefuseAbsent(name);
  const CatalogEntry& entry = stored->entry;
  if (shape.kind && entry.kind != shape.kind) RefuseKind(*stored, *shape.kind);
  if (shape.exact && !(std::ranges::equal(entry.key, shape.key) &&
                       std::ranges::equal(entry.value, shape.value) && entry.id == shape.id)) {
    RefuseSchema(*stored, EntryOf(shape));
  }
  return *stored;
}

Object Object::OpenOrCreate(const WriteTxn& txn, std::string_view name, const Shape& shape) {
  if (OpenObject* const stored = Lookup(txn, name)) {
    return Object({Access::HandleOf(txn), &Checked(stored, name, shape)});
  }
  const CatalogEntry entry = EntryOf(shape);
  CheckName(name);
  CheckColumns(entry.key);
  CheckColumns(entry.value);
  // Opening is not a write to the caller, whose views therefore stay valid: no spill follows.
  TxnState& state = TxnState::Of(txn);
  return state.Edit(nullptr, [&](Editor& editor) {
    OpenObject& object = state.objects().Add();
    editor.Apply(object, {Change::kCreate, name, entry.Encode()});
    return Object({Access::HandleOf(txn), &object});
  });
}

ObjectInfo Object::Describe() const {
  return Read([&](TxnState&, const btree::Tree&) { return handle_.object->info(); });
}

void Object::GetMany(std::span<const std::string_view> keys,
                     std::span<std::optional<std::string_view>> values) const {
  Read([&](TxnState& txn, const btree::Tree& tree) {
    if (keys.size() != values.size()) Refuse("GetMany needs as many values as keys");
    btree::FindMany(tree, keys, values);
    if (!txn.tracks_views()) return;
    for (auto& value : values) {
      if (value) value = txn.HandOut(*value);
    }
  });
}

uint64_t Object::CountIds(std::string_view key) const {
  return Read([&](TxnState&, const btree::Tree& tree) -> uint64_t {
    const std::string_view ids = btree::Find(tree, key);
    return ids.empty() ? 0 : btree::WeightOf(tree.kind, ids);
  });
}

btree::Subtree Object::Total(const KeyRange& range) const {
  return Read([&](TxnState&, const btree::Tree& tree) {
    return btree::TotalInRange(tree, range.begin, range.end);
  });
}

uint64_t Object::TakeNumber() const {
  const uint64_t next =
      Read([&](TxnState&, const btree::Tree&) { return handle_.object->entry.next; });
  if (next == UINT64_MAX) {
    Refuse("the sequence " + Quote(handle_.object->name) + " has no numbers left");
  }
  Apply({.kind = Change::kSetSequence, .number = next + 1});
  return next;
}

}  // namespace ortet::internal
