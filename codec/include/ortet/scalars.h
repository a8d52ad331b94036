// Column types that C++ lacks.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace ortet {

namespace internal {
template <typename T>
struct Element;
}  // namespace internal

// An integer whose magnitude takes up to 255 bytes, which is 614 digits. It is stored and compared;
// arithmetic is for a library of your choice, by way of text.
class BigInt {
 public:
  BigInt() = default;

  // Reads any notation whose value is whole: "-12", "12.0", "1e30".
  static absl::StatusOr<BigInt> Parse(std::string_view text);
  std::string ToString() const;

  friend auto operator<=>(const BigInt&, const BigInt&) = default;

 private:
  friend struct internal::Element<BigInt>;

  std::string encoded_ = "\x14";
};

// An exact decimal number with any number of digits. 1.5 and 1.50 are the same number.
class Decimal {
 public:
  Decimal() = default;

  // Reads "-12", "0.001" or "6.02e23". The exponent is limited to +-10^18.
  static absl::StatusOr<Decimal> Parse(std::string_view text);

  // A JSON number, with an exponent only where that saves over 40 zeros.
  std::string ToString() const;

  friend auto operator<=>(const Decimal&, const Decimal&) = default;

 private:
  friend struct internal::Element<Decimal>;

  std::string encoded_ = "\x41\x02";
};

struct Uuid {
  std::array<uint8_t, 16> bytes = {};

  // "123e4567-e89b-12d3-a456-426614174000"; Parse takes either case.
  static absl::StatusOr<Uuid> Parse(std::string_view text);
  std::string ToString() const;

  friend auto operator<=>(const Uuid&, const Uuid&) = default;
};

// Any bytes, where a std::string column holds UTF-8 text.
struct Bytes {
  std::string data;

  friend auto operator<=>(const Bytes&, const Bytes&) = default;
};

}  // namespace ortet
