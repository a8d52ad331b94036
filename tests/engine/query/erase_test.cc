#include <string>
#include <vector>

#include "ortet/ortet.h"
#include "tests/engine/fixture.h"

namespace ortet::test {
namespace {

class EraseWhereTest : public DatabaseTest {
 protected:
  using Pairs = Table<Key<int, int>>;

  // How many of (3, 5), (3, 5000) and (4, 5) the conditions erase, or -1 if they are refused.
  int64_t Erased(const std::vector<Condition>& conditions) {
    WriteTxn txn = BeginWrite();
    auto rows = Must(Pairs("pairs").Open(txn));
    for (const auto& key : {std::tuple(3, 5), {3, 5000}, {4, 5}}) Must(rows.Put(key));
    const absl::StatusOr<uint64_t> erased = EraseWhere(rows.raw(), conditions);
    EXPECT_EQ(Must(rows.All().Count()), 3 - erased.value_or(0));
    return IsAmbiguous(erased) ? -1 : static_cast<int64_t>(erased.value());
  }

  static bool IsAmbiguous(const absl::StatusOr<uint64_t>& erased) {
    return absl::IsInvalidArgument(erased.status()) &&
           erased.status().message().find("Eq(3), Lt(3, 1000)") != std::string::npos;
  }
};

TEST_F(EraseWhereTest, ConditionsThatLookMeantForDifferentColumnsAreRefused) {
  EXPECT_EQ(Erased({Eq(3), Lt(1000)}), -1);
  EXPECT_EQ(Erased({Lt(1000), Eq(3)}), -1);
  EXPECT_EQ(Erased({Eq(3), Eq(5)}), -1);
  EXPECT_EQ(Erased({Eq(3), Eq(3)}), -1);
  EXPECT_EQ(Erased({Eq(3), Ne(5000)}), -1);
  EXPECT_EQ(Erased({Eq(3), In({3, 5})}), -1);
  EXPECT_EQ(Erased({In({3, 4}), Lt(1000)}), -1);
  EXPECT_EQ(Erased({Eq(3), Ge(1), Lt(1000)}), -1);
  EXPECT_EQ(Erased({Eq(3), Lt(1000, 7)}), -1);
  EXPECT_EQ(Erased({Eq(3, 5), Lt(1000)}), -1);
  EXPECT_EQ(Erased({Le(3), Lt(1000)}), -1);
  EXPECT_EQ(Erased({Ge(3), Gt(1)}), -1);
}

TEST_F(EraseWhereTest, ConditionsOnTheSameColumnsErase) {
  EXPECT_EQ(Erased({Eq(3), Lt(3, 1000)}), 1);
  EXPECT_EQ(Erased({Ge(3, 0), Lt(3, 1000), Eq(3)}), 1);
  EXPECT_EQ(Erased({Eq(3), Ne(3, 5)}), 1);
  EXPECT_EQ(Erased({Eq(3), Eq(3, 5)}), 1);
  EXPECT_EQ(Erased({Ge(3), Ge(3, 6)}), 2);
  EXPECT_EQ(Erased({Ge(3), Lt(4)}), 2);
  EXPECT_EQ(Erased({Gt(3, 5), Le(50), Ne(42), Ne(4)}), 1);
  EXPECT_EQ(Erased({}), 3);
}

TEST_F(EraseWhereTest, OnlyAColumnThatTakesSuchConstantsCanBeMeant) {
  WriteTxn txn = BeginWrite();
  const auto ambiguous = [&](const auto& declared, const auto&... conditions) {
    Must(txn.Drop("x"));
    const absl::StatusOr<uint64_t> erased = Must(declared.Open(txn)).EraseWhere(conditions...);
    EXPECT_TRUE(erased.ok() || IsAmbiguous(erased)) << erased.status();
    return !erased.ok();
  };
  EXPECT_FALSE(ambiguous(Table<Key<int>>("x"), Eq(3), Lt(1000)));
  EXPECT_FALSE(ambiguous(Table<Key<int, std::string>>("x"), Eq(3), Lt(1000)));
  EXPECT_FALSE(ambiguous(Table<Raw>("x"), Like("a%"), Like("%z")));
  EXPECT_FALSE(ambiguous(Table<Key<int>, Value<int>>("x"), In({3, 4}), Lt(1000)));
  EXPECT_TRUE(ambiguous(Table<Key<int>, Value<int>>("x"), Eq(3), Lt(1000)));
  EXPECT_TRUE(ambiguous(Table<Key<Desc<int>, bool, double>>("x"), Eq(3), Lt(0.5)));
  EXPECT_TRUE(ambiguous(Index<Key<int>>("x"), Eq(3), Lt(1000)));
  EXPECT_TRUE(ambiguous(Index<Raw, std::string>("x"), Eq("key"), Lt("z")));

  constexpr Index<Key<std::string, std::string>> kTexts("x");
  EXPECT_TRUE(ambiguous(kTexts, Eq("ada"), Like("a%")));
  EXPECT_TRUE(ambiguous(kTexts, Like("log/%"), Lt("z")));
  EXPECT_TRUE(ambiguous(kTexts, Like("a%"), ILike("%z")));
  EXPECT_FALSE(ambiguous(kTexts, Like("log/%"), Lt("log/2020"), Ne("log/1999", "keep")));
}

}  // namespace
}  // namespace ortet::test
