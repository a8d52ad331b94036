// A number in decimal notation, taken apart: the step between text and the exact column types.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace ortet::internal {

inline constexpr int64_t kMaxDecimalExponent = 1'000'000'000'000'000'000;

// The second byte of an encoded decimal.
enum DecimalSign : uint8_t { kNegativeDecimal = 1, kZeroDecimal = 2, kPositiveDecimal = 3 };

// The number 0.digits * 10^point.
struct DecimalDigits {
  bool negative = false;
  std::string digits;  // With no leading or trailing zero, and so empty for zero.
  int64_t point = 0;

  static absl::StatusOr<DecimalDigits> Parse(std::string_view text);

  // Drops leading and trailing zeros, and the sign of zero.
  void Normalize();

  bool whole() const { return point >= std::ssize(digits); }

  // The magnitude's digits before the point; none if it is below 1. Allocates `point` bytes.
  std::string WholeDigits() const;
};

}  // namespace ortet::internal
