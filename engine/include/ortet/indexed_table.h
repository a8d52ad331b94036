// A table of rows with integer ids, whose Put and Erase keep its indexes right.
//
//   constexpr ortet::Index<ortet::Key<std::string>> kByCustomer("orders_by_customer");
//   constexpr ortet::IndexedTable kOrders(
//       ortet::Table<ortet::Key<uint64_t>, OrderRecord>("orders"),
//       ortet::IndexedBy(kByCustomer, &Order::customer));
//
// Query an index by opening it as usual, and leave writing it to the table.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <tuple>

#include "absl/status/statusor.h"
#include "ortet/typed.h"

namespace ortet {

// `key_of` is a pointer to a member of the table's value, or a function of the value that returns
// the index's key: one column, or a std::tuple.
template <typename K, typename KeyOf>
struct IndexedBy {
  constexpr IndexedBy(Index<K> index, KeyOf key_of) : index(index), key_of(key_of) {}

  std::string Encode(const auto& value) const { return K::Encode(std::invoke(key_of, value)); }

  Index<K> index;
  KeyOf key_of;
};

template <typename V, typename... By>
class IndexedTable {
  using Rows = Table<Key<uint64_t>, V>;
  using Decoded = typename V::Decoded;
  using Keys = internal::IndexKeeper::Keys;

 public:
  using Row = typename Rows::Row;
  using Reader = typename Rows::Reader;

  class Writer : public Reader {
   public:
    // InvalidArgument, and a call after an index is dropped, change nothing in the table or in an
    // index.
    absl::Status Put(uint64_t id, const Decoded& value) {
      const Keys after = KeysOf(value);
      ORTET_RETURN_IF_ERROR(indexes_.Check(after));
      ORTET_ASSIGN_OR_RETURN(const Keys before, StoredKeys(id));
      ORTET_RETURN_IF_ERROR(rows().Put(id, value));
      return indexes_.Replace(id, before, after);
    }

    absl::StatusOr<bool> Erase(uint64_t id) {
      ORTET_RETURN_IF_ERROR(indexes_.Check({}));
      ORTET_ASSIGN_OR_RETURN(const Keys before, StoredKeys(id));
      ORTET_RETURN_IF_ERROR(indexes_.Replace(id, before, {}));
      return rows().Erase(id);
    }

   private:
    friend class IndexedTable;

    Writer(const typename Rows::Writer& rows, const std::tuple<By...>& by)
        : Reader(rows), by_(by) {}

    auto rows() const { return internal::Access::Make<typename Rows::Writer>(this->handle_); }

    Keys KeysOf(const Decoded& value) const {
      return std::apply(
          [&](const By&... by) { return internal::VectorOf<std::string>(by.Encode(value)...); },
          by_);
    }

    absl::StatusOr<Keys> StoredKeys(uint64_t id) const {
      ORTET_ASSIGN_OR_RETURN(const std::optional<Decoded> value, this->Get(id));
      return value ? KeysOf(*value) : Keys();
    }

    // Opens one index, and fills it if it is new.
    absl::Status Keep(WriteTxn& txn, const auto& by) {
      ORTET_ASSIGN_OR_RETURN(const auto typed, by.index.Open(txn));
      WriteIndex index = typed.raw();
      ORTET_ASSIGN_OR_RETURN(const bool needs_filling, indexes_.Attach(index, this->raw()));
      if (!needs_filling) return absl::OkStatus();
      const absl::Status filled = this->All().ForEach(
          [&](const Row& row) { return index.Add(by.Encode(row.value), row.key); });
      if (!filled.ok()) index.EraseRange({}).IgnoreError();
      return filled;
    }

    std::tuple<By...> by_;
    internal::IndexKeeper indexes_;
  };

  constexpr explicit IndexedTable(Rows rows, By... by) : rows_(rows), by_(by...) {}

  absl::StatusOr<Reader> Open(const ReadTxn& txn) const { return rows_.Open(txn); }

  // Creates what is absent, and fills an empty index from the rows. FailedPrecondition if an index
  // does not have one pair for each row; drop it to have it rebuilt.
  absl::StatusOr<Writer> Open(WriteTxn& txn) const {
    ORTET_ASSIGN_OR_RETURN(const auto rows, rows_.Open(txn));
    Writer writer(rows, by_);
    absl::Status status;
    std::apply([&](const By&... by) { return ((status = writer.Keep(txn, by)).ok() && ...); }, by_);
    if (!status.ok()) return status;
    return writer;
  }

  // The handle would outlive a temporary transaction. Give the transaction a name.
  void Open(const ReadTxn&& txn) const = delete;

 private:
  Rows rows_;
  std::tuple<By...> by_;
};

template <typename V, typename... By>
IndexedTable(Table<Key<uint64_t>, V>, By...) -> IndexedTable<V, By...>;

}  // namespace ortet
