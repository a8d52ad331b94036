// How a Key or a Value takes its arguments, and lays its columns end to end.
#pragma once

#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ortet/detail/element.h"

namespace ortet {
template <typename T>
struct Desc;
}  // namespace ortet

namespace ortet::internal {

// A column as a Key declares it, taken apart.
template <typename T>
struct Declared {
  using Type = T;
  static constexpr bool kDescending = false;
};

template <typename T>
struct Declared<Desc<T>> {
  using Type = T;
  static constexpr bool kDescending = true;
};

template <typename C>
using Plain = typename Declared<C>::Type;

template <typename U, typename T>
concept ConstantMayFit = (Integer<T> && Integer<U>) || (Floating<T> && (Integer<U> || Floating<U>));

// Never defined: calling it in a constant expression is the compile-time error.
void ConstantDoesNotFitItsColumn();

// One column's argument. Like a string_view, it must not outlive what it was made from.
template <typename T>
struct Argument {
  template <typename U>
    requires(Element<T>::template kFits<U>)
  constexpr Argument(const U& value)  // NOLINT(google-explicit-constructor)
      : view(Element<T>::ToView(value)) {}

  template <ConstantMayFit<NonNull<T>> U>
    requires(!Element<T>::template kFits<U>)
  consteval Argument(U constant)  // NOLINT(google-explicit-constructor)
      : view(static_cast<NonNull<T>>(constant)) {
    if constexpr (Integer<NonNull<T>>) {
      if (!std::in_range<NonNull<T>>(constant)) ConstantDoesNotFitItsColumn();
    } else if constexpr (Integer<U>) {
      if (static_cast<U>(static_cast<NonNull<T>>(constant)) != constant) {
        ConstantDoesNotFitItsColumn();
      }
    }
  }

  auto Visit(auto visit) const { return visit(view); }

  typename Element<T>::View view;
};

// Several columns' arguments: a braced list or a std::tuple.
template <typename... T>
struct Arguments {
  using Tuple = Element<std::tuple<T...>>;

  constexpr Arguments(Argument<T>... column)  // NOLINT(google-explicit-constructor)
      : view(column.view...) {}

  template <typename U>
    requires(Tuple::template kFits<U>)
  constexpr Arguments(const U& tuple)  // NOLINT(google-explicit-constructor)
      : view(Tuple::ToView(tuple)) {}

  // Calls `visit` with each column's view.
  auto Visit(auto visit) const { return std::apply(visit, view); }

  typename Tuple::View view;
};

template <typename First, typename... Rest>
struct OneOrMany {
  using Args = std::conditional_t<sizeof...(Rest) == 0, Argument<First>, Arguments<First, Rest...>>;
  using Decoded = std::conditional_t<sizeof...(Rest) == 0, First, std::tuple<First, Rest...>>;
};

template <Layout kLayout, typename... C>
class TupleFormat {
 public:
  static constexpr Column kColumns[] = {{Element<Plain<C>>::kType, Declared<C>::kDescending}...};

  static size_t Size(const auto& args) {
    return args.Visit([](const auto&... view) { return (ColumnSize<C>(view) + ...); });
  }
  static size_t SizeBound(const auto& args) {
    return args.Visit([](const auto&... view) { return (ColumnBound<C>(view) + ...); });
  }
  static char* Write(char* out, const auto& args) {
    args.Visit([&](const auto&... view) { ((out = WriteColumn<C>(out, view)), ...); });
    return out;
  }

  template <typename One>
  [[gnu::always_inline]] static bool ReadColumn(Decoder& in, Plain<One>& field) {
    return in.BeginColumn(Declared<One>::kDescending) && Element<Plain<One>>::Read(in, field);
  }

 private:
  static constexpr Place kPlace = {kLayout};

  template <typename One, typename View>
  static size_t ColumnSize(const View& view) {
    using Stored = Element<Plain<One>>;
    const size_t size = Stored::Size(view, kPlace);
    if (!Declared<One>::kDescending) return size;
    const bool null = size == NullSize(kPlace);
    return 1 + size + (IsTerminated(Stored::kType) && !null ? 1 : 0);
  }

  // At least ColumnSize. For numbers and text it is found without reading them.
  template <typename One, typename View>
  static size_t ColumnBound(const View& view) {
    constexpr size_t kMostOverhead = 10;  // A whole number, or the codes and length around text.
    if constexpr (std::is_arithmetic_v<View>) {
      return kMostOverhead;
    } else if constexpr (std::is_same_v<View, std::string_view>) {
      return 2 * view.size() + kMostOverhead;
    } else {
      return ColumnSize<One>(view);
    }
  }

  template <typename One, typename View>
  static char* WriteColumn(char* out, const View& view) {
    using Stored = Element<Plain<One>>;
    if (!Declared<One>::kDescending) return Stored::Write(out, view, kPlace);
    char* const end = Stored::Write(out + 1, view, kPlace);
    return FinishDescending(out, end, IsTerminated(Stored::kType));
  }
};

// A pointer to a member, as a Record lists them, taken apart.
template <typename Pointer>
struct Member;

template <typename T, typename Struct>
struct Member<T Struct::*> {
  using Type = T;
  using Owner = Struct;
};

}  // namespace ortet::internal
