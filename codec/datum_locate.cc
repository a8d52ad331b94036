// Converts a query's constant to a column's type, by value.
#include <charconv>
#include <cmath>
#include <format>
#include <limits>
#include <optional>

#include "codec/decimal_digits.h"
#include "ortet/datum.h"

namespace ortet {
namespace {

using internal::DecimalDigits;
using Side = Located::Side;

bool IsFloating(ColumnType type) {
  return type == ColumnType::kFloat || type == ColumnType::kDouble;
}

bool IsNumber(ColumnType type) {
  return IsFloating(type) || type == ColumnType::kInt || type == ColumnType::kDecimal;
}

Located Beyond(bool negative) { return {negative ? Side::kBelowAll : Side::kAboveAll}; }
Side AwayFromZero(bool negative) { return negative ? Side::kJustBelow : Side::kJustAbove; }

// Unset if the number is out of the type's range.
template <typename Float>
std::optional<Float> Nearest(const std::string& text) {
  Float value = 0;
  const std::errc error = std::from_chars(text.data(), text.data() + text.size(), value).ec;
  return error == std::errc() ? std::optional<Float>(value) : std::nullopt;
}

double ValueOfFloating(const Datum& number) {
  if (number.type() == ColumnType::kFloat) return Nearest<float>(number.text()).value();
  return Nearest<double>(number.text()).value();
}

// Each Among function says where a number lies among the values of one column type.
Located AmongInts(const DecimalDigits& number) {
  constexpr int64_t kPastAnyInt = 1000;
  if (number.point > kPastAnyInt) return Beyond(number.negative);
  const auto whole = BigInt::Parse((number.negative ? "-0" : "0") + number.WholeDigits());
  if (!whole.ok()) return Beyond(number.negative);
  return {number.whole() ? Side::kAt : AwayFromZero(number.negative), *whole};
}

Located AmongInts(double finite) {
  const double whole = std::trunc(finite);
  return {whole == finite ? Side::kAt : AwayFromZero(finite < 0),
          *Datum::Parse(ColumnType::kInt, std::format("{:.0f}", whole))};
}

// For a number that would round to infinity, if `huge`, or else to zero.
template <typename Float>
Located OutOfRange(bool negative, bool huge) {
  const Float magnitude = huge ? std::numeric_limits<Float>::max() : 0;
  return {AwayFromZero(negative), negative ? -magnitude : magnitude};
}

template <typename Float>
Located AmongFloats(const Datum& number, ColumnType type) {
  if (IsFloating(type)) {
    const double value = ValueOfFloating(number);
    const auto nearest = static_cast<Float>(value);
    if (std::isinf(nearest) != std::isinf(value) || (nearest == 0) != (value == 0)) {
      return OutOfRange<Float>(value < 0, nearest != 0);
    }
    return {Side::kAt, nearest};
  }
  const std::string text = number.text();
  const std::optional<Float> in_range = Nearest<Float>(text);
  if (!in_range) {
    const DecimalDigits digits = *DecimalDigits::Parse(text);
    return OutOfRange<Float>(digits.negative, digits.point > 0);
  }
  const Float nearest = *in_range;
  if (type == ColumnType::kDecimal) return {Side::kAt, nearest};
  const auto order = number <=> AmongInts(nearest).value;
  return {std::is_eq(order) ? Side::kAt : AwayFromZero(std::is_lt(order)), nearest};
}

Located AmongNumbers(const Datum& number, ColumnType type, ColumnType column) {
  if (column == ColumnType::kFloat) return AmongFloats<float>(number, type);
  if (column == ColumnType::kDouble) return AmongFloats<double>(number, type);
  if (IsFloating(type)) {
    const double value = ValueOfFloating(number);
    if (!std::isfinite(value)) return Beyond(value < 0);
    if (column == ColumnType::kInt) return AmongInts(value);
  }
  if (column == ColumnType::kInt) return AmongInts(*DecimalDigits::Parse(number.text()));
  return {Side::kAt, *Decimal::Parse(number.text())};
}

}  // namespace

absl::StatusOr<Located> Datum::Locate(ColumnType column) const {
  const std::optional<ColumnType> own = type();
  if (!own || own == column) return Located{Side::kAt, *this};
  if (IsNumber(*own) && IsNumber(column)) return AmongNumbers(*this, *own, column);
  if (own == ColumnType::kString && column == ColumnType::kBytes) {
    return Located{Side::kAt, Bytes{*bytes()}};
  }
  return absl::InvalidArgumentError(
      std::format("expected {}, found {}", ortet::ToString(column), ortet::ToString(*own)));
}

}  // namespace ortet
