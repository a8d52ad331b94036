#include "ortet/printable.h"

#include <algorithm>
#include <charconv>
#include <format>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "codec/decimal_digits.h"
#include "codec/quote.h"
#include "codec/radix.h"
#include "ortet/status_macros.h"

namespace ortet {
namespace {

using internal::BadText;
using internal::kDecimalRadix;
using internal::Radix;

// A header gives the number of digits: a run of one filler character, each of which stands for
// `span` digits, then a character for the remainder, then a space.
struct HeaderFormat {
  char filler;
  size_t least_fillers;
  size_t span;
  int first;  // The character for one digit.
  int step;
};

constexpr HeaderFormat kUnsignedHeader = {'~', 0, 94, '!', 1};
constexpr HeaderFormat kPositiveHeader = {'~', 0, 93, '"', 1};
constexpr HeaderFormat kNegativeHeader = {'!', 1, 93, '~', -1};

const HeaderFormat& HeaderOf(bool is_signed, bool negative) {
  if (negative) return kNegativeHeader;
  return is_signed ? kPositiveHeader : kUnsignedHeader;
}

std::string WriteHeader(const HeaderFormat& format, size_t digits) {
  const std::string fillers(format.least_fillers + (digits - 1) / format.span, format.filler);
  const auto remainder = static_cast<int>((digits - 1) % format.span);
  return fillers + static_cast<char>(format.first + format.step * remainder) + ' ';
}

// Removes the header from `encoded` and returns its count of digits, or zero if it is malformed.
size_t ConsumeHeader(const HeaderFormat& format, std::string_view& encoded) {
  const size_t space = encoded.find(' ');
  if (space == encoded.npos || space <= format.least_fillers) return 0;
  const int steps = (encoded[space - 1] - format.first) * format.step;
  const auto remainder = static_cast<size_t>(steps);
  if (remainder >= format.span) return 0;
  const size_t digits = (space - 1 - format.least_fillers) * format.span + remainder + 1;
  if (!encoded.starts_with(WriteHeader(format, digits))) return 0;
  encoded.remove_prefix(space + 1);
  return digits;
}

Radix RadixOf(int base, bool negative) {
  return base == 10 && !negative ? kDecimalRadix : Radix{base, 127 - base};
}

// Replaces the n digits of x by the n digits of base^n - x. Zero stays zero.
void Negate(std::string& digits, Radix radix) {
  const size_t last = digits.find_last_not_of(static_cast<char>(radix.zero));
  if (last == digits.npos) return;
  for (size_t i = 0; i <= last; ++i) {
    digits[i] = static_cast<char>(2 * radix.zero + radix.base - 1 - digits[i]);
  }
  ++digits[last];
}

absl::Status TooLong(std::string_view text) {
  return BadText(text, std::format("has more than {} digits", kMaxPrintableDigits));
}

absl::Status Malformed(std::string_view encoded) {
  return BadText(encoded, "is not a key in this scheme");
}

}  // namespace

absl::StatusOr<PrintableScheme> PrintableScheme::Parse(std::string_view name) {
  PrintableScheme scheme;
  absl::string_view rest(name.data(), name.size());
  if (absl::ConsumePrefix(&rest, "pad")) {
    const char* const end = rest.data() + rest.size();
    if (std::from_chars(rest.data(), end, scheme.width_).ptr == end && scheme.width_ > 0 &&
        scheme.width_ <= kMaxPrintableDigits) {
      return scheme;
    }
    return BadText(name,
                   std::format("needs a width from 1 to {}, as in pad18", kMaxPrintableDigits));
  }
  scheme.signed_ = absl::ConsumePrefix(&rest, "signed");
  if (scheme.signed_ || absl::ConsumePrefix(&rest, "unsigned")) {
    if (absl::ConsumePrefix(&rest, "_b94")) {
      scheme.base_ = 94;
    } else if (absl::ConsumePrefix(&rest, "_b95")) {
      scheme.base_ = 95;
    }
    scheme.trim_ = scheme.base_ != 95 && absl::ConsumePrefix(&rest, "_trim");
    if (rest.empty()) return scheme;
  }
  return BadText(name,
                 "is not a scheme; use padN, or unsigned or signed, optionally followed by _trim, "
                 "_b94, _b94_trim or _b95");
}

absl::StatusOr<std::string> PrintableScheme::Encode(std::string_view number) const {
  ORTET_ASSIGN_OR_RETURN(const auto parsed, internal::DecimalDigits::Parse(number));
  if (!parsed.whole()) return BadText(number, "is not an integer");
  if (parsed.negative && !signed_) return BadText(number, "is negative; use a signed scheme");
  if (static_cast<size_t>(parsed.point) > kMaxPrintableDigits) return TooLong(number);

  const Radix radix = RadixOf(base_, parsed.negative);
  const auto zero = static_cast<char>(radix.zero);
  std::string digits = ConvertRadix(parsed.WholeDigits(), kDecimalRadix, radix);
  if (width_ > 0) {
    if (digits.size() <= width_) return std::string(width_ - digits.size(), zero) + digits;
    return BadText(number, std::format("has more than {} digits", width_));
  }
  if (digits.empty()) digits.push_back(zero);
  const std::string header = WriteHeader(HeaderOf(signed_, parsed.negative), digits.size());
  if (parsed.negative) Negate(digits, radix);
  if (trim_) digits.resize(std::max<size_t>(digits.find_last_not_of(zero) + 1, 1));
  return header + digits;
}

absl::StatusOr<std::string> PrintableScheme::Consume(std::string_view& encoded) const {
  const std::string_view whole = encoded;
  const bool negative = signed_ && encoded.starts_with(kNegativeHeader.filler);
  const Radix radix = RadixOf(base_, negative);
  const auto zero = static_cast<char>(radix.zero);
  const size_t size = width_ > 0 ? width_ : ConsumeHeader(HeaderOf(signed_, negative), encoded);
  // A digit in base 94 or 95 is worth more than 1.97 decimal ones.
  if (size > (base_ == 10 ? kMaxPrintableDigits : kMaxPrintableDigits * 100 / 197)) {
    return TooLong(whole);
  }

  std::string digits(encoded.substr(0, trim_ ? std::min(size, encoded.find(' ')) : size));
  encoded.remove_prefix(digits.size());
  const auto is_digit = [&](char c) { return c >= radix.zero && c < radix.zero + radix.base; };
  if (digits.empty() || !std::ranges::all_of(digits, is_digit) ||
      (trim_ ? digits.size() > 1 && digits.back() == zero : digits.size() < size)) {
    return Malformed(whole);
  }
  digits.resize(size, zero);
  if (negative) Negate(digits, radix);
  if (width_ == 0 && digits[0] == zero && (size > 1 || negative)) return Malformed(whole);

  std::string number = ConvertRadix(digits, radix, kDecimalRadix);
  if (number.size() > kMaxPrintableDigits) return TooLong(whole);
  if (number.empty() || negative) number.insert(number.begin(), negative ? '-' : '0');
  return number;
}

absl::StatusOr<std::string> PrintableScheme::Decode(std::string_view encoded) const {
  std::string_view rest = encoded;
  auto number = Consume(rest);
  if (number.ok() && !rest.empty()) return Malformed(encoded);
  return number;
}

absl::StatusOr<CompositeScheme> CompositeScheme::Parse(std::string_view name) {
  const char delimiter = name.contains(':') ? ':' : ' ';
  const std::vector<std::string> names = absl::StrSplit(std::string(name), delimiter);
  std::vector<PrintableScheme> fields;
  for (const std::string& field_name : names) {
    if (!fields.empty() && fields.back().trim_ && delimiter != ' ') {
      return BadText(name, "would not sort: after a trimmed field the delimiter must be a space");
    }
    ORTET_ASSIGN_OR_RETURN(const auto field, PrintableScheme::Parse(field_name));
    fields.push_back(field);
  }
  return CompositeScheme(std::move(fields), delimiter);
}

absl::StatusOr<std::string> CompositeScheme::Encode(std::span<const std::string> numbers) const {
  if (numbers.size() != fields_.size()) {
    return absl::InvalidArgumentError(std::format(
        "the scheme has {} fields, but {} numbers were given", fields_.size(), numbers.size()));
  }
  std::string encoded;
  for (size_t i = 0; i < fields_.size(); ++i) {
    ORTET_ASSIGN_OR_RETURN(const std::string field, fields_[i].Encode(numbers[i]));
    if (i > 0) encoded += delimiter_;
    encoded += field;
  }
  return encoded;
}

absl::StatusOr<std::vector<std::string>> CompositeScheme::Decode(std::string_view encoded) const {
  std::string_view rest = encoded;
  std::vector<std::string> numbers;
  for (const PrintableScheme& field : fields_) {
    if (!numbers.empty()) {
      if (!rest.starts_with(delimiter_)) return Malformed(encoded);
      rest.remove_prefix(1);
    }
    ORTET_ASSIGN_OR_RETURN(numbers.emplace_back(), field.Consume(rest));
  }
  if (!rest.empty()) return Malformed(encoded);
  return numbers;
}

}  // namespace ortet
