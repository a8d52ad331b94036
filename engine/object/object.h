// An open table, index or sequence, with no C++ types. The C++ classes and templates, the C API,
// queries, salvage and the command all stand on it, so each rule is enforced here, once. It is a
// small value that may be copied. Failures are thrown.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "btree/read/search.h"
#include "engine/object/batch.h"
#include "engine/scan/open.h"
#include "engine/txn/checks.h"
#include "engine/txn/txn_state.h"

namespace ortet::internal {

// What an object has to be, and is created as. A kind alone accepts any columns and ids, and the
// default accepts anything.
struct Shape {
  Shape() : kind(std::nullopt), exact(false) {}
  // NOLINTBEGIN(google-explicit-constructor)
  Shape(ObjectKind kind) : kind(kind), exact(false) {}
  Shape(const TableSchema& table) : key(table.key), value(table.value) {}
  Shape(const IndexSchema& index) : kind(ObjectKind::kIndex), key(index.key), id(index.id) {}
  Shape(const ObjectInfo& info) : kind(info.kind), key(info.key) {
    if (kind == ObjectKind::kTable) value = info.value;
    if (kind == ObjectKind::kIndex) id = info.id;
  }
  // NOLINTEND(google-explicit-constructor)

  std::optional<ObjectKind> kind = ObjectKind::kTable;
  bool exact = true;
  std::span<const Column> key;
  std::span<const Column> value;
  IdType id = IdType::kInteger;
};

class Object {
 public:
  explicit Object(const ObjectHandle& handle) : handle_(handle) {}
  explicit Object(const ReadTable& table) : handle_(Access::HandleOf(table)) {}
  explicit Object(const ReadIndex& index) : handle_(Access::HandleOf(index)) {}

  // Open throws NotFound where Find returns nothing. Another shape is InvalidArgument.
  static std::optional<Object> Find(const ReadTxn& txn, std::string_view name) {
    OpenObject* const object = Lookup(txn, name);
    return object != nullptr ? std::optional(Object({Access::HandleOf(txn), object}))
                             : std::nullopt;
  }
  static Object Open(const ReadTxn& txn, std::string_view name, const Shape& shape = {}) {
    return Object({Access::HandleOf(txn), &Checked(Lookup(txn, name), name, shape)});
  }
  static Object OpenOrCreate(const WriteTxn& txn, std::string_view name, const Shape& shape);

  // As a ReadTable, WriteIndex or the like, which has to suit its kind and its transaction.
  template <typename Public>
  Public As() const {
    return Access::Make<Public>(handle_);
  }

  const ObjectHandle& handle() const { return handle_; }
  ObjectInfo Describe() const;

  // Of a table. A view whose data is null means that the key is absent.
  [[gnu::always_inline]] std::string_view Get(std::string_view key) const {
    return Read([&] [[gnu::always_inline]] (TxnState & txn, const btree::Tree& tree) {
      const std::string_view value = btree::Find(tree, key);
      return value.data() == nullptr ? value : txn.HandOut(value);
    });
  }
  void GetMany(std::span<const std::string_view> keys,
               std::span<std::optional<std::string_view>> values) const;
  RowCursor Rows(const KeyRange& range = {}, Direction direction = Direction::kForward) const {
    return OpenRows(handle_, range, direction);
  }

  // Of a table or an index: its rows or pairs, and its distinct keys.
  uint64_t Count(const KeyRange& range = {}) const { return Total(range).weight; }
  uint64_t CountKeys(const KeyRange& range = {}) const { return Total(range).count; }

  // Of an index. `Id` is uint64_t or std::string_view.
  uint64_t CountIds(std::string_view key) const;
  template <typename Id>
  bool Contains(std::string_view key, Id id) const {
    return Read([&](TxnState&, const btree::Tree& tree) {
      CheckIdType(*handle_.object, kIdTypeOf<Id>);
      return SetOf<Id>(*tree.pages, btree::Find(tree, key)).Contains(id);
    });
  }
  template <typename Id>
  uint64_t Rank(std::string_view key, Id id) const {
    return Read([&](TxnState&, const btree::Tree& tree) {
      CheckIdType(*handle_.object, kIdTypeOf<Id>);
      return PairRank(tree, key, id);
    });
  }
  IdCursor Ids(std::string_view key, Direction direction = Direction::kForward) const {
    return OpenIds(handle_, key, direction);
  }
  KeyCursor Keys(const KeyRange& range = {}, Direction direction = Direction::kForward) const {
    return OpenKeys(handle_, range, direction);
  }
  PairCursor Pairs(const KeyRange& range = {}, Direction direction = Direction::kForward) const {
    return OpenPairs(handle_, range, direction);
  }

  // Checks a change and makes it. Returns how many rows or pairs it erased.
  [[gnu::always_inline]] uint64_t Apply(const Change& change) const {
    TxnState& txn = TxnState::Of(handle_);
    return txn.Write(handle_.object, [&] [[gnu::always_inline]] (Editor & editor) {
      CheckChange(txn.objects(), *handle_.object, change);
      return editor.Apply(*handle_.object, change);
    });
  }

  // The same for a put or an add, which is refused unless it is above all that the object holds.
  [[gnu::always_inline]] void Append(const Change& change) const {
    TxnState& txn = TxnState::Of(handle_);
    txn.Write(handle_.object, [&] [[gnu::always_inline]] (Editor & editor) {
      CheckChange(txn.objects(), *handle_.object, change);
      if (!editor.Append(*handle_.object, change)) RefuseAppend(*handle_.object);
    });
  }

  // Checks `change_of(item)` for all the items, and then applies each, as one write.
  template <typename Item>
  uint64_t ApplyAll(std::span<const Item> items, auto change_of) const {
    TxnState& txn = TxnState::Of(handle_);
    for (const Item& item : items) CheckChange(txn.objects(), *handle_.object, change_of(item));
    return txn.Write(handle_.object, [&](Editor& editor) {
      Batch<Item> batch(items);
      if (txn.write_state().has_views_out) batch.CopyBytes();
      if (!change_of(Item{}).form().adds) batch.Sort();
      uint64_t erased = 0;
      for (const Item& item : batch.items()) {
        erased += editor.Apply(*handle_.object, change_of(item));
        editor.EndOperation();
      }
      return erased;
    });
  }

  // Of a sequence: returns its next number, and counts on.
  uint64_t TakeNumber() const;

  // Calls `action(txn, tree)` as one read of this object.
  template <typename Action>
  [[gnu::always_inline]] std::invoke_result_t<Action, TxnState&, const btree::Tree&> Read(
      Action action) const {
    TxnState& txn = TxnState::Of(handle_);
    return txn.Read(handle_.object, [&] [[gnu::always_inline]] () {
      return action(txn, txn.TreeOf(*handle_.object));
    });
  }

 private:
  static OpenObject* Lookup(const ReadTxn& txn, std::string_view name);
  static OpenObject& Checked(OpenObject* stored, std::string_view name, const Shape& shape);
  btree::Subtree Total(const KeyRange& range) const;

  ObjectHandle handle_;
};

}  // namespace ortet::internal
