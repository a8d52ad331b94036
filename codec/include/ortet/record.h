// A Value that is a struct, stored as the members listed.
//
//   struct Order {
//     std::string customer;
//     int64_t cents = 0;
//   };
//   using OrderRecord = ortet::Record<&Order::customer, &Order::cents>;
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "absl/status/status.h"
#include "ortet/tuple.h"

namespace ortet {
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

}  // namespace ortet
