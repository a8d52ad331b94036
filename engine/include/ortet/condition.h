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
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/datum.h"
#include "ortet/tuple.h"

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

namespace internal {

template <typename... T>
TypedCondition<T...> Compare(Op op, const T&... columns) {
  TypedCondition<T...> condition{{op, {}}};
  Constant& constant = condition.constants.emplace_back();
  constant.reserve(sizeof...(T));
  (constant.emplace_back(columns), ...);
  return condition;
}

template <typename... T>
TypedCondition<T...> Compare(Op op, const std::tuple<T...>& row) {
  return std::apply([op](const T&... columns) { return Compare<T...>(op, columns...); }, row);
}

template <typename T>
concept Number = Integer<T> || Floating<T> || std::same_as<T, BigInt> || std::same_as<T, Decimal>;

// Nothing converts the elements of a nested tuple, so a constant's must be stored as the column's.
template <typename U, typename T>
inline constexpr bool kStoredAlike =
    std::same_as<U, T> || (Integer<U> && Integer<T>) || (Text<U> && Text<T>);
template <typename... U, typename... T>
  requires(sizeof...(U) == sizeof...(T))
inline constexpr bool kStoredAlike<std::tuple<U...>, std::tuple<T...>> =
    (kStoredAlike<NonNull<U>, NonNull<T>> && ...);

// Enums and times compare only with their own type, since the catalog knows nothing of units.
template <typename U, typename T>
concept ComparesWith =
    std::same_as<U, std::nullopt_t> || std::same_as<U, Datum> || (Number<U> && Number<T>) ||
    kStoredAlike<U, T> || (Text<U> && std::same_as<T, Bytes>);

template <typename Constants, typename Columns>
inline constexpr bool kLeads = std::is_same_v<Constants, std::tuple<>>;
template <typename U, typename... Us, typename C, typename... Cs>
inline constexpr bool kLeads<std::tuple<U, Us...>, std::tuple<C, Cs...>> =
    ComparesWith<NonNull<U>, NonNull<Plain<C>>> && kLeads<std::tuple<Us...>, std::tuple<Cs...>>;

template <typename Given, typename K>
inline constexpr bool kSuits = std::is_base_of_v<Condition, Given>;
template <typename... U, typename... C>
inline constexpr bool kSuits<TypedCondition<U...>, Key<C...>> =
    kLeads<std::tuple<U...>, std::tuple<C...>>;

}  // namespace internal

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
inline auto Like(std::string_view pattern) { return internal::Compare(Op::kLike, pattern); }
inline auto ILike(std::string_view pattern) { return internal::Compare(Op::kILike, pattern); }

}  // namespace ortet
