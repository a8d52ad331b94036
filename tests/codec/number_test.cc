// Numbers of any size: as columns, as printable text, and as constants of another type.
#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ortet/datum.h"
#include "ortet/printable.h"
#include "tests/codec/order.h"

namespace ortet::test {
namespace {

using Texts = std::vector<std::string>;

constexpr std::array kSchemes = {
    "unsigned", "unsigned_trim", "unsigned_b94", "unsigned_b94_trim", "unsigned_b95",
    "signed",   "signed_trim",   "signed_b94",   "signed_b94_trim",   "signed_b95"};

// Schoolbook arithmetic on decimal text, so that nothing here rests on the code under test.
std::string MultiplyAdd(std::string digits, int factor, int carry) {
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * factor;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  return carry > 0 ? absl::StrCat(carry, digits) : digits;
}

// Ascending from 1: for each of these lengths in the base, the greatest number, the two after it,
// and two at random, one of which ends in zeros.
Texts Naturals(int base, int most_digits) {
  std::mt19937 random(base);
  const auto less = [](const std::string& left, const std::string& right) {
    return std::pair(left.size(), left) < std::pair(right.size(), right);
  };
  std::set<std::string, decltype(less)> numbers = {"1"};
  std::string greatest = "0", any = "1", round = "7";
  for (int digits = 1; digits <= most_digits; ++digits) {
    greatest = MultiplyAdd(greatest, base, base - 1);
    numbers.insert(
        {greatest, MultiplyAdd(greatest, 1, 1), MultiplyAdd(greatest, 1, 2), any, round});
    any = MultiplyAdd(any, base, static_cast<int>(random() % base));
    round = MultiplyAdd(round, base, digits % 7 == 0 ? 1 : 0);
  }
  return {numbers.begin(), numbers.end()};
}

Texts WithZero(Texts positives, bool and_negatives) {
  Texts all;
  for (auto text = positives.rbegin(); and_negatives && text != positives.rend(); ++text) {
    all.push_back(absl::StrCat("-", *text));
  }
  all.emplace_back("0");
  std::ranges::move(positives, std::back_inserter(all));
  return all;
}

template <typename Number>
std::vector<Number> ParseAll(const Texts& texts) {
  std::vector<Number> numbers;
  for (const std::string& text : texts) {
    const Number& number = numbers.emplace_back(Number::Parse(text).value());
    EXPECT_TRUE(Number::Parse(number.ToString()).value() == number) << text;
  }
  return numbers;
}

TEST(BigInt, SortsAndComesBackAtEveryLength) {
  Texts naturals = Naturals(256, 255);
  for (int past_limit = 0; past_limit < 2; ++past_limit, naturals.pop_back()) {
    EXPECT_FALSE(BigInt::Parse(naturals.back()).ok());
  }
  const Texts texts = WithZero(naturals, true);
  const std::vector<BigInt> numbers = ParseAll<BigInt>(texts);
  for (size_t i = 0; i < texts.size(); ++i) ASSERT_EQ(numbers[i].ToString(), texts[i]);
  ExpectOrderAndRoundTrip(numbers);
  EXPECT_EQ(Key<BigInt>::Encode(*BigInt::Parse("-256")), Key<int>::Encode(-256));
}

TEST(Decimal, SortsAndComesBackAtEveryScale) {
  std::mt19937 random(1);
  std::set<std::string> fractions;  // With no zero at either end, they sort as text.
  while (fractions.size() < 60) {
    std::string digits(1 + random() % 6, '0');
    for (char& digit : digits) digit = "00199"[random() % 5];
    if (digits.front() != '0' && digits.back() != '0') fractions.insert(digits);
  }
  constexpr int64_t kLimit = 1'000'000'000'000'000'000;
  Texts positives;
  for (const int64_t edge : std::initializer_list<int64_t>{2 - kLimit, -131072, -512, -41, 0, 43,
                                                           512, 131072, kLimit - 2}) {
    for (int64_t exponent = edge - 2; exponent <= edge + 2; ++exponent) {
      for (const std::string& digits : fractions) {
        positives.push_back(absl::StrCat("0.", digits, "e", exponent));
      }
    }
  }
  ExpectOrderAndRoundTrip(ParseAll<Decimal>(WithZero(positives, true)));
}

TEST(Decimal, IsPrintedInOneFormAndRefusesWhatIsNoNumber) {
  const auto print = [](const char* text) { return Decimal::Parse(text).value().ToString(); };
  EXPECT_EQ(print("001.50"), "1.5");
  EXPECT_EQ(print("-0.0e9"), "0");
  EXPECT_EQ(print("-12e-4"), "-0.0012");
  EXPECT_EQ(print("12e3"), "12000");
  EXPECT_EQ(print("12e300"), "1.2e301");
  for (const char* bad : {"", "-", ".", "1e", "1 ", "0x1", "NaN", "1e99999999999999999999"}) {
    EXPECT_FALSE(Decimal::Parse(bad).ok()) << bad;
  }
}

void ExpectSortsAndComesBack(const std::string& name, const Texts& numbers) {
  SCOPED_TRACE(name);
  const PrintableScheme scheme = PrintableScheme::Parse(name).value();
  std::string previous;
  for (const std::string& number : numbers) {
    std::string encoded = scheme.Encode(number).value();
    ASSERT_TRUE(previous < encoded) << number.substr(0, 100);
    ASSERT_TRUE(scheme.Decode(encoded).value() == number) << number.substr(0, 100);
    ASSERT_TRUE(std::ranges::all_of(encoded, [](char c) { return c >= ' ' && c <= '~'; }));
    previous = std::move(encoded);
  }
}

// The lengths pass three points at which a header grows.
TEST(Printable, EverySchemeSortsAndComesBackAtEveryLength) {
  for (const std::string name : kSchemes) {
    const int base = name.find("b94") != name.npos ? 94 : name.ends_with("b95") ? 95 : 10;
    ExpectSortsAndComesBack(name, WithZero(Naturals(base, 290), name.starts_with("signed")));
  }
  ExpectSortsAndComesBack("pad100", WithZero(Naturals(10, 99), false));
}

TEST(Printable, TakesNumbersOf400000Digits) {
  std::mt19937 random(2);
  std::string number(400'000, '0');
  for (char& digit : number) digit = static_cast<char>('1' + random() % 9);
  const std::string negative = absl::StrCat("-", number);
  ExpectSortsAndComesBack("pad400000", {"1", number});
  ExpectSortsAndComesBack("signed_trim", {negative, "-1", number, number + "000"});
  ExpectSortsAndComesBack("signed_b94_trim", {negative, "-1"});
  ExpectSortsAndComesBack("unsigned_b95", {"1", number});
  EXPECT_TRUE(Decimal::Parse(negative).value().ToString() == negative);
}

TEST(Printable, CompositesSortByEachFieldInTurn) {
  const Texts naturals = Naturals(95, 3), decimals = Naturals(10, 3);
  for (const std::string first : kSchemes) {
    for (const char* second : {":signed_b95", " signed_trim"}) {
      const auto scheme = CompositeScheme::Parse(first + second);
      ASSERT_EQ(scheme.ok(), !first.ends_with("trim") || second[0] == ' ');
      if (!scheme.ok()) continue;
      std::string previous;
      const bool in_decimal = first.find("_b") == first.npos;
      for (const std::string& left : WithZero(in_decimal ? decimals : naturals, first[0] == 's')) {
        for (const std::string& right : WithZero(decimals, true)) {
          const Texts fields = {left, right};
          const std::string encoded = scheme->Encode(fields).value();
          ASSERT_LT(std::exchange(previous, encoded), encoded) << first << second;
          ASSERT_EQ(scheme->Decode(encoded).value(), fields);
        }
      }
    }
  }
}

TEST(Printable, RefusesWhatItCannotHold) {
  const auto encodes = [](const char* scheme, const char* number) {
    return PrintableScheme::Parse(scheme).value().Encode(number).ok();
  };
  EXPECT_TRUE(encodes("pad2", "99"));
  EXPECT_FALSE(encodes("pad2", "100"));
  EXPECT_FALSE(encodes("pad2", "-1"));
  EXPECT_FALSE(encodes("unsigned", "-1"));
  EXPECT_FALSE(encodes("signed", "1.5"));
  EXPECT_FALSE(encodes("signed_trim", "1e4000000"));
  for (const char* bad : {"", "pad", "pad0", "signed_b95_trim", "signed_b96"}) {
    EXPECT_FALSE(PrintableScheme::Parse(bad).ok()) << bad;
  }
}

std::string Where(const Datum& constant, ColumnType column) {
  const absl::StatusOr<Located> located = constant.Locate(column);
  if (!located.ok()) return std::string(located.status().message());
  constexpr std::array kSides = {"below all ", "below ", "", "above ", "above all "};
  return kSides[static_cast<size_t>(located->side)] + located->value.ToString();
}

TEST(Datum, ConvertsToAColumnByValue) {
  using enum ColumnType;
  const auto decimal = [](const char* text) { return Decimal::Parse(text).value(); };
  EXPECT_EQ(Where(2.5, kInt), "above 2");
  EXPECT_EQ(Where(-0.5f, kInt), "below 0");
  EXPECT_EQ(Where(0x1p80, kInt), "1208925819614629174706176");
  EXPECT_EQ(Where(-DBL_MAX, kInt).size(), 310);
  EXPECT_EQ(Where(decimal("-7.25"), kInt), "below -7");
  EXPECT_EQ(Where(decimal("1e-999999"), kInt), "above 0");
  EXPECT_EQ(Where(decimal("9e614"), kInt), "above all null");
  EXPECT_EQ(Where(decimal("-1e99999999999"), kInt), "below all null");
  EXPECT_EQ(Where(-HUGE_VAL, kDecimal), "below all null");
  EXPECT_EQ(Where(std::nan(""), kInt), "above all null");
  EXPECT_EQ(Where(0.1, kDecimal), "0.1");
  EXPECT_EQ(Where(38, kDecimal), "38");
  EXPECT_EQ(Where(decimal("0.1"), kDouble), "0.1");
  EXPECT_EQ(Where(0.1, kFloat), "0.1");
  EXPECT_EQ(Where(0.5f, kDouble), "0.5");
  EXPECT_EQ(Where(16777217, kFloat), "above 16777216.0");
  EXPECT_EQ(Where(INT64_MAX, kDouble), "below 9223372036854775808.0");
  EXPECT_EQ(Where(-1e300, kFloat), "below -3.4028235e+38");
  EXPECT_EQ(Where(1e-300, kFloat), "above 0.0");
  EXPECT_EQ(Where(HUGE_VAL, kFloat), "Infinity");
  EXPECT_EQ(Where(decimal("1e400"), kDouble), "above 1.7976931348623157e+308");
  EXPECT_EQ(Where(decimal("-1e-400"), kDouble), "below 0.0");
  EXPECT_EQ(Where(decimal("5e-324"), kDouble), "5e-324");
  EXPECT_EQ(Where("a", kBytes), "0x61");
  EXPECT_EQ(Where(std::nullopt, kUuid), "null");
  EXPECT_EQ(Where("38", kInt), "expected int, found string");
  EXPECT_EQ(Where(1, kBool), "expected bool, found int");
}

}  // namespace
}  // namespace ortet::test
