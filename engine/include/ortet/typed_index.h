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
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "ortet/id_set.h"
#include "ortet/name.h"
#include "ortet/query.h"
#include "ortet/raw.h"
#include "ortet/status_macros.h"
#include "ortet/transaction.h"

namespace ortet {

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
