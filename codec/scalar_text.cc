#include "codec/scalar_text.h"

#include <charconv>
#include <cstdint>

#include "codec/hex.h"
#include "codec/quote.h"
#include "ortet/column.h"
#include "ortet/detail/element.h"

namespace ortet::internal {
namespace {

template <typename T>
absl::Status Append(std::string& out, const T& value, Place place) {
  AppendElement(out, value, place);
  return absl::OkStatus();
}

template <typename T>
absl::Status AppendParsed(std::string& out, std::string_view text, Place place) {
  const absl::StatusOr<T> value = T::Parse(text);
  return value.ok() ? Append(out, *value, place) : value.status();
}

template <typename Number>
std::errc ParseWhole(std::string_view text, Number& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

absl::Status AppendInt(std::string& out, std::string_view text, Place place) {
  if (uint64_t value; ParseWhole(text, value) == std::errc()) return Append(out, value, place);
  if (int64_t value; ParseWhole(text, value) == std::errc()) return Append(out, value, place);
  return AppendParsed<BigInt>(out, text, place);
}

template <typename Float>
absl::Status AppendFloat(std::string& out, std::string_view text, Place place) {
  Float value;
  const std::errc error = ParseWhole(text, value);
  if (error == std::errc()) return Append(out, value, place);
  if (error != std::errc::result_out_of_range) return BadText(text, "is not a number");
  return BadText(text, "is out of range for a " + std::string(ToString(Element<Float>::kType)));
}

}  // namespace

absl::Status AppendScalar(std::string& out, ColumnType type, std::string_view text, Place place) {
  switch (type) {
    case ColumnType::kInt:
      return AppendInt(out, text, place);
    case ColumnType::kFloat:
      return AppendFloat<float>(out, text, place);
    case ColumnType::kDouble:
      return AppendFloat<double>(out, text, place);
    case ColumnType::kDecimal:
      return AppendParsed<Decimal>(out, text, place);
    case ColumnType::kString:
      return IsUtf8(text) ? Append(out, text, place) : BadText(text, "is not UTF-8");
    case ColumnType::kBytes:
      if (auto bytes = FromHex(text)) return Append(out, Bytes{*std::move(bytes)}, place);
      return BadText(text, "is not hexadecimal");
    case ColumnType::kBool:
      if (text == "true" || text == "false") return Append(out, text == "true", place);
      return BadText(text, "is neither true nor false");
    case ColumnType::kUuid:
      return AppendParsed<Uuid>(out, text, place);
    case ColumnType::kTuple:
      break;
  }
  return BadText(text, "is not a tuple");
}

}  // namespace ortet::internal
