#include "ortet/tuple.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <random>
#include <set>

#include "tests/codec/order.h"

namespace {

size_t allocations = 0;

}  // namespace

// NOLINTBEGIN(bugprone-*)
[[gnu::noinline]] void* operator new(size_t size, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(size);
}
void* operator new(size_t size) { return operator new(size, std::nothrow); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }
// NOLINTEND(bugprone-*)

namespace ortet::test {
namespace {

class TupleTest : public testing::Test {
 protected:
  template <typename Make>
  static auto Sorted(int count, Make make) {
    std::set<decltype(make())> values;
    while (count-- > 0) values.insert(make());
    return std::vector(values.begin(), values.end());
  }

  // Beside a power of two, where encodings change length, or anywhere below one.
  uint64_t Bits() {
    const uint64_t shift = random_() % 64;
    return random_() % 2 ? (uint64_t{1} << shift) + random_() % 5 - 2 : random_() >> shift;
  }

  std::string Text(std::initializer_list<std::string_view> alphabet) {
    std::string text(random_() % 20 == 0 ? 124 + random_() % 4 : 0, 'x');
    for (uint64_t n = random_() % 5; n > 0; --n)
      text += alphabet.begin()[random_() % alphabet.size()];
    return text;
  }

  template <typename Float, typename Word>
  std::vector<Float> Floats() {
    using Limits = std::numeric_limits<Float>;
    const std::array edges = {Float{0}, Limits::denorm_min(), Limits::min(), Limits::max(),
                              Limits::infinity()};
    return Sorted(2000, [&] {
      const auto any = std::bit_cast<Float>(static_cast<Word>(random_()));
      const Float value =
          std::isnan(any) || random_() % 10 == 0 ? edges[random_() % edges.size()] : any;
      return random_() % 2 ? value : -value;
    });
  }

  std::mt19937_64 random_{5};
};

constexpr std::string_view kZero("\0", 1);

TEST_F(TupleTest, IntegersSortAndComeBack) {
  ExpectOrderAndRoundTrip(Sorted(3000, [&] { return Bits(); }));
  ExpectOrderAndRoundTrip(
      Sorted(5000, [&] { return static_cast<int64_t>(random_() % 2 ? Bits() : -Bits()); }));
}

TEST_F(TupleTest, FloatsSortAndComeBack) {
  ExpectOrderAndRoundTrip(Floats<float, uint32_t>());
  ExpectOrderAndRoundTrip(Floats<double, uint64_t>());
}

TEST_F(TupleTest, TextAndBytesSortAndComeBack) {
  ExpectOrderAndRoundTrip(Sorted(2000, [&] { return Text({kZero, "\1", "a", "é", "😀"}); }));
  ExpectOrderAndRoundTrip(Sorted(2000, [&] { return Bytes{Text({kZero, "\1", "\xFE", "\xFF"})}; }));
}

TEST_F(TupleTest, AZeroByteIsEscapedWhereverItLies) {
  for (size_t size = 1; size < 40; ++size) {
    for (size_t at = 0; at < size; ++at) {
      std::string text(size, '\x80');
      text[at] = 0;
      const std::string escaped = std::string(text).insert(at + 1, 1, '\xFF');
      ASSERT_EQ(Key<Bytes>::Encode(text), std::string("\1").append(escaped).append(kZero));
    }
  }
}

TEST_F(TupleTest, BoolsUuidsEnumsAndTimesSortAndComeBack) {
  ExpectOrderAndRoundTrip<bool>({false, true});
  ExpectOrderAndRoundTrip(Sorted(500, [&] {
    Uuid uuid;
    for (int n = 0; n < 3; ++n) uuid.bytes[random_() % 16] = random_() % 2 ? 0xFF : random_();
    return uuid;
  }));
  enum class Level : int8_t { kLow = -128, kMiddle = 0, kHigh = 127 };
  ExpectOrderAndRoundTrip<Level>({Level::kLow, Level::kMiddle, Level::kHigh});
  using Time = std::chrono::system_clock::time_point;
  ExpectOrderAndRoundTrip<Time>({Time::min(), Time() - std::chrono::hours(1), Time(), Time::max()});
}

TEST_F(TupleTest, NestedTuplesSortAndComeBack) {
  using Inner = std::tuple<std::optional<int>>;
  ExpectOrderAndRoundTrip(Sorted(2000, [&] {
    std::tuple<std::optional<Bytes>, std::optional<Inner>> tuple;
    if (random_() % 4) std::get<0>(tuple) = Bytes{Text({kZero, "\xFF"})};
    if (random_() % 4) std::get<1>(tuple).emplace();
    if (random_() % 2) std::get<1>(tuple) = Inner(static_cast<int>(random_() % 3) - 1);
    return tuple;
  }));
}

TEST_F(TupleTest, AKeyHasOneZeroAndOneNanWhichSortsLast) {
  using Doubles = Key<double>;
  const double nan = std::nan("");
  EXPECT_EQ(Doubles::Encode(-0.0), Doubles::Encode(0.0));
  EXPECT_EQ(Doubles::Encode(-nan), Doubles::Encode(std::nan("7")));
  EXPECT_GT(Doubles::Encode(-nan), Doubles::Encode(HUGE_VAL));
  EXPECT_TRUE(std::isnan(Doubles::Decode(Doubles::Encode(nan)).value()));
  EXPECT_TRUE(std::signbit(Value<double>::Decode(Value<double>::Encode(-0.0)).value()));
}

TEST_F(TupleTest, EncodingIntoABufferAllocatesNothing) {
  using Wide = Key<Desc<std::string>, int64_t, std::optional<double>, Decimal, BigInt,
                   std::tuple<std::string, bool>>;
  const std::string text(100, '\0');
  const Wide::Decoded row = {
      text, -5, 0.5, *Decimal::Parse(std::string(90, '7')), *BigInt::Parse("1e99"), {text, true}};
  std::array<char, 1000> buffer = {};
  const size_t before = allocations;
  const size_t size = Wide::EncodeTo(buffer, row);
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(std::string_view(buffer.data(), size), Wide::Encode(row));
  EXPECT_GT(allocations, before);

  buffer.fill('?');
  EXPECT_EQ(Wide::EncodeTo({buffer.data(), size - 1}, row), size);
  EXPECT_EQ(std::ranges::count(buffer, '?'), std::ssize(buffer));
}

TEST_F(TupleTest, AValueIsMoreCompactThanAKey) {
  EXPECT_EQ((Value<int, std::string>::Encode({38, "ada"})), "\246\4ada");
  EXPECT_EQ((Key<int, std::string>::Encode({38, "ada"}).size()), 7);
}

TEST_F(TupleTest, ARecordIsStoredAsTheMembersListed) {
  struct Point {
    int unlisted = 0;
    std::string label;
    double x = 0;
  };
  using Stored = Record<&Point::x, &Point::label>;
  const std::string bytes = Stored::Encode({1, "here", 2.5});
  EXPECT_EQ(bytes, (Value<double, std::string>::Encode({2.5, "here"})));
  Point point;
  ASSERT_TRUE(Stored::DecodeTo(bytes, point).ok());
  EXPECT_EQ(std::tie(point.unlisted, point.label, point.x), std::tuple(0, "here", 2.5));
}

TEST_F(TupleTest, DecodingSaysWhichColumnDoesNotFit) {
  const auto error = [](const std::string& bytes) {
    return std::string(Key<bool, uint8_t>::Decode(bytes).status().message());
  };
  using Stored = Key<bool, std::optional<int>>;
  EXPECT_EQ(error(Stored::Encode({true, 255})), "");
  EXPECT_EQ(error(Stored::Encode({true, 256})), "column 2 is out of range for its C++ type");
  EXPECT_EQ(error(Stored::Encode({true, -1})), "column 2 is out of range for its C++ type");
  EXPECT_EQ(error(Stored::Encode({true, std::nullopt})), "column 2 is null");
  EXPECT_EQ(error(Key<bool>::Encode(true)), "column 2 is missing");
  EXPECT_EQ(error(Key<int>::Encode(1)), "column 1 has the wrong type");
  EXPECT_EQ(error(Key<Desc<bool>>::Encode(true)), "column 1 has the wrong direction");
  EXPECT_EQ(error(Key<bool, int, int>::Encode({true, 1, 1})), "column 3 is one too many");
}

}  // namespace
}  // namespace ortet::test
