// Tables and indexes whose columns are declared once, and which then take and give plain values.
//
//   constexpr ortet::Table<ortet::Key<ortet::Desc<int>, std::string>, ortet::Value<double>>
//       kScores("scores");
//   auto scores = kScores.Open(txn);
//   scores->Put({38, "ada"}, 0.5);
//   auto ratio = scores->Get({38, "ada"});
//
//   constexpr ortet::Index<ortet::Key<std::string>> kByCity("by_city");
//   auto by_city = kByCity.Open(txn);
//   by_city->Add("Oslo", 7);
//   auto ids = by_city->Ids(ortet::Eq("Oslo")).ToVector();
//
// K is a Key or Raw, and V a Value, a Record or Raw. Id is uint64_t, or std::string for byte-string
// ids. A wrong type does not compile. Reading what the C++ type cannot hold, such as a null or 300
// as a uint8_t, is InvalidArgument. In all else the handles behave as table.h and index.h say.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/detail/typed.h"
#include "ortet/query.h"

namespace ortet {

// What a Table and an Index share: opening one gives a Reader or a Writer.
template <typename ReaderType, typename WriterType>
class Declaration {
 public:
  using Reader = ReaderType;
  using Writer = WriterType;

  // InvalidArgument, showing both, if the catalog has other columns or the other kind of id.
  absl::StatusOr<Reader> Open(const ReadTxn& txn) const { return OpenAs<Reader>(txn); }

  // Creates the table or index if it is absent.
  absl::StatusOr<Writer> Open(WriteTxn& txn) const { return OpenAs<Writer>(txn); }

  // The handle would outlive a temporary transaction. Give the transaction a name.
  void Open(const ReadTxn&& txn) const = delete;

 protected:
  constexpr explicit Declaration(const internal::DeclaredObject& object) : object_(object) {}

 private:
  template <typename Typed>
  absl::StatusOr<Typed> OpenAs(auto& txn) const {
    internal::ObjectHandle handle;
    ORTET_RETURN_IF_ERROR(object_.Open(txn, handle));
    return internal::Access::Make<Typed>(handle);
  }

  internal::DeclaredObject object_;
};

template <typename K, typename V>
class TableReader {
 public:
  absl::StatusOr<std::optional<typename V::Decoded>> Get(const typename K::Args& key) const {
    const auto bytes = raw().Get(internal::Encoded<K>(key).view());
    absl::StatusOr<std::optional<typename V::Decoded>> value(absl::in_place);
    if (!bytes.ok()) [[unlikely]] {
      value = bytes.status();
    } else if (bytes->has_value()) {
      if (absl::Status status = V::DecodeTo(**bytes, value->emplace()); !status.ok()) {
        value = std::move(status);
      }
    }
    return value;
  }

  // Looks up the keys of any container, with their memory and disk reads overlapped.
  absl::StatusOr<std::vector<std::optional<typename V::Decoded>>> GetMany(const auto& keys) const {
    return internal::GetMany<K, V>(raw(), keys);
  }

  // The number of rows stored before this key, in O(log n).
  absl::StatusOr<uint64_t> Rank(const typename K::Args& key) const {
    return raw().Rank(internal::Encoded<K>(key).view());
  }

  [[nodiscard]] RowQuery<K, V> All() const { return RowQuery<K, V>(raw()); }
  [[nodiscard]] RowQuery<K, V> Where(ConditionOn<K> auto... conditions) const {
    return All().Where(std::move(conditions)...);
  }

  ReadTable raw() const { return internal::Access::Make<ReadTable>(handle_); }

 protected:
  friend class internal::Access;

  explicit TableReader(const internal::ObjectHandle& handle) : handle_(handle) {}

  internal::ObjectHandle handle_;
};

template <typename K, typename V>
class TableWriter : public TableReader<K, V> {
 public:
  [[gnu::always_inline]] absl::Status Put(const typename K::Args& key,
                                          const typename V::Args& value) {
    return raw().Put(internal::Encoded<K>(key).view(), internal::Encoded<V>(value).view());
  }

  // With an empty value, for a table whose keys say everything.
  absl::Status Put(const typename K::Args& key)
    requires std::same_as<V, Raw>
  {
    return Put(key, {});
  }

  absl::Status Append(const typename K::Args& key, const typename V::Args& value) {
    return raw().Append(internal::Encoded<K>(key).view(), internal::Encoded<V>(value).view());
  }

  absl::StatusOr<bool> Erase(const typename K::Args& key) {
    return raw().Erase(internal::Encoded<K>(key).view());
  }

  absl::StatusOr<uint64_t> EraseWhere(ConditionOn<K> auto... conditions) {
    return ortet::EraseWhere(raw(), internal::VectorOf<Condition>(std::move(conditions)...));
  }

  WriteTable raw() const { return internal::Access::Make<WriteTable>(this->handle_); }

 private:
  friend class internal::Access;

  using TableReader<K, V>::TableReader;
};

template <typename K, typename V = Raw>
class Table : public Declaration<TableReader<K, V>, TableWriter<K, V>> {
 public:
  using Row = RowOf<K, V>;

  constexpr explicit Table(std::string_view name)
      : Table::Declaration({name, ObjectKind::kTable, K::kColumns, V::kColumns}) {}
};

template <typename K, typename Id>
class IndexReader {
 public:
  absl::StatusOr<bool> Contains(const typename K::Args& key, internal::IdView<Id> id) const {
    return raw().Contains(internal::Encoded<K>(key).view(), id);
  }

  // The number of ids under one key, and of pairs stored before one pair, in O(log n).
  absl::StatusOr<uint64_t> Count(const typename K::Args& key) const {
    return raw().Count(internal::Encoded<K>(key).view());
  }
  absl::StatusOr<uint64_t> Rank(const typename K::Args& key, internal::IdView<Id> id) const {
    return raw().Rank(internal::Encoded<K>(key).view(), id);
  }

  // Calls `visit(key, count)` for each distinct key, in stored order, and reads no ids.
  absl::Status ForEachKey(auto visit) const {
    KeyCursor keys = raw().Keys();
    for (typename K::Decoded key{}; keys.Next();) {
      ORTET_RETURN_IF_ERROR(K::DecodeTo(keys.key(), key));
      ORTET_RETURN_IF_ERROR(internal::CallVisitor(visit, key, keys.count()));
    }
    return keys.status();
  }

  // Pairs, ordered by key and then by id.
  [[nodiscard]] PairQuery<K, Id> All() const { return PairQuery<K, Id>(raw()); }
  [[nodiscard]] PairQuery<K, Id> Where(ConditionOn<K> auto... conditions) const {
    return All().Where(std::move(conditions)...);
  }

  // The distinct ids under the matching keys, for Intersect and Unite.
  [[nodiscard]] IdSet<Id> Ids(ConditionOn<K> auto... conditions) const {
    return IdSet<Id>(raw(), internal::VectorOf<Condition>(std::move(conditions)...));
  }

  ReadIndex raw() const { return internal::Access::Make<ReadIndex>(handle_); }

 protected:
  friend class internal::Access;

  explicit IndexReader(const internal::ObjectHandle& handle) : handle_(handle) {}

  internal::ObjectHandle handle_;
};

template <typename K, typename Id>
class IndexWriter : public IndexReader<K, Id> {
 public:
  absl::Status Add(const typename K::Args& key, internal::IdView<Id> id) {
    return raw().Add(internal::Encoded<K>(key).view(), id);
  }
  absl::Status Append(const typename K::Args& key, internal::IdView<Id> id) {
    return raw().Append(internal::Encoded<K>(key).view(), id);
  }
  absl::StatusOr<bool> Remove(const typename K::Args& key, internal::IdView<Id> id) {
    return raw().Remove(internal::Encoded<K>(key).view(), id);
  }

  absl::StatusOr<uint64_t> EraseWhere(ConditionOn<K> auto... conditions) {
    return ortet::EraseWhere(raw(), internal::VectorOf<Condition>(std::move(conditions)...));
  }

  WriteIndex raw() const { return internal::Access::Make<WriteIndex>(this->handle_); }

 private:
  friend class internal::Access;

  using IndexReader<K, Id>::IndexReader;
};

template <typename K, typename Id = uint64_t>
class Index : public Declaration<IndexReader<K, Id>, IndexWriter<K, Id>> {
 public:
  using Pair = PairOf<K, Id>;

  constexpr explicit Index(std::string_view name)
      : Index::Declaration({name, ObjectKind::kIndex, K::kColumns, {}, internal::kIdTypeOf<Id>}) {}
};

}  // namespace ortet
