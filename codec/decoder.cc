#include "ortet/detail/decoder.h"

#include <format>
#include <tuple>

#include "codec/decimal_digits.h"
#include "ortet/detail/element.h"

namespace ortet::internal {

absl::Status Decoder::Error(const char* what, size_t column) {
  return absl::InvalidArgumentError(std::format("column {} {}", column, what));
}

// A column that ends in a zero byte has a second one, if it is descending or in a value.
bool Decoder::ReadSecondZero() {
  if (depth_ > 0 || (mask_ == 0 && layout_ == Layout::kKey)) return true;
  if (at_end()) return Fail(kCutShort);
  if (Peek() != 0) return Fail(kNotCanonical);
  ++next_;
  return true;
}

bool Decoder::ReadEscapedString(TypeCode code, std::string_view& text, std::string& scratch) {
  if (!Expect(code, 0)) return false;
  ++next_;
  scratch.clear();
  for (;;) {
    const auto* zero = static_cast<const char*>(std::memchr(next_, mask_, remaining()));
    if (zero == nullptr) return Fail(kCutShort);
    text = {next_, zero};
    next_ = zero + 1;
    const bool escaped = !at_end() && Peek() == kEscape;
    if (!escaped && scratch.empty() && mask_ == 0) return true;
    scratch.append(text);
    if (!escaped) break;
    scratch.push_back(*zero);
    ++next_;
  }
  if (mask_ != 0) Complement(scratch);
  text = scratch;
  return ReadSecondZero();
}

bool Decoder::ReadText(std::string_view& text, std::string& scratch) {
  return ReadString(kStringCode, text, scratch) && (IsUtf8(text) || Fail("is not UTF-8"));
}

bool Decoder::ReadUuid(Uuid& value) {
  if (!Expect(kUuidCode, value.bytes.size())) return false;
  for (size_t i = 0; i < value.bytes.size(); ++i) value.bytes[i] = Peek(1 + i);
  next_ += 1 + value.bytes.size();
  return true;
}

void Decoder::CopyFrom(const char* begin, std::string* encoded) const {
  if (encoded == nullptr) return;
  encoded->assign(begin, next_);
  if (mask_ != 0) Complement(*encoded);
}

bool Decoder::ReadBigInt(std::string* encoded) {
  if (!big_int_is_next()) {
    Int value;
    if (!ReadInt(value)) return false;
    char bytes[9];
    if (encoded != nullptr) encoded->assign(bytes, WriteInt(bytes, value, {}));
    return true;
  }
  if (remaining() < 3) return Fail(kCutShort);
  const uint8_t sign_mask = Peek() == kNegativeBigIntCode ? 0xFF : 0;
  const size_t size = Peek(1) ^ sign_mask;
  if (size <= 8 || Peek(2) == sign_mask) return Fail(kNotCanonical);
  if (remaining() < 2 + size) return Fail(kCutShort);
  next_ += 2 + size;
  CopyFrom(next_ - 2 - size, encoded);
  return true;
}

bool Decoder::ReadDecimal(std::string* encoded) {
  if (!Expect(kDecimalCode, 1)) return false;
  const char* const begin = next_;
  const uint8_t sign = Peek(1);
  next_ += 2;
  if (sign < kNegativeDecimal || sign > kPositiveDecimal) return Fail(kNotCanonical);
  if (sign != kZeroDecimal) {
    Decoder rest({next_, end_}, Layout::kKey);
    rest.mask_ = sign == kNegativeDecimal ? ~mask_ : mask_;
    Int exponent;
    if (!rest.ReadInt(exponent) || exponent.magnitude > kMaxDecimalExponent / 2) {
      return Fail("has a bad exponent");
    }
    for (bool first = true, last = false; !last; first = false) {
      if (rest.at_end()) return Fail(kCutShort);
      const int digit = rest.Peek() / 2;
      last = rest.Peek() % 2 == 0;
      ++rest.next_;
      if (first && digit < 10 && exponent.negative &&
          exponent.magnitude == kMaxDecimalExponent / 2) {
        return Fail("has a bad exponent");
      }
      if (digit > 99 || (digit == 0 && (first || last))) return Fail(kNotCanonical);
    }
    next_ = rest.next_;
  }
  CopyFrom(begin, encoded);
  return true;
}

bool Decoder::BeginTuple() {
  if (!Expect(kTupleCode, 0)) return false;
  ++next_;
  ++depth_;
  return depth_ <= kMaxTupleDepth || Fail("nests tuples too deeply");
}

bool Decoder::tuple_end_is_next() const {
  return depth_ > 0 && !at_end() && Peek() == 0 && (remaining() == 1 || Peek(1) != kEscape);
}

bool Decoder::ReadTupleEnd() {
  if (!tuple_end_is_next()) return Fail(at_end() ? kCutShort : "has too many elements");
  ++next_;
  --depth_;
  return ReadSecondZero();
}

bool Decoder::PeekType(ColumnType& type) {
  if (at_end()) return Fail(kCutShort);
  // Each type, and the first and last of the codes that start its elements.
  using enum ColumnType;
  static constexpr std::tuple<ColumnType, TypeCode, TypeCode> kCodes[] = {
      {kInt, kNegativeBigIntCode, kPositiveBigIntCode},
      {kString, kStringCode, kStringCode},
      {kBytes, kBytesCode, kBytesCode},
      {kTuple, kTupleCode, kTupleCode},
      {kFloat, kFloatCode, kFloatCode},
      {kDouble, kDoubleCode, kDoubleCode},
      {kBool, kFalseCode, kTrueCode},
      {kUuid, kUuidCode, kUuidCode},
      {kDecimal, kDecimalCode, kDecimalCode}};
  for (const auto& [candidate, first, last] : kCodes) {
    if (Peek() < first || Peek() > last) continue;
    type = candidate;
    return true;
  }
  return Fail("has an unknown type code");
}

bool Decoder::Skip(ColumnType type) {
  std::string_view text;
  std::string scratch;
  const auto read = [&]<typename T>(T value) { return Element<T>::Read(*this, value); };
  switch (type) {
    case ColumnType::kInt:
      return ReadBigInt(nullptr);
    case ColumnType::kFloat:
      return read(float{});
    case ColumnType::kDouble:
      return read(double{});
    case ColumnType::kDecimal:
      return ReadDecimal(nullptr);
    case ColumnType::kString:
      return ReadText(text, scratch);
    case ColumnType::kBytes:
      return ReadString(kBytesCode, text, scratch);
    case ColumnType::kBool:
      return read(bool{});
    case ColumnType::kUuid:
      return read(Uuid{});
    case ColumnType::kTuple:
      if (!BeginTuple()) return false;
      while (!tuple_end_is_next()) {
        if (!TakeNull() && !(PeekType(type) && Skip(type))) return false;
      }
      return ReadTupleEnd();
  }
  return Fail("has an unknown type");
}

}  // namespace ortet::internal
