// Reads the elements of a tuple from bytes that may be anything, and accepts only the one encoding
// of each.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ortet/column.h"
#include "ortet/detail/encoder.h"

namespace ortet::internal {

// A Read or Begin function returns false on an error, which status() then describes. A Take
// function consumes what it names if that comes next.
class Decoder {
 public:
  Decoder(std::string_view bytes, Layout layout)
      : next_(bytes.data()), end_(bytes.data() + bytes.size()), layout_(layout) {}

  bool BeginColumn(bool descending) {
    ++columns_;
    mask_ = 0;
    if (at_end()) return Fail("is missing");
    if (layout_ == Layout::kValue) return true;
    if (descending != descending_is_next()) return Fail("has the wrong direction");
    if (descending) {
      ++next_;
      mask_ = 0xFF;
    }
    return true;
  }

  // After the last column.
  bool Finish() {
    if (at_end()) return true;
    ++columns_;
    return Fail("is one too many");
  }

  bool TakeNull() {
    if (at_end() || Peek() != kNullCode) return false;
    if (depth_ > 0 && (remaining() < 2 || Peek(1) != kEscape)) return false;
    next_ += NullSize(place());
    return true;
  }

  bool big_int_is_next() const {
    return !at_end() && (Peek() == kNegativeBigIntCode || Peek() == kPositiveBigIntCode);
  }

  [[gnu::always_inline]] bool ReadInt(Int& value) {
    if (at_end()) return Fail(kCutShort);
    const int code = Peek();
    if (place().compact() && code >= kSmallIntCode) {
      value = Int::Of(code - kSmallIntCode);
      ++next_;
      return true;
    }
    value.negative = code < kZeroCode;
    const size_t size = static_cast<size_t>(value.negative ? kZeroCode - code : code - kZeroCode);
    if (size > 8) return big_int_is_next() ? Fail(kOutOfRange) : FailType();
    if (remaining() <= size) return Fail(kCutShort);
    value.magnitude = ReadBigEndian(size, value.negative);
    // A value must use the compact form. For zero both forms are one byte, so test it apart.
    if (place().compact() && value.small()) return Fail(kNotCanonical);
    return IntSize(value, place()) == 1 + size || Fail(kNotCanonical);
  }

  template <typename Float>
  bool ReadFloat(Float& value) {
    using Format = FloatFormat<Float>;
    if (!Expect(Format::kCode, sizeof(Float))) return false;
    auto bits = static_cast<typename Format::Bits>(ReadBigEndian(sizeof(Float), false));
    bits = bits & Format::kSign ? bits ^ Format::kSign : ~bits;
    value = std::bit_cast<Float>(bits);
    return bits == Format::Canonical(bits, layout_) || Fail(kNotCanonical);
  }

  bool ReadBool(bool& value) {
    value = !at_end() && Peek() == kTrueCode;
    if (!Expect(value ? kTrueCode : kFalseCode, 0)) return false;
    ++next_;
    return true;
  }

  // A string or bytes in a value's column; `text` points into the input.
  bool ReadCompactString(std::string_view& text) {
    if (at_end()) return Fail(kCutShort);
    uint64_t length = Peek();  // Stored as one more than it is, since zero means null.
    if (length == kNullCode) return FailType();
    if (length < 0x80) {
      ++next_;
    } else if (!ReadLongLength(length)) {
      return false;
    }
    if (length - 1 > remaining()) return Fail(kCutShort);
    text = {next_, length - 1};
    next_ += text.size();
    return true;
  }

  // `text` points into the input or, if the bytes had to be rewritten, into `scratch`.
  bool ReadString(TypeCode code, std::string_view& text, std::string& scratch) {
    return place().compact() ? ReadCompactString(text) : ReadEscapedString(code, text, scratch);
  }

  // A string that must be UTF-8.
  bool ReadText(std::string_view& text, std::string& scratch);

  bool ReadUuid(Uuid& value);

  // These check the element, and copy it to `encoded`, if given, in an ascending key's form.
  bool ReadBigInt(std::string* encoded);
  bool ReadDecimal(std::string* encoded);

  bool BeginTuple();
  bool tuple_end_is_next() const;
  bool ReadTupleEnd();

  // The type of an element that is not null, in a key or a nested tuple.
  bool PeekType(ColumnType& type);

  // Checks and passes over an element that is not null.
  bool Skip(ColumnType type);

  bool at_end() const { return next_ == end_; }
  bool descending_is_next() const { return !at_end() && *next_ == kDescendingCode; }
  size_t remaining() const { return static_cast<size_t>(end_ - next_); }
  size_t columns() const { return columns_; }  // Begun so far.
  Place place() const { return {layout_, depth_ > 0}; }

  static constexpr const char* kOutOfRange = "is out of range for its C++ type";

  // `what` completes "column 2 ...".
  bool Fail(const char* what) {
    error_ = what;
    return false;
  }

  bool failed() const { return error_ != nullptr; }
  absl::Status status() const { return failed() ? Error(error_, columns_) : absl::OkStatus(); }

 private:
  static constexpr const char* kCutShort = "is cut short";
  static constexpr const char* kNotCanonical = "is not in its canonical form";

  // Static, so that a decoder whose other calls are inline can live in registers.
  static absl::Status Error(const char* what, size_t column);

  uint8_t Peek(size_t offset = 0) const { return static_cast<uint8_t>(next_[offset]) ^ mask_; }

  bool FailType() { return Fail(Peek() == kNullCode ? "is null" : "has the wrong type"); }

  // Checks that `code` and `size` more bytes come next.
  bool Expect(TypeCode code, size_t size) {
    if (!at_end() && Peek() != code) return FailType();
    return remaining() > size || Fail(kCutShort);
  }

  // Consumes a code and the 0 to 8 bytes after it, in the way that WriteBigEndian wrote them.
  [[gnu::always_inline]] uint64_t ReadBigEndian(size_t size, bool complemented) {
    const auto* in = reinterpret_cast<const uint8_t*>(next_ + 1);
    next_ += 1 + size;
    if (size == 0) return 0;
    uint64_t bits;
    if (size >= 4) {
      uint32_t high, low;
      std::memcpy(&high, in, 4);
      std::memcpy(&low, in + size - 4, 4);
      bits = uint64_t{__builtin_bswap32(high)} << (8 * size - 32) | __builtin_bswap32(low);
    } else {
      bits = uint64_t{in[0]} << (8 * size - 8) |
             uint64_t{in[size / 2]} << (8 * (size - 1 - size / 2)) | in[size - 1];
    }
    return complemented != (mask_ != 0) ? bits ^ (~uint64_t{0} >> (64 - 8 * size)) : bits;
  }

  bool ReadLongLength(uint64_t& length) {
    length = 0;
    for (int shift = 0; shift < 63 && !at_end(); shift += 7) {
      const auto byte = static_cast<uint8_t>(*next_++);
      length |= uint64_t{byte & 0x7Fu} << shift;
      if (byte < 0x80) return byte != 0 || Fail(kNotCanonical);
    }
    return Fail(kCutShort);
  }

  bool ReadEscapedString(TypeCode code, std::string_view& text, std::string& scratch);
  bool ReadSecondZero();
  void CopyFrom(const char* begin, std::string* encoded) const;

  const char* next_;
  const char* end_;
  const char* error_ = nullptr;
  size_t columns_ = 0;
  int depth_ = 0;
  Layout layout_;
  uint8_t mask_ = 0;  // 0xFF inside a descending column.
};

}  // namespace ortet::internal
