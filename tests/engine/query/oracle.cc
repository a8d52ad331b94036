#include "tests/engine/query/oracle.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace ortet::test {
namespace {

using namespace std::string_view_literals;
using enum ColumnType;

constexpr std::array kNumberTypes = {kInt, kFloat, kDouble, kDecimal};
constexpr std::array kTypes = {kInt, kInt, kFloat, kDouble, kDecimal, kString, kString, kBytes};
// U+212A is the Kelvin sign, whose folding is k.
constexpr std::array kLetters = {"k"sv, "K"sv, "\u212A"sv, "é"sv, "É"sv, "\0"sv, "%"sv, "\\"sv};
constexpr std::array kPatternParts = {"k"sv, "K"sv, "É"sv,   "\0"sv,   "%"sv,
                                      "%"sv, "_"sv, "\\%"sv, "\\\\"sv, "\\k"sv};

bool IsNull(const Plain& value) { return std::holds_alternative<std::monostate>(value); }

// Unset if either is null. NaN is the greatest number.
std::optional<int> Compare(const Plain& left, const Plain& right) {
  if (IsNull(left) || IsNull(right)) return std::nullopt;
  if (const auto* number = std::get_if<double>(&left)) {
    const double other = std::get<double>(right);
    if (std::isnan(*number) || std::isnan(other)) return std::isnan(*number) - std::isnan(other);
  }
  return (left > right) - (left < right);
}

bool Equals(const PlainKey& key, const PlainKey& constant) {
  return std::equal(constant.begin(), constant.end(), key.begin(), [](auto& left, auto& right) {
    return (IsNull(left) && IsNull(right)) || Compare(left, right) == 0;
  });
}

bool Differs(const PlainKey& key, const PlainKey& constant) {
  for (size_t i = 0; i < constant.size(); ++i) {
    if (!IsNull(key[i]) && Compare(key[i], constant[i]) != 0) return true;
  }
  return false;
}

bool IsLike(std::string_view text, std::string_view pattern) {
  if (pattern.empty()) return text.empty();
  const auto rest = [&] {
    size_t size = 1;
    while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
    return text.substr(size);
  };
  if (pattern[0] == '%') {
    return IsLike(text, pattern.substr(1)) || (!text.empty() && IsLike(rest(), pattern));
  }
  if (text.empty()) return false;
  if (pattern[0] == '_') return IsLike(rest(), pattern.substr(1));
  if (pattern[0] == '\\') pattern.remove_prefix(1);
  return text[0] == pattern[0] && IsLike(text.substr(1), pattern.substr(1));
}

std::string Lower(const Plain& text) {
  return absl::StrReplaceAll(std::get<std::string>(text),
                             {{"K", "k"}, {"\u212A", "k"}, {"É", "é"}});
}

Datum DatumOf(const Plain& value, ColumnType type) {
  if (IsNull(value)) return {};
  if (type == kString) return std::get<std::string>(value);
  if (type == kBytes) return Bytes{std::get<std::string>(value)};
  return Datum::Parse(type, absl::StrFormat("%f", std::get<double>(value))).value();
}

}  // namespace

bool PlainCondition::Matches(const PlainKey& key) const {
  if (op == Op::kEq || op == Op::kIn) {
    return std::ranges::any_of(constants, [&](const PlainKey& one) { return Equals(key, one); });
  }
  const PlainKey& constant = constants[0];
  if (op == Op::kNe) return Differs(key, constant);
  if (IsNull(key[0])) return false;
  if (op == Op::kILike) return IsLike(Lower(key[0]), Lower(constant[0]));
  if (op == Op::kLike) {
    return IsLike(std::get<std::string>(key[0]), std::get<std::string>(constant[0]));
  }
  std::optional<int> order = 0;
  for (size_t i = 0; i < constant.size() && order == 0; ++i) order = Compare(key[i], constant[i]);
  if (!order) return false;
  if (*order == 0) return op == Op::kLe || op == Op::kGe;
  return (*order < 0) == (op == Op::kLt || op == Op::kLe);
}

RandomKeys::RandomKeys(uint64_t seed) : random_(seed), columns_(Below(8) == 0 ? 0 : 1 + Below(3)) {
  for (Column& column : columns_) column = {kTypes[Below(kTypes.size())], Below(2) == 0};
}

ColumnType RandomKeys::TypeOf(size_t column) const {
  return columns_.empty() ? kBytes : columns_[column].type;
}

std::string RandomKeys::Text(std::span<const std::string_view> alphabet, uint64_t longest) {
  std::string text;
  for (uint64_t n = Below(longest + 1); n > 0; --n) text += alphabet[Below(alphabet.size())];
  return text;
}

Plain RandomKeys::ValueOf(ColumnType type) {
  if (Below(10) == 0) return {};
  if (type == kString || type == kBytes) return Text(kLetters, 3);
  if ((type == kFloat || type == kDouble) && Below(8) == 0) {
    return std::array{-HUGE_VAL, HUGE_VAL, std::nan("")}[Below(3)];
  }
  const double whole = std::array{-256, -255, -1, 0, 1, 2, 255, 256}[Below(8)];
  return type == kInt || Below(3) > 0 ? whole : whole + 0.5;
}

PlainKey RandomKeys::Key() {
  PlainKey key;
  for (size_t i = 0; i < width(); ++i) key.push_back(ValueOf(TypeOf(i)));
  return columns_.empty() && IsNull(key[0]) ? Key() : key;
}

std::string RandomKeys::Encode(const PlainKey& key) const {
  if (columns_.empty()) return std::get<std::string>(key[0]);
  std::string bytes;
  for (size_t i = 0; i < key.size(); ++i) {
    DatumOf(key[i], columns_[i].type).AppendToKey(bytes, columns_[i].descending);
  }
  return bytes;
}

PlainCondition RandomKeys::AnyCondition() {
  const bool has_text = TypeOf(0) == kString || TypeOf(0) == kBytes;
  const auto op = static_cast<Op>(Below(has_text ? 9 : 7));
  if (op == Op::kLike || op == Op::kILike) {
    const std::string pattern = Text(kPatternParts, 4);
    return {op, {{pattern}}, {op, {{pattern}}}};
  }
  PlainCondition made = {op, {}, {op, {}}};
  for (uint64_t count = op == Op::kIn ? Below(6) : 1; count > 0; --count) {
    PlainKey& plain = made.constants.emplace_back();
    Constant& constant = made.condition.constants.emplace_back();
    for (size_t i = 0, size = 1 + Below(width()); i < size; ++i) {
      ColumnType type = TypeOf(i) == kBytes && Below(2) == 0 ? kString : TypeOf(i);
      if (std::ranges::count(kNumberTypes, type) > 0) type = kNumberTypes[Below(4)];
      constant.push_back(DatumOf(plain.emplace_back(ValueOf(type)), type));
    }
  }
  return made;
}

}  // namespace ortet::test
