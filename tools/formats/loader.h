// Takes the rows of either load format into a transaction.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/object/object.h"
#include "tools/frame/failure.h"

namespace ortet::tools {

using internal::Change;

class Loader {
 public:
  // A table or an index.
  struct Target {
    internal::Object object;
    ObjectInfo info;
    uint64_t rows = 0;
  };

  explicit Loader(WriteTxn& txn) : txn_(txn) {}

  // Null if the name is absent. Throws Failure if it is another kind of object.
  Target* Find(std::string_view name, ObjectKind kind);

  // Creates the table or index if it is absent. Throws Failure if it has other types.
  Target& Open(const ObjectInfo& info);

  // Drops a table or index that this load created, if there is one, and forgets its rows.
  void Discard(const std::string& name);

  // Puts a row or adds a pair. One that does not fit is a Failure at once, so the caller can name
  // its line.
  [[gnu::always_inline]] void Apply(Target& target, const Change& change) try {
    ++rows_;
    ++target.rows;
    target.object.Apply(change);
  } catch (...) {
    throw CaughtFailure();
  }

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
