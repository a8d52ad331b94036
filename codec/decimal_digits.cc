#include "codec/decimal_digits.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "codec/quote.h"

namespace ortet::internal {
namespace {

using absl::ConsumePrefix;

// Returns whether the sign is minus.
bool TakeSign(absl::string_view& text) {
  return !ConsumePrefix(&text, "+") && ConsumePrefix(&text, "-");
}

std::string_view TakeDigits(absl::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, absl::ascii_isdigit));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

absl::StatusOr<DecimalDigits> DecimalDigits::Parse(std::string_view text) {
  absl::string_view rest(text.data(), text.size());
  DecimalDigits number;
  number.negative = TakeSign(rest);
  number.digits = TakeDigits(rest);
  number.point = std::ssize(number.digits);
  if (ConsumePrefix(&rest, ".")) number.digits += TakeDigits(rest);
  bool valid = !number.digits.empty();
  if (ConsumePrefix(&rest, "e") || ConsumePrefix(&rest, "E")) {
    const bool negative = TakeSign(rest);
    const std::string_view digits = TakeDigits(rest);
    valid = valid && !digits.empty();
    int64_t exponent = 2 * kMaxDecimalExponent;  // from_chars leaves this if the digits overflow.
    std::from_chars(digits.data(), digits.data() + digits.size(), exponent);
    exponent = std::min(exponent, 2 * kMaxDecimalExponent);
    number.point += negative ? -exponent : exponent;
  }
  if (!valid || !rest.empty()) return BadText(text, "is not a number");
  number.Normalize();
  if (std::abs(number.point) > kMaxDecimalExponent) {
    return BadText(text, "has an exponent beyond 10^18");
  }
  return number;
}

void DecimalDigits::Normalize() {
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.empty()) {
    *this = {};
    return;
  }
  const size_t zeros = digits.find_first_not_of('0');
  digits.erase(0, zeros);
  point -= static_cast<int64_t>(zeros);
}

std::string DecimalDigits::WholeDigits() const {
  std::string whole = digits;
  whole.resize(static_cast<size_t>(std::max<int64_t>(point, 0)), '0');
  return whole;
}

}  // namespace ortet::internal
