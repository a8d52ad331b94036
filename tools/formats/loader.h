// Takes the rows of either load format into a transaction.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ortet/transaction.h"

namespace ortet::tools {

class Loader {
 public:
  // A table or an index.
  class Target {
   public:
    const ObjectInfo& info() const { return info_; }

   private:
    friend class Loader;

    ObjectInfo info_;
    uint64_t rows_ = 0;
    std::optional<WriteTable> table_;
    std::optional<WriteIndex> index_;
  };

  explicit Loader(WriteTxn& txn) : txn_(txn) {}

  // Null if the name is absent. Throws Failure if it is another kind of object.
  Target* Find(std::string_view name, ObjectKind kind);

  // Creates the table or index if it is absent. Throws Failure if it has other types.
  Target& Open(const ObjectInfo& info);

  // Drops a table or index that this load created, if there is one, and forgets its rows.
  void Discard(const std::string& name);

  // Each throws Failure at once if the row does not fit, so that the caller can name its line.
  void Put(Target& table, std::string_view key, std::string_view value);
  void Add(Target& index, std::string_view key, uint64_t id);
  void Add(Target& index, std::string_view key, std::string_view id);

  // A sequence never goes back, or it would give out numbers twice.
  void AdvanceSequence(std::string_view name, uint64_t next);

  // Says what the input left to be guessed, or what was not taken as given.
  void Remark(std::string remark) { remarks_.push_back(std::move(remark)); }

  WriteTxn& txn() { return txn_; }
  const std::vector<std::string>& remarks() const { return remarks_; }
  uint64_t rows() const { return rows_; }

 private:
  WriteTxn& txn_;
  std::map<std::string, Target, std::less<>> targets_;
  std::vector<std::string> remarks_;
  uint64_t rows_ = 0;
};

}  // namespace ortet::tools
