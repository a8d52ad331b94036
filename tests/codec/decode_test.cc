// Any bytes decode to a value or an error, and a value has only one encoding.
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "ortet/column.h"
#include "ortet/datum.h"
#include "ortet/printable.h"
#include "ortet/tuple.h"
#include "ortet/tuple_text.h"

namespace ortet {
namespace {

// Changes, inserts or drops a few bytes. The vector has no slack to hide a read past its end.
std::vector<char> Mutate(std::string bytes, std::mt19937& random) {
  constexpr std::string_view kTelling("\0\xFF\1\2\5\x0B\x14\x1D\x40\x41\x80 !~", 14);
  for (auto changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
    const size_t at = random() % bytes.size();
    const char byte =
        random() % 2 ? kTelling[random() % kTelling.size()] : static_cast<char>(random());
    const size_t dropped = random() % 8 == 0 ? bytes.size() : random() % 2;
    bytes.replace(at, dropped, random() % 4 == 0 ? 0 : 1, byte);
  }
  return {bytes.begin(), bytes.end()};
}

// By way of text, or nothing if the reader refuses the bytes.
std::optional<std::string> Rewrite(std::string_view bytes, const Columns& columns, Layout layout) {
  using Token = TupleReader::Token;
  std::string again;
  TupleWriter writer(again, columns, layout);
  TupleReader reader(bytes, columns, layout);
  while (reader.Next()) {
    const Token token = reader.token();
    const absl::Status status = token == Token::kScalar ? writer.Add(reader.type(), reader.text())
                                : token == Token::kNull ? writer.AddNull()
                                : token == Token::kBeginTuple ? writer.BeginTuple()
                                                              : writer.EndTuple();
    EXPECT_TRUE(status.ok()) << status;
  }
  return reader.status().ok() ? std::optional(again) : std::nullopt;
}

template <typename Codec>
void ExpectValueOrError(const typename Codec::Args& sample, Layout layout) {
  constexpr int kRounds = 20'000;
  std::mt19937 random(3);
  const Columns columns = Codec::columns();
  int accepted = 0;
  for (int round = 0; round < kRounds; ++round) {
    const std::vector<char> mutated = Mutate(Codec::Encode(sample), random);
    const std::string_view bytes(mutated.data(), mutated.size());
    const bool fits = (layout == Layout::kKey ? CheckKey : CheckValue)(bytes, columns).ok();
    accepted += fits;
    ASSERT_EQ(Rewrite(bytes, columns, layout),
              fits ? std::optional<std::string>(bytes) : std::nullopt);
    const auto typed = Codec::Decode(bytes);
    ASSERT_TRUE(!typed.ok() || Codec::Encode(*typed) == bytes);
    ASSERT_TRUE(Datum::DecodeKey(bytes).ok() || !fits || layout == Layout::kValue);
  }
  EXPECT_GT(accepted, kRounds / 50);
  EXPECT_LT(accepted, kRounds);
}

TEST(Decode, AnyBytesGiveAValueOrAnError) {
  const Decimal decimal = *Decimal::Parse("-12.345e-700");
  const BigInt big = *BigInt::Parse("-1e30");
  const std::string text("a\0é", 4);
  using Nested = std::tuple<std::optional<bool>, Bytes, std::tuple<int>>;
  const Nested nested = {std::nullopt, {text}, {0}};
  ExpectValueOrError<Key<int64_t, std::string, float, Uuid>>({-300, text, 1.5f, Uuid()},
                                                             Layout::kKey);
  ExpectValueOrError<Key<Desc<Decimal>, BigInt, Desc<Nested>, Desc<Bytes>>>(
      {decimal, big, nested, text}, Layout::kKey);
  ExpectValueOrError<Value<BigInt, std::string, Nested, uint64_t, double, Decimal>>(
      {big, text, nested, 127, -0.0, decimal}, Layout::kValue);
}

TEST(Decode, AnyTextGivesAPrintableNumberOrAnError) {
  std::mt19937 random(4);
  for (const char* name : {"pad9", "unsigned", "signed_trim", "signed_b94_trim", "signed_b95"}) {
    const PrintableScheme scheme = *PrintableScheme::Parse(name);
    const std::string sample = scheme.Encode(name[0] == 's' ? "-8836000" : "8836000").value();
    int accepted = 0;
    for (int round = 0; round < 10'000; ++round) {
      const std::vector<char> mutated = Mutate(sample, random);
      const std::string_view text(mutated.data(), mutated.size());
      if (const auto number = scheme.Decode(text); number.ok()) {
        ++accepted;
        ASSERT_EQ(scheme.Encode(*number).value(), text) << name;
      }
    }
    EXPECT_GT(accepted, 10) << name;
  }
}

TEST(Decode, AValueHasOnlyTheShortFormOfASmallInteger) {
  for (int small = 0; small < 128; ++small) {
    EXPECT_FALSE(CheckValue(Key<int>::Encode(small), Value<int>::columns()).ok()) << small;
  }
}

TEST(Decode, NestingHasALimit) {
  const Columns columns = {{ColumnType::kTuple}};
  const auto nested = [](size_t depth) {
    return std::string(depth, '\5') + std::string(depth, '\0');
  };
  EXPECT_EQ(Rewrite(nested(kMaxTupleDepth), columns, Layout::kKey), nested(kMaxTupleDepth));
  EXPECT_EQ(Rewrite(nested(kMaxTupleDepth + 1), columns, Layout::kKey), std::nullopt);
  EXPECT_EQ(Datum::DecodeKey(nested(1'000'000)).status().message(),
            "column 1 nests tuples too deeply");
}

TEST(Decode, ADecimalThatCouldNotBeParsedIsRefused) {
  std::string least = Key<Decimal>::Encode(*Decimal::Parse("0.1e-1000000000000000000"));
  EXPECT_TRUE(Key<Decimal>::Decode(least).ok());
  least.back() = 2;  // A tenth of it.
  EXPECT_FALSE(Key<Decimal>::Decode(least).ok());
}

TEST(Utf8Test, ACharacterIsWholeOrNotWhereverItLiesInLongText) {
  for (const std::string character : {"é", "€", "😀"}) {
    for (size_t offset = 0; offset < 20; ++offset) {
      const std::string before(offset, 'a');
      for (const std::string after : {"12345678", "€€€€", "😀é😀é"}) {
        const auto around = [&](std::string middle) {
          return middle.insert(0, before).append(after);
        };
        EXPECT_TRUE(IsUtf8(around(character)));
        EXPECT_FALSE(IsUtf8(around(character.substr(1))));
        EXPECT_FALSE(IsUtf8(around(character.substr(0, character.size() - 1))));
      }
    }
  }
}

}  // namespace
}  // namespace ortet
