#pragma once

#include <string>
#include <string_view>

namespace ortet::internal {

// Digit d of a number in this base is the byte `zero + d`.
struct Radix {
  int base;
  int zero;
};

inline constexpr Radix kDecimalRadix = {10, '0'};

// Rewrites a natural number, most significant digit first, in less than quadratic time. The result
// has no leading zero, and so is empty for zero.
std::string ConvertRadix(std::string_view digits, Radix from, Radix to);

}  // namespace ortet::internal
