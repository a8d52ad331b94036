#include <cstdint>
#include <string>

#include "codec/decimal_digits.h"
#include "codec/quote.h"
#include "codec/radix.h"
#include "ortet/column.h"
#include "ortet/detail/element.h"
#include "ortet/status_macros.h"

namespace ortet {
namespace {

constexpr internal::Radix kByteRadix = {256, 0};
constexpr size_t kMaxBytes = 255;
constexpr int64_t kMaxDigits = 615;  // Of 256^255.

// Whether a value's column has a shorter form for this integer than a key has.
bool HasCompactForm(std::string_view encoded, internal::Place place, internal::Int& value) {
  return place.compact() && internal::Decoder(encoded, Layout::kKey).ReadInt(value) &&
         value.small();
}

}  // namespace

absl::StatusOr<BigInt> BigInt::Parse(std::string_view text) {
  ORTET_ASSIGN_OR_RETURN(const auto number, internal::DecimalDigits::Parse(text));
  if (!number.whole()) return internal::BadText(text, "is not an integer");
  std::string bytes;
  if (number.point <= kMaxDigits) {
    bytes = ConvertRadix(number.WholeDigits(), internal::kDecimalRadix, kByteRadix);
  }
  if (number.point > kMaxDigits || bytes.size() > kMaxBytes) {
    return internal::BadText(text, "is too large for an int of 255 bytes; use a decimal");
  }
  const int size = static_cast<int>(bytes.size());
  int code = internal::kZeroCode + (number.negative ? -size : size);
  if (size > 8) {
    code = number.negative ? internal::kNegativeBigIntCode : internal::kPositiveBigIntCode;
    bytes.insert(bytes.begin(), static_cast<char>(size));
  }
  if (number.negative) internal::Complement(bytes);
  BigInt result;
  result.encoded_ = static_cast<char>(code) + bytes;
  return result;
}

std::string BigInt::ToString() const {
  const bool negative = encoded_[0] < internal::kZeroCode;
  const bool has_length = internal::Decoder(encoded_, Layout::kKey).big_int_is_next();
  std::string bytes = encoded_.substr(has_length ? 2 : 1);
  if (bytes.empty()) return "0";
  if (negative) internal::Complement(bytes);
  return (negative ? "-" : "") + ConvertRadix(bytes, kByteRadix, internal::kDecimalRadix);
}

namespace internal {

size_t Element<BigInt>::Size(View encoded, Place place) {
  Int value;
  return HasCompactForm(encoded, place, value) ? IntSize(value, place) : encoded.size();
}

char* Element<BigInt>::Write(char* out, View encoded, Place place) {
  Int value;
  return HasCompactForm(encoded, place, value) ? WriteInt(out, value, place)
                                               : WriteBytes(out, encoded);
}

}  // namespace internal
}  // namespace ortet
