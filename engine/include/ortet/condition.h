// Conditions on the key of a table or an index.
//
//   ortet::Eq(38)           on (score, user), every user with 38
//   ortet::Gt(38, "ada")    a higher score, or 38 and a later name
//   ortet::In({1, 5, 9})
//   ortet::Like("ada%")
//
// A constant has one value for each of the key's leading columns, as arguments or as a std::tuple;
// for a raw key it is one string. Comparisons follow the values as SQL's row comparisons do,
// whatever a column's direction, and numbers compare across types: Ge(2.5) on an int is Ge(3).
// Null (std::nullopt) matches only Eq(std::nullopt) or an In that lists it, and Ne(std::nullopt)
// matches the rest.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/datum.h"
#include "ortet/detail/compare.h"

namespace ortet {

// Past a limit a query is InvalidArgument.
inline constexpr size_t kMaxPatternSize = 16384;
inline constexpr size_t kMaxNeColumns = 16;
// A Ne of n columns comes to about 2^n ranges, since each may be null. Where n is over 4, each of
// these counts as 64 bytes and the constant's size, towards this limit for the whole query.
inline constexpr size_t kMaxWideNeBytes = size_t{128} << 20;

enum class Op { kEq, kNe, kLt, kLe, kGt, kGe, kIn, kLike, kILike };

// "eq", "ne", "lt", "le", "gt", "ge", "in", "like" and "ilike".
std::string_view ToString(Op op);
absl::StatusOr<Op> ParseOp(std::string_view name);

using Constant = std::vector<Datum>;

// Programs that learn the types at run time fill this in themselves. If it does not suit the key,
// the query is InvalidArgument.
struct Condition {
  Op op = Op::kEq;
  std::vector<Constant> constants;  // Any number for kIn, and otherwise one.
};

// Remembers its constant's types, so that a typed table or index can refuse them at compile time.
template <typename... T>
struct TypedCondition : Condition {};

// Whether a condition suits the key K, as far as its type tells.
template <typename Given, typename K>
concept ConditionOn = internal::kSuits<Given, K>;

auto Eq(const auto&... constant) { return internal::Compare(Op::kEq, constant...); }
auto Ne(const auto&... constant) { return internal::Compare(Op::kNe, constant...); }
auto Lt(const auto&... constant) { return internal::Compare(Op::kLt, constant...); }
auto Le(const auto&... constant) { return internal::Compare(Op::kLe, constant...); }
auto Gt(const auto&... constant) { return internal::Compare(Op::kGt, constant...); }
auto Ge(const auto&... constant) { return internal::Compare(Op::kGe, constant...); }

// From any container of values or of tuples. An empty one matches nothing.
template <typename Container>
  requires(!internal::Text<Container>)
auto In(const Container& constants) {
  decltype(Eq(*std::begin(constants))) condition{{Op::kIn, {}}};
  for (const auto& constant : constants) {
    condition.constants.push_back(std::move(Eq(constant).constants.front()));
  }
  return condition;
}

template <typename T>
auto In(std::initializer_list<T> constants) {
  return In<std::initializer_list<T>>(constants);
}

// On a raw key, or a first column of text or bytes: `%` is any run of characters, `_` is one UTF-8
// character, and `\` makes the next one literal. ILike folds Unicode case.
TypedCondition<std::string_view> Like(std::string_view pattern);
TypedCondition<std::string_view> ILike(std::string_view pattern);

}  // namespace ortet
