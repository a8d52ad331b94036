#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "engine/inspect/tree_reader.h"
#include "ortet/transaction.h"

namespace ortet::internal {

// The names of the new file's uncertain objects.
class UncertainNames {
 public:
  explicit UncertainNames(WriteTxn& txn) : txn_(txn) {}

  // The name for one tree's uncertain rows: "<name>.uncertain", with a number if that is taken.
  std::string For(const StoredObject& object, std::string_view suffix = ".uncertain");

  // The original's name, which may be unknown and so empty; or nothing for a certain object.
  std::optional<std::string> SourceOf(const std::string& name) const;

 private:
  WriteTxn& txn_;
  std::map<std::pair<uint32_t, std::string>, std::string> names_;  // By tree and wanted name.
  std::map<std::string, std::string> sources_;
};

}  // namespace ortet::internal
