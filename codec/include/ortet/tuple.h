// Tuples whose column types are known at compile time.
//
//   using ScoreKey = ortet::Key<ortet::Desc<int>, std::string>;
//   std::string bytes = ScoreKey::Encode({38, "ada"});
//   auto [score, name] = *ScoreKey::Decode(bytes);
//
// A column is an integer, enum, std::chrono duration or time point (stored as its count of ticks),
// BigInt, float, double, Decimal, std::string, Bytes, bool, Uuid or std::tuple of these, or a
// std::optional of one, which may be null. A Value's column may also be std::string_view, which
// decodes without a copy.
//
// An argument must fit its column as in brace initialisation: one that could be narrowed compiles
// only if it is a constant that survives. Keys concatenate: the encoding of the leading columns is
// a prefix of the whole key's.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ortet/column.h"
#include "ortet/detail/element.h"

namespace ortet {

// Declares a key's column that sorts from high to low. Its values are plain Ts.
template <typename T>
struct Desc;

namespace internal {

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

  auto views() const { return std::tie(view); }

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

  const auto& views() const { return view; }

  typename Tuple::View view;
};

template <typename First, typename... Rest>
struct OneOrMany {
  using Args = std::conditional_t<sizeof...(Rest) == 0, Argument<First>, Arguments<First, Rest...>>;
  using Decoded = std::conditional_t<sizeof...(Rest) == 0, First, std::tuple<First, Rest...>>;
};

template <Layout kLayout, typename... C>
class TupleCodec {
  static_assert((Storable<Plain<C>> && ...), "a column cannot have this type");

 public:
  // For one column, both are a plain value. For several, Args is a braced list or a std::tuple, and
  // Decoded is a std::tuple.
  using Args = typename OneOrMany<Plain<C>...>::Args;
  using Decoded = typename OneOrMany<Plain<C>...>::Decoded;

  static Columns columns() { return {{Element<Plain<C>>::kType, Declared<C>::kDescending}...}; }

  // Text is not checked for being UTF-8 here; a table checks it, as do CheckKey and CheckValue.
  static std::string Encode(const Args& args) {
    std::string bytes(EncodedSize(args), '\0');
    Write(bytes.data(), args);
    return bytes;
  }

  // Allocates nothing. Returns the encoding's size, and writes only if the buffer has that much.
  static size_t EncodeTo(std::span<char> buffer, const Args& args) {
    const size_t bound =
        std::apply([](const auto&... view) { return (SizeBound<C>(view) + ...); }, args.views());
    if (bound > buffer.size()) {
      if (const size_t size = EncodedSize(args); size > buffer.size()) return size;
    }
    return static_cast<size_t>(Write(buffer.data(), args) - buffer.data());
  }

  static size_t EncodedSize(const Args& args) {
    return std::apply([](const auto&... view) { return (ColumnSize<C>(view) + ...); },
                      args.views());
  }

  // InvalidArgument unless the bytes hold these columns, with values that their C++ types can hold.
  static absl::StatusOr<Decoded> Decode(std::string_view bytes) {
    Decoded decoded{};
    if (absl::Status status = DecodeTo(bytes, decoded); !status.ok()) return status;
    return decoded;
  }

  // Reuses the memory of `decoded`, which is unspecified after an error.
  static absl::Status DecodeTo(std::string_view bytes, Decoded& decoded) {
    if constexpr (sizeof...(C) == 1) {
      return DecodeFields(bytes, decoded);
    } else {
      return std::apply([&](Plain<C>&... field) { return DecodeFields(bytes, field...); }, decoded);
    }
  }

  static absl::Status DecodeFields(std::string_view bytes, Plain<C>&... field) {
    Decoder in(bytes, kLayout);
    if ((ReadColumn<C>(in, field) && ...)) in.Finish();
    return in.status();
  }

  // A std::string_view column would point into the temporary. Give the bytes a name.
  static constexpr bool kBorrows = (Borrows<Plain<C>> || ...);
  static void Decode(TemporaryBytes auto&& bytes)
    requires kBorrows
  = delete;
  static void DecodeTo(TemporaryBytes auto&& bytes, Decoded& decoded)
    requires kBorrows
  = delete;
  static void DecodeFields(TemporaryBytes auto&& bytes, Plain<C>&... field)
    requires kBorrows
  = delete;

 private:
  static constexpr Place kPlace = {kLayout};

  template <typename Column, typename View>
  static size_t ColumnSize(const View& view) {
    using Stored = Element<Plain<Column>>;
    const size_t size = Stored::Size(view, kPlace);
    if (!Declared<Column>::kDescending) return size;
    const bool null = size == NullSize(kPlace);
    return 1 + size + (IsTerminated(Stored::kType) && !null ? 1 : 0);
  }

  // At least ColumnSize, and for the usual types known without looking at the value.
  template <typename Column, typename View>
  static size_t SizeBound(const View& view) {
    constexpr size_t kMostBesideText = 10;
    if constexpr (std::is_arithmetic_v<View>) {
      return kMostBesideText;
    } else if constexpr (std::is_same_v<View, std::string_view>) {
      return 2 * view.size() + kMostBesideText;
    } else {
      return ColumnSize<Column>(view);
    }
  }

  template <typename Column, typename View>
  static char* WriteColumn(char* out, const View& view) {
    using Stored = Element<Plain<Column>>;
    if (!Declared<Column>::kDescending) return Stored::Write(out, view, kPlace);
    char* const end = Stored::Write(out + 1, view, kPlace);
    return FinishDescending(out, end, IsTerminated(Stored::kType));
  }

  template <typename Column>
  static bool ReadColumn(Decoder& in, Plain<Column>& field) {
    return in.BeginColumn(Declared<Column>::kDescending) && Element<Plain<Column>>::Read(in, field);
  }

  static char* Write(char* out, const Args& args) {
    std::apply([&](const auto&... view) { ((out = WriteColumn<C>(out, view)), ...); },
               args.views());
    return out;
  }
};

}  // namespace internal

// A tuple whose bytes sort as its values do: by the first column, then by the second, and so on.
// Null is the least value, -0.0 equals 0.0, and NaN is the greatest number.
template <typename... C>
struct Key : internal::TupleCodec<Layout::kKey, C...> {
  static_assert((!internal::Borrows<internal::Plain<C>> && ...),
                "declare a key's text as std::string; it takes any string_view as an argument");
};

// A tuple in a compact form that does not sort.
template <typename... C>
struct Value : internal::TupleCodec<Layout::kValue, C...> {
  static_assert((!internal::Declared<C>::kDescending && ...), "only a key's columns have an order");
};

// A Value that is a struct, stored as the members listed.
//
//   struct Order {
//     std::string customer;
//     int64_t cents = 0;
//   };
//   using OrderRecord = ortet::Record<&Order::customer, &Order::cents>;

namespace internal {

template <typename Pointer>
struct Member;

template <typename T, typename Struct>
struct Member<T Struct::*> {
  using Type = T;
  using Owner = Struct;
};

}  // namespace internal

template <auto kFirst, auto... kRest>
class Record {
  template <auto kMember>
  using TypeOf = typename internal::Member<decltype(kMember)>::Type;
  using Fields = Value<TypeOf<kFirst>, TypeOf<kRest>...>;

 public:
  using Args = typename internal::Member<decltype(kFirst)>::Owner;
  using Decoded = Args;

  // These behave as a Value's do.
  static Columns columns() { return Fields::columns(); }
  static std::string Encode(const Args& record) { return Fields::Encode(FieldsOf(record)); }
  static size_t EncodeTo(std::span<char> buffer, const Args& record) {
    return Fields::EncodeTo(buffer, FieldsOf(record));
  }
  static absl::Status DecodeTo(std::string_view bytes, Decoded& record) {
    return Fields::DecodeFields(bytes, record.*kFirst, record.*kRest...);
  }
  static void DecodeTo(internal::TemporaryBytes auto&& bytes, Decoded& record)
    requires Fields::kBorrows
  = delete;

 private:
  static typename Fields::Args FieldsOf(const Args& record) {
    return {record.*kFirst, record.*kRest...};
  }
};

// In place of a Key or a Value: plain bytes, with no columns.
struct Raw {
  using Args = std::string_view;
  using Decoded = std::string_view;

  static Columns columns() { return {}; }
  static std::string Encode(std::string_view bytes) { return std::string(bytes); }
  static absl::Status DecodeTo(std::string_view bytes, std::string_view& decoded) {
    decoded = bytes;
    return absl::OkStatus();
  }
  static void DecodeTo(internal::TemporaryBytes auto&& bytes, std::string_view& decoded) = delete;
};

namespace internal {

// An encoding for the length of one call, on the stack unless it is long.
template <typename Codec>
class Encoded {
 public:
  explicit Encoded(const typename Codec::Args& args) : size_(Codec::EncodeTo(short_, args)) {
    if (size_ <= short_.size()) [[likely]]
      return;
    long_ = std::make_unique_for_overwrite<char[]>(size_);
    Codec::EncodeTo({long_.get(), size_}, args);
  }

  std::string_view view() const { return {long_ ? long_.get() : short_.data(), size_}; }

 private:
  std::array<char, 256> short_;
  std::unique_ptr<char[]> long_;
  size_t size_;
};

template <>
class Encoded<Raw> {
 public:
  explicit Encoded(std::string_view bytes) : bytes_(bytes) {}

  std::string_view view() const { return bytes_; }

 private:
  std::string_view bytes_;
};

}  // namespace internal

}  // namespace ortet
