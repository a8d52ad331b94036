// Builds a condition from C++ values, and decides at compile time which keys it suits.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>

#include "ortet/datum.h"
#include "ortet/tuple.h"

namespace ortet {
enum class Op;
struct Condition;
template <typename... T>
struct TypedCondition;
}  // namespace ortet

namespace ortet::internal {

// Moves the columns into the condition's one constant.
Condition ConditionOf(Op op, std::span<Datum> columns);

template <typename... T>
TypedCondition<T...> Compare(Op op, const T&... columns) {
  std::array<Datum, sizeof...(T)> constant = {Datum(columns)...};
  return {ConditionOf(op, constant)};
}

template <typename... T>
TypedCondition<T...> Compare(Op op, const std::tuple<T...>& row) {
  return std::apply([op](const T&... columns) { return Compare<T...>(op, columns...); }, row);
}

template <typename T>
concept Number = Integer<T> || Floating<T> || std::same_as<T, BigInt> || std::same_as<T, Decimal>;

// Whether a U is encoded as a T is. Elements of nested tuples must be, since nothing converts them.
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

// Whether the constant's types compare with the key's leading columns, one by one.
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

}  // namespace ortet::internal
