// How each C++ type is stored in a column.
//
// An Element has the column's type, kType; a View, which is what encoding needs of a value and
// never allocates; kFits<U>, whether every U is such a value; and ToView, Size, Write and Read.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ortet/column.h"
#include "ortet/detail/decoder.h"
#include "ortet/detail/encoder.h"

namespace ortet::internal {

template <typename T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char> &&
                  sizeof(T) <= sizeof(uint64_t);

template <typename T>
concept Floating = std::same_as<T, float> || std::same_as<T, double>;

template <typename T>
concept Text = std::convertible_to<const T&, std::string_view> && !std::is_null_pointer_v<T>;

template <typename From, typename To>
concept Widens = requires(From from) { To{from}; };

// These two match std::chrono's types by their members.
template <typename T>
concept Duration = requires(T duration) {
  typename T::period;
  requires Integer<decltype(duration.count())>;
};

template <typename T>
concept TimePoint = requires(T time) {
  { time.time_since_epoch() } -> Duration;
};

template <typename T>
concept Storable = requires { Element<T>::kType; };

template <typename T>
struct Element {};

// For types that are their own view.
template <typename T, ColumnType kColumnType>
struct PlainElement {
  static constexpr ColumnType kType = kColumnType;
  using View = T;
  template <typename U>
  static constexpr bool kFits = std::same_as<U, T>;

  static constexpr View ToView(const T& value) { return value; }
};

template <typename T>
  requires std::integral<T>
[[gnu::always_inline]] inline bool ReadInteger(Decoder& in, T& value) {
  Int read;
  if (!in.ReadInt(read)) return false;
  const Int limit =
      Int::Of(read.negative ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max());
  value = static_cast<T>(read.negative ? 0 - read.magnitude : read.magnitude);
  return read.magnitude <= limit.magnitude || in.Fail(Decoder::kOutOfRange);
}

// Integers, and the types that are stored as one.
template <typename T>
  requires Integer<T> || std::is_enum_v<T> || Duration<T> || TimePoint<T>
struct Element<T> : PlainElement<T, ColumnType::kInt> {
  template <typename U>
  static constexpr bool kFits = Integer<T> ? Integer<U> && Widens<U, T> : std::convertible_to<U, T>;

  static constexpr auto Count(T value) {
    if constexpr (TimePoint<T>) {
      return value.time_since_epoch().count();
    } else if constexpr (Duration<T>) {
      return value.count();
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<std::underlying_type_t<T>>(value);
    } else {
      return value;
    }
  }

  static size_t Size(T value, Place place) { return IntSize(Int::Of(Count(value)), place); }
  static char* Write(char* out, T value, Place place) {
    return WriteInt(out, Int::Of(Count(value)), place);
  }
  static bool Read(Decoder& in, T& value) {
    decltype(Count(value)) count;
    if (!ReadInteger(in, count)) return false;
    if constexpr (TimePoint<T>) {
      value = T(typename T::duration(count));
    } else {
      value = static_cast<T>(count);
    }
    return true;
  }
};

template <Floating T>
struct Element<T> : PlainElement<T, sizeof(T) == 4 ? ColumnType::kFloat : ColumnType::kDouble> {
  template <typename U>
  static constexpr bool kFits = Floating<U> && Widens<U, T>;

  static size_t Size(T, Place) { return 1 + sizeof(T); }
  static char* Write(char* out, T value, Place place) { return WriteFloat(out, value, place); }
  static bool Read(Decoder& in, T& value) { return in.ReadFloat(value); }
};

template <>
struct Element<bool> : PlainElement<bool, ColumnType::kBool> {
  static size_t Size(bool, Place) { return 1; }
  static char* Write(char* out, bool value, Place) {
    *out = value ? kTrueCode : kFalseCode;
    return out + 1;
  }
  static bool Read(Decoder& in, bool& value) { return in.ReadBool(value); }
};

template <>
struct Element<Uuid> : PlainElement<Uuid, ColumnType::kUuid> {
  static size_t Size(const Uuid& value, Place) { return 1 + value.bytes.size(); }
  static char* Write(char* out, const Uuid& value, Place) {
    *out = kUuidCode;
    return std::copy(value.bytes.begin(), value.bytes.end(), out + 1);
  }
  static bool Read(Decoder& in, Uuid& value) { return in.ReadUuid(value); }
};

template <TypeCode kCode>
struct StringElement {
  static constexpr ColumnType kType =
      kCode == kStringCode ? ColumnType::kString : ColumnType::kBytes;
  using View = std::string_view;
  template <typename U>
  static constexpr bool kFits = Text<U> || (kCode == kBytesCode && std::same_as<U, Bytes>);

  static constexpr View ToView(View text) { return text; }
  static View ToView(const Bytes& bytes) { return bytes.data; }
  static size_t Size(View text, Place place) { return StringSize(text, place); }
  static char* Write(char* out, View text, Place place) {
    return WriteString(out, kCode, text, place);
  }
  [[gnu::always_inline]] static bool Read(Decoder& in, std::string& value) {
    std::string_view text;
    if (!in.ReadString(kCode, text, value)) return false;
    if (text.data() == value.data()) return true;
#ifdef __cpp_lib_string_resize_and_overwrite  // Quicker than assigning, but not in C++20.
    const auto copy = [&](char* out, size_t) { return WriteBytes(out, text) - out; };
    value.resize_and_overwrite(text.size(), copy);
#else
    value = text;
#endif
    return true;
  }
  static bool Read(Decoder& in, Bytes& value) { return Read(in, value.data); }
  static bool Read(Decoder& in, std::string_view& value) { return in.ReadCompactString(value); }
};

template <>
struct Element<std::string> : StringElement<kStringCode> {};
template <>
struct Element<std::string_view> : StringElement<kStringCode> {};
template <>
struct Element<Bytes> : StringElement<kBytesCode> {};

// These two hold their own encoding, which is their view.
template <>
struct Element<BigInt> : PlainElement<BigInt, ColumnType::kInt> {
  using View = std::string_view;

  static View ToView(const BigInt& value) { return value.encoded_; }
  static size_t Size(View encoded, Place place);
  static char* Write(char* out, View encoded, Place place);
  static bool Read(Decoder& in, BigInt& value) { return in.ReadBigInt(&value.encoded_); }
};

template <>
struct Element<Decimal> : PlainElement<Decimal, ColumnType::kDecimal> {
  using View = std::string_view;

  static View ToView(const Decimal& value) { return value.encoded_; }
  static size_t Size(View encoded, Place) { return encoded.size(); }
  static char* Write(char* out, View encoded, Place) { return WriteBytes(out, encoded); }
  static bool Read(Decoder& in, Decimal& value) { return in.ReadDecimal(&value.encoded_); }
};

template <typename T>
struct NonNullOf : std::type_identity<T> {};
template <typename T>
struct NonNullOf<std::optional<T>> : std::type_identity<T> {};
template <typename T>
using NonNull = typename NonNullOf<T>::type;

template <typename T>
concept Optional = !std::same_as<NonNull<T>, T>;

// A column that points into the bytes it was decoded from. Only a value's own columns can.
template <typename T>
concept Borrows = std::same_as<NonNull<T>, std::string_view>;

// Matches a T&& parameter that is given a temporary string, whose bytes die with the statement.
template <typename T>
concept TemporaryBytes = Text<T> && !std::is_reference_v<T> && !std::is_trivially_destructible_v<T>;

template <Storable T>
  requires(!Optional<T>)
struct Element<std::optional<T>> {
  using Inner = Element<T>;
  static constexpr ColumnType kType = Inner::kType;
  using View = std::optional<typename Inner::View>;
  template <typename U>
  static constexpr bool kFits =
      std::same_as<U, std::nullopt_t> || Inner::template kFits<NonNull<U>>;

  template <typename U>
  static constexpr View ToView(const U& value) {
    if constexpr (std::same_as<U, std::nullopt_t>) {
      return value;
    } else if constexpr (Optional<U>) {
      return value ? View(Inner::ToView(*value)) : std::nullopt;
    } else {
      return Inner::ToView(value);
    }
  }
  static size_t Size(const View& value, Place place) {
    return value ? Inner::Size(*value, place) : NullSize(place);
  }
  static char* Write(char* out, const View& value, Place place) {
    return value ? Inner::Write(out, *value, place) : WriteNull(out, place);
  }
  static bool Read(Decoder& in, std::optional<T>& value) {
    value.reset();
    return in.TakeNull() || Inner::Read(in, value.emplace());
  }
};

template <typename From, typename To>
inline constexpr bool kTupleFits = false;
template <typename... U, typename... T>
  requires(sizeof...(U) == sizeof...(T))
inline constexpr bool kTupleFits<std::tuple<U...>, std::tuple<T...>> =
    (Element<T>::template kFits<U> && ...);  // NOLINT(misc-redundant-expression)

template <Storable... T>
struct Element<std::tuple<T...>> {
  static constexpr ColumnType kType = ColumnType::kTuple;
  using View = std::tuple<typename Element<T>::View...>;
  template <typename U>
  static constexpr bool kFits = kTupleFits<U, std::tuple<T...>>;

  template <typename... U>
  static constexpr View ToView(const std::tuple<U...>& tuple) {
    return std::apply([](const U&... field) { return View(Element<T>::ToView(field)...); }, tuple);
  }
  static size_t Size(const View& tuple, Place place) {
    size_t size = 1 + TupleEndSize(place);
    std::apply(
        [&](const auto&... field) { ((size += Element<T>::Size(field, place.inside())), ...); },
        tuple);
    return size;
  }
  static char* Write(char* out, const View& tuple, Place place) {
    *out++ = kTupleCode;
    std::apply(
        [&](const auto&... field) { ((out = Element<T>::Write(out, field, place.inside())), ...); },
        tuple);
    return WriteTupleEnd(out, place);
  }
  static bool Read(Decoder& in, std::tuple<T...>& tuple) {
    static_assert((!Borrows<T> && ...), "a nested tuple holds std::string, not std::string_view");
    return in.BeginTuple() &&
           std::apply([&](T&... field) { return (Element<T>::Read(in, field) && ...); }, tuple) &&
           in.ReadTupleEnd();
  }
};

template <Storable T>
void AppendElement(std::string& out, const T& value, Place place) {
  const auto view = Element<T>::ToView(value);
  const size_t start = out.size();
  out.resize(start + Element<T>::Size(view, place));
  Element<T>::Write(out.data() + start, view, place);
}

}  // namespace ortet::internal
