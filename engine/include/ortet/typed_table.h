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
#include "ortet/name.h"
#include "ortet/query.h"
#include "ortet/raw.h"
#include "ortet/status_macros.h"
#include "ortet/transaction.h"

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

}  // namespace ortet
