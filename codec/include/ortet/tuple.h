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

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "absl/status/statusor.h"
#include "ortet/column.h"
#include "ortet/detail/tuple_format.h"
#include "ortet/status_macros.h"

namespace ortet {

// Declares a key's column that sorts from high to low. Its values are plain Ts.
template <typename T>
struct Desc;

// What a Key and a Value, below, can do.
template <Layout kLayout, typename... C>
class TupleCodec {
  static_assert((internal::Storable<internal::Plain<C>> && ...), "a column cannot have this type");
  using Format = internal::TupleFormat<kLayout, C...>;

 public:
  // For one column, both are a plain value. For several, Args is a braced list or a std::tuple, and
  // Decoded is a std::tuple.
  using Args = typename internal::OneOrMany<internal::Plain<C>...>::Args;
  using Decoded = typename internal::OneOrMany<internal::Plain<C>...>::Decoded;

  static constexpr std::span<const Column> kColumns = Format::kColumns;
  static Columns columns() { return {kColumns.begin(), kColumns.end()}; }

  // Text is not checked for being UTF-8 here; a table checks it, as do CheckKey and CheckValue.
  static std::string Encode(const Args& args) {
    std::string bytes(EncodedSize(args), '\0');
    Format::Write(bytes.data(), args);
    return bytes;
  }

  // Allocates nothing. Returns the encoding's size, and writes only if the buffer has that much.
  static size_t EncodeTo(std::span<char> buffer, const Args& args) {
    if (Format::SizeBound(args) > buffer.size()) {
      if (const size_t size = EncodedSize(args); size > buffer.size()) return size;
    }
    return static_cast<size_t>(Format::Write(buffer.data(), args) - buffer.data());
  }

  static size_t EncodedSize(const Args& args) { return Format::Size(args); }

  // InvalidArgument unless the bytes hold these columns, with values that their C++ types can hold.
  static absl::StatusOr<Decoded> Decode(std::string_view bytes) {
    Decoded decoded{};
    ORTET_RETURN_IF_ERROR(DecodeTo(bytes, decoded));
    return decoded;
  }

  // Reuses the memory of `decoded`, which is unspecified after an error.
  static absl::Status DecodeTo(std::string_view bytes, Decoded& decoded) {
    if constexpr (sizeof...(C) == 1) {
      return DecodeFields(bytes, decoded);
    } else {
      return std::apply([&](auto&... field) { return DecodeFields(bytes, field...); }, decoded);
    }
  }

  // The same into one variable for each column.
  static absl::Status DecodeFields(std::string_view bytes, internal::Plain<C>&... field) {
    internal::Decoder in(bytes, kLayout);
    if ((Format::template ReadColumn<C>(in, field) && ...)) in.Finish();
    return in.status();
  }

  // A std::string_view column would point into the temporary. Give the bytes a name.
  static constexpr bool kBorrows = (internal::Borrows<internal::Plain<C>> || ...);
  static void Decode(internal::TemporaryBytes auto&& bytes)
    requires kBorrows
  = delete;
  static void DecodeTo(internal::TemporaryBytes auto&& bytes, Decoded& decoded)
    requires kBorrows
  = delete;
  static void DecodeFields(internal::TemporaryBytes auto&& bytes, internal::Plain<C>&... field)
    requires kBorrows
  = delete;
};

// A tuple whose bytes sort as its values do: by the first column, then by the second, and so on.
// Null is the least value, -0.0 equals 0.0, and NaN is the greatest number.
template <typename... C>
struct Key : TupleCodec<Layout::kKey, C...> {
  static_assert((!internal::Borrows<internal::Plain<C>> && ...),
                "declare a key's text as std::string; it takes any string_view as an argument");
};

// A tuple in a compact form that does not sort.
template <typename... C>
struct Value : TupleCodec<Layout::kValue, C...> {
  static_assert((!internal::Declared<C>::kDescending && ...), "only a key's columns have an order");
};

// A Value that is a struct, stored as the members listed.
//
//   struct Order {
//     std::string customer;
//     int64_t cents = 0;
//   };
//   using OrderRecord = ortet::Record<&Order::customer, &Order::cents>;
template <auto kFirst, auto... kRest>
class Record {
  template <auto kMember>
  using TypeOf = typename internal::Member<decltype(kMember)>::Type;
  using Fields = Value<TypeOf<kFirst>, TypeOf<kRest>...>;

 public:
  using Args = typename internal::Member<decltype(kFirst)>::Owner;
  using Decoded = Args;

  // These behave as a Value's do.
  static constexpr std::span<const Column> kColumns = Fields::kColumns;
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

  static constexpr std::span<const Column> kColumns = {};
  static Columns columns() { return {}; }
  static std::string Encode(std::string_view bytes) { return std::string(bytes); }
  static absl::Status DecodeTo(std::string_view bytes, std::string_view& decoded) {
    decoded = bytes;
    return absl::OkStatus();
  }
  static void DecodeTo(internal::TemporaryBytes auto&& bytes, std::string_view& decoded) = delete;
};

}  // namespace ortet
