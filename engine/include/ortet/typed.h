// A table whose columns are declared once, and which then takes and gives plain values.
//
//   constexpr ortet::Table<ortet::Key<ortet::Desc<int>, std::string>, ortet::Value<double>>
//       kScores("scores");
//
//   auto scores = kScores.Open(txn);
//   scores->Put({38, "ada"}, 0.5);
//   auto ratio = scores->Get({38, "ada"});
//
// K is a Key or Raw, and V a Value, a Record or Raw. A wrong type does not compile. Reading what
// the C++ type cannot hold, such as a null or 300 as a uint8_t, is InvalidArgument. In all else
// the handles behave as table.h says.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/detail/declaration.h"
#include "ortet/query.h"
#include "ortet/status_macros.h"
#include "ortet/transaction.h"
#include "ortet/tuple.h"

namespace ortet {

template <typename K, typename V = Raw>
class Table {
  using KeyArgs = typename K::Args;
  using ValueArgs = typename V::Args;
  using EncodedKey = internal::Encoded<K>;
  using EncodedValue = internal::Encoded<V>;

 public:
  using Row = RowOf<K, V>;

  class Reader {
   public:
    absl::StatusOr<std::optional<typename V::Decoded>> Get(const KeyArgs& key) const {
      const auto bytes = table_.Get(EncodedKey(key).view());
      absl::StatusOr<std::optional<typename V::Decoded>> value(absl::in_place);
      if (!bytes.ok()) [[unlikely]] {
        value = bytes.status();
      } else if (bytes->has_value()) {
        if (absl::Status status = V::DecodeTo(**bytes, value->emplace()); !status.ok())
          value = status;
      }
      return value;
    }

    // Looks up the keys of any container, with their memory and disk reads overlapped.
    absl::StatusOr<std::vector<std::optional<typename V::Decoded>>> GetMany(
        const auto& keys) const {
      std::vector<std::string> encoded;
      encoded.reserve(std::size(keys));
      for (const auto& key : keys) encoded.push_back(K::Encode(key));
      const std::vector<std::string_view> views(encoded.begin(), encoded.end());
      std::vector<std::optional<std::string_view>> found(views.size());
      ORTET_RETURN_IF_ERROR(table_.GetMany(views, found));
      std::vector<std::optional<typename V::Decoded>> values(found.size());
      for (size_t i = 0; i < found.size(); ++i) {
        if (found[i]) ORTET_RETURN_IF_ERROR(V::DecodeTo(*found[i], values[i].emplace()));
      }
      return values;
    }

    // The number of rows stored before this key, in O(log n).
    absl::StatusOr<uint64_t> Rank(const KeyArgs& key) const {
      return table_.Rank(EncodedKey(key).view());
    }

    [[nodiscard]] RowQuery<K, V> All() const { return RowQuery<K, V>(table_); }
    [[nodiscard]] RowQuery<K, V> Where(ConditionOn<K> auto... conditions) const {
      return All().Where(std::move(conditions)...);
    }

    ReadTable raw() const { return table_; }

   private:
    friend class Table;

    explicit Reader(const ReadTable& table) : table_(table) {}

    ReadTable table_;
  };

  class Writer : public Reader {
   public:
    absl::Status Put(const KeyArgs& key, const ValueArgs& value) {
      return writable_.Put(EncodedKey(key).view(), EncodedValue(value).view());
    }

    // With an empty value, for a table whose keys say everything.
    absl::Status Put(const KeyArgs& key)
      requires std::same_as<V, Raw>
    {
      return Put(key, {});
    }

    absl::Status Append(const KeyArgs& key, const ValueArgs& value) {
      return writable_.Append(EncodedKey(key).view(), EncodedValue(value).view());
    }

    absl::StatusOr<bool> Erase(const KeyArgs& key) {
      return writable_.Erase(EncodedKey(key).view());
    }

    absl::StatusOr<uint64_t> EraseWhere(ConditionOn<K> auto... conditions) {
      return ortet::EraseWhere(writable_, internal::VectorOf<Condition>(std::move(conditions)...));
    }

    WriteTable raw() const { return writable_; }

   private:
    friend class Table;

    explicit Writer(const WriteTable& table) : Reader(table), writable_(table) {}

    WriteTable writable_;
  };

  constexpr explicit Table(std::string_view name) : name_(name) {}

  // InvalidArgument, showing both, if the catalog has other columns.
  absl::StatusOr<Reader> Open(const ReadTxn& txn) const {
    ORTET_ASSIGN_OR_RETURN(const std::string_view name, name_.view());
    ORTET_ASSIGN_OR_RETURN(const ReadTable table, txn.OpenTable(name, schema()));
    return Reader(table);
  }

  // Creates the table if it is absent.
  absl::StatusOr<Writer> Open(WriteTxn& txn) const {
    ORTET_ASSIGN_OR_RETURN(const std::string_view name, name_.view());
    ORTET_ASSIGN_OR_RETURN(const WriteTable table, txn.OpenTable(name, schema()));
    return Writer(table);
  }

  // The handle would outlive a temporary transaction. Give the transaction a name.
  void Open(const ReadTxn&& txn) const = delete;

 private:
  static const TableSchema& schema() {
    static const auto* const schema = new TableSchema{K::columns(), V::columns()};
    return *schema;
  }

  internal::Name name_;
};

// An index whose key's columns are declared once, and which then takes and gives plain values.
//
//   constexpr ortet::Index<ortet::Key<std::string>> kByCity("by_city");
//
//   auto by_city = kByCity.Open(txn);
//   by_city->Add("Oslo", 7);
//   auto ids = by_city->Ids(ortet::Eq("Oslo")).ToVector();
//
// K is a Key or Raw. Id is uint64_t, or std::string for byte-string ids. In all else the handles
// behave as index.h says.

template <typename K, typename Id = uint64_t>
class Index {
  using KeyArgs = typename K::Args;
  using IdView = internal::IdView<Id>;
  using EncodedKey = internal::Encoded<K>;

 public:
  using Pair = PairOf<K, Id>;

  class Reader {
   public:
    absl::StatusOr<bool> Contains(const KeyArgs& key, IdView id) const {
      return index_.Contains(EncodedKey(key).view(), id);
    }

    // The number of ids under one key, and of pairs stored before one pair, in O(log n).
    absl::StatusOr<uint64_t> Count(const KeyArgs& key) const {
      return index_.Count(EncodedKey(key).view());
    }
    absl::StatusOr<uint64_t> Rank(const KeyArgs& key, IdView id) const {
      return index_.Rank(EncodedKey(key).view(), id);
    }

    // Calls `visit(key, count)` for each distinct key, in stored order, and reads no ids.
    absl::Status ForEachKey(auto visit) const {
      KeyCursor keys = index_.Keys();
      for (typename K::Decoded key{}; keys.Next();) {
        ORTET_RETURN_IF_ERROR(K::DecodeTo(keys.key(), key));
        ORTET_RETURN_IF_ERROR(internal::CallVisitor(visit, key, keys.count()));
      }
      return keys.status();
    }

    // Pairs, ordered by key and then by id.
    [[nodiscard]] PairQuery<K, Id> All() const { return PairQuery<K, Id>(index_); }
    [[nodiscard]] PairQuery<K, Id> Where(ConditionOn<K> auto... conditions) const {
      return All().Where(std::move(conditions)...);
    }

    // The distinct ids under the matching keys, for Intersect and Unite.
    [[nodiscard]] IdSet<Id> Ids(ConditionOn<K> auto... conditions) const {
      return IdSet<Id>(index_, internal::VectorOf<Condition>(std::move(conditions)...));
    }

    ReadIndex raw() const { return index_; }

   private:
    friend class Index;

    explicit Reader(const ReadIndex& index) : index_(index) {}

    ReadIndex index_;
  };

  class Writer : public Reader {
   public:
    absl::Status Add(const KeyArgs& key, IdView id) {
      return writable_.Add(EncodedKey(key).view(), id);
    }
    absl::Status Append(const KeyArgs& key, IdView id) {
      return writable_.Append(EncodedKey(key).view(), id);
    }
    absl::StatusOr<bool> Remove(const KeyArgs& key, IdView id) {
      return writable_.Remove(EncodedKey(key).view(), id);
    }

    absl::StatusOr<uint64_t> EraseWhere(ConditionOn<K> auto... conditions) {
      return ortet::EraseWhere(writable_, internal::VectorOf<Condition>(std::move(conditions)...));
    }

    WriteIndex raw() const { return writable_; }

   private:
    friend class Index;

    explicit Writer(const WriteIndex& index) : Reader(index), writable_(index) {}

    WriteIndex writable_;
  };

  constexpr explicit Index(std::string_view name) : name_(name) {}

  // InvalidArgument, showing both, if the catalog has other columns or the other kind of id.
  absl::StatusOr<Reader> Open(const ReadTxn& txn) const {
    ORTET_ASSIGN_OR_RETURN(const std::string_view name, name_.view());
    ORTET_ASSIGN_OR_RETURN(const ReadIndex index, txn.OpenIndex(name, schema()));
    return Reader(index);
  }

  // Creates the index if it is absent.
  absl::StatusOr<Writer> Open(WriteTxn& txn) const {
    ORTET_ASSIGN_OR_RETURN(const std::string_view name, name_.view());
    ORTET_ASSIGN_OR_RETURN(const WriteIndex index, txn.OpenIndex(name, schema()));
    return Writer(index);
  }

  // The handle would outlive a temporary transaction. Give the transaction a name.
  void Open(const ReadTxn&& txn) const = delete;

 private:
  static const IndexSchema& schema() {
    static const auto* const schema = new IndexSchema{K::columns(), internal::kIdTypeOf<Id>};
    return *schema;
  }

  internal::Name name_;
};

}  // namespace ortet
