#include "codec/radix.h"

#include <cstdint>
#include <vector>

// GCC does not see that Boost's limb count bounds its copies from inline storage.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/multiprecision/cpp_int.hpp>

namespace ortet::internal {
namespace {

using Natural = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

// This many digits of any base fit in 64 bits.
constexpr size_t kWordDigits = 7;

// Boost multiplies by Karatsuba's method but divides in quadratic time, so beyond this size we
// multiply by a reciprocal instead.
constexpr unsigned kLongDivisionBits = 4096;

unsigned Bits(const Natural& number) { return msb(number) + 1; }

// Within a few units of 4^bits / divisor, by Newton's method from the divisor's upper half.
Natural Reciprocal(const Natural& divisor) {
  const unsigned bits = Bits(divisor);
  if (bits <= kLongDivisionBits) return (Natural(1) << 2 * bits) / divisor;
  const unsigned dropped = bits / 2 - 8;
  const Natural half = Reciprocal(divisor >> dropped);
  return (half << (dropped + 1)) - ((half * half * divisor) >> (2 * bits - 2 * dropped));
}

// Converts by halves: a number of level n has kWordDigits << n digits.
class Converter {
 public:
  explicit Converter(Radix radix) : radix_(radix) {}

  Natural Read(std::string_view digits) {
    if (digits.size() <= kWordDigits) {
      uint64_t word = 0;
      for (const char digit : digits) {
        word = word * radix_.base + (static_cast<uint8_t>(digit) - radix_.zero);
      }
      return word;
    }
    size_t level = 0;
    while (kWordDigits << (level + 1) < digits.size()) ++level;
    const size_t split = digits.size() - (kWordDigits << level);
    const Natural high = Read(digits.substr(0, split));
    const Natural low = Read(digits.substr(split));
    return high * Power(level) + low;
  }

  // May write leading zeros.
  std::string Write(const Natural& number) {
    size_t level = 0;
    while (!number.is_zero() && 2 * msb(Power(level)) < Bits(number)) ++level;
    std::string digits(kWordDigits << (level + 1), static_cast<char>(radix_.zero));
    reciprocals_.resize(level + 1);
    Write(number, level + 1, digits.data());
    return digits;
  }

 private:
  // The base to the power of the level's count of digits.
  const Natural& Power(size_t level) {
    if (powers_.empty()) powers_.push_back(pow(Natural(radix_.base), kWordDigits));
    while (powers_.size() <= level) powers_.push_back(powers_.back() * powers_.back());
    return powers_[level];
  }

  // Needs `number` to be below the square of the level's power.
  void Divide(const Natural& number, size_t level, Natural& quotient, Natural& remainder) {
    const Natural& divisor = Power(level);
    const unsigned bits = Bits(divisor);
    if (bits <= kLongDivisionBits) return divide_qr(number, divisor, quotient, remainder);
    Natural& reciprocal = reciprocals_[level];
    if (reciprocal.is_zero()) reciprocal = Reciprocal(divisor);
    quotient = ((number >> (bits - 1)) * reciprocal) >> (bits + 1);
    remainder = number - quotient * divisor;
    for (; remainder.sign() < 0; --quotient) remainder += divisor;
    for (; remainder >= divisor; ++quotient) remainder -= divisor;
  }

  // Writes a number of this level over digits that are all zero.
  void Write(const Natural& number, size_t level, char* out) {
    if (number.is_zero()) return;
    if (level == 0) {
      out += kWordDigits;
      for (auto word = number.convert_to<uint64_t>(); word != 0; word /= radix_.base) {
        *--out = static_cast<char>(radix_.zero + word % radix_.base);
      }
      return;
    }
    Natural high, low;
    Divide(number, level - 1, high, low);
    Write(high, level - 1, out);
    Write(low, level - 1, out + (kWordDigits << (level - 1)));
  }

  Radix radix_;
  std::vector<Natural> powers_;
  std::vector<Natural> reciprocals_;  // Of the powers; zero until needed.
};

}  // namespace

std::string ConvertRadix(std::string_view digits, Radix from, Radix to) {
  std::string converted;
  if (from.base == to.base) {
    converted = digits;
    for (char& digit : converted) digit = static_cast<char>(digit - from.zero + to.zero);
  } else {
    converted = Converter(to).Write(Converter(from).Read(digits));
  }
  converted.erase(0, converted.find_first_not_of(static_cast<char>(to.zero)));
  return converted;
}

}  // namespace ortet::internal
