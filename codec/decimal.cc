#include <cstdint>
#include <string>

#include "codec/decimal_digits.h"
#include "ortet/column.h"
#include "ortet/detail/element.h"
#include "ortet/status_macros.h"

namespace ortet {
namespace {

constexpr int64_t kMaxPlainZeros = 40;

// `encoded` is a valid decimal.
internal::DecimalDigits Unpack(std::string_view encoded) {
  internal::DecimalDigits number;
  if (encoded[1] == internal::kZeroDecimal) return number;
  number.negative = encoded[1] == internal::kNegativeDecimal;
  std::string body(encoded.substr(2));
  if (number.negative) internal::Complement(body);
  internal::Decoder in(body, Layout::kKey);
  internal::ReadInteger(in, number.point);
  number.point *= 2;
  for (const char byte : std::string_view(body).substr(body.size() - in.remaining())) {
    const int pair = static_cast<uint8_t>(byte) / 2;
    number.digits.push_back(static_cast<char>('0' + pair / 10));
    number.digits.push_back(static_cast<char>('0' + pair % 10));
  }
  number.Normalize();
  return number;
}

}  // namespace

absl::StatusOr<Decimal> Decimal::Parse(std::string_view text) {
  ORTET_ASSIGN_OR_RETURN(auto number, internal::DecimalDigits::Parse(text));
  Decimal result;
  std::string& digits = number.digits;
  if (digits.empty()) return result;

  // Align the digits in pairs on each side of the point.
  if (number.point % 2 != 0) {
    digits.insert(digits.begin(), '0');
    ++number.point;
  }
  if (digits.size() % 2 != 0) digits.push_back('0');

  const auto exponent = internal::Int::Of(number.point / 2);
  std::string& encoded = result.encoded_;
  encoded.resize(2 + IntSize(exponent, {}) + digits.size() / 2);
  encoded[1] = number.negative ? internal::kNegativeDecimal : internal::kPositiveDecimal;
  char* out = WriteInt(&encoded[2], exponent, {});
  // A byte is twice its pair of digits, plus one if another pair follows.
  for (size_t i = 0; i < digits.size(); i += 2) {
    const int pair = 10 * (digits[i] - '0') + (digits[i + 1] - '0');
    *out++ = static_cast<char>(2 * pair + (i + 2 < digits.size() ? 1 : 0));
  }
  if (number.negative) internal::Complement({&encoded[2], out});
  return result;
}

std::string Decimal::ToString() const {
  const internal::DecimalDigits number = Unpack(encoded_);
  const std::string_view digits = number.digits;
  if (digits.empty()) return "0";
  std::string text = number.negative ? "-" : "";
  if (number.point < -kMaxPlainZeros || number.point > std::ssize(digits) + kMaxPlainZeros) {
    text += digits[0];
    if (digits.size() > 1) text.append(".").append(digits.substr(1));
    text.append("e").append(std::to_string(number.point - 1));
  } else if (number.point <= 0) {
    text.append("0.").append(static_cast<size_t>(-number.point), '0').append(digits);
  } else {
    text += number.WholeDigits();
    if (!number.whole()) text.append(".").append(digits.substr(static_cast<size_t>(number.point)));
  }
  return text;
}

}  // namespace ortet
