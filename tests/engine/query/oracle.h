// Random keys and conditions, and what a condition means, worked out from plain values.
#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ortet/column.h"
#include "ortet/condition.h"

namespace ortet::test {

// Null, a number or text.
using Plain = std::variant<std::monostate, double, std::string>;
using PlainKey = std::vector<Plain>;

struct PlainCondition {
  bool Matches(const PlainKey& key) const;

  Op op;
  std::vector<PlainKey> constants;
  Condition condition;  // The same, with numbers of any type that holds them.
};

// Draws from few values, so that keys collide, share prefixes and equal the constants.
class RandomKeys {
 public:
  // Chooses up to three columns; none means raw keys.
  explicit RandomKeys(uint64_t seed);

  const Columns& columns() const { return columns_; }
  uint64_t Below(uint64_t bound) { return random_() % bound; }

  PlainKey Key();
  std::string Encode(const PlainKey& key) const;
  PlainCondition AnyCondition();

 private:
  ColumnType TypeOf(size_t column) const;
  size_t width() const { return std::max<size_t>(columns_.size(), 1); }
  Plain ValueOf(ColumnType type);
  std::string Text(std::span<const std::string_view> alphabet, uint64_t longest);

  std::mt19937_64 random_;
  Columns columns_;
};

}  // namespace ortet::test
