// What a database should hold, kept in plain containers.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "engine/change/change.h"
#include "ortet/transaction.h"

namespace ortet::test {

// A table's key and value, or an index's key and id. An integer id is held as BigEndian makes it.
using Entry = std::pair<std::string, std::string>;

struct ModelObject {
  ObjectKind kind = ObjectKind::kTable;
  IdType id = IdType::kInteger;
  std::set<Entry> entries = {};
  uint64_t next = 0;

  using Iterator = std::set<Entry>::const_iterator;
  std::pair<Iterator, Iterator> Find(const KeyRange& range) const;

  // Both return how many entries they erased.
  uint64_t Erase(const KeyRange& range);
  uint64_t Apply(const internal::Change& change);

  friend bool operator==(const ModelObject&, const ModelObject&) = default;
};

using Model = std::map<std::string, ModelObject>;

// All that the transaction sees. Throws StatusError if a read fails.
Model ReadModel(const ReadTxn& txn);

// The first difference in a few words, or nothing if there is none.
std::string Difference(const Model& expected, const Model& actual);

std::string BigEndian(uint64_t number);
uint64_t FromBigEndian(std::string_view bytes);

// Thrown when the database answers, without an error, other than the model does.
class Disagreement : public std::logic_error {
 public:
  using logic_error::logic_error;
};

void Agree(bool agrees, std::source_location where = std::source_location::current());

}  // namespace ortet::test
