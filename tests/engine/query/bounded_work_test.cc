// At these sizes, work that is quadratic or recursion without a bound would not finish.
#include <pthread.h>

#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "ortet/ortet.h"
#include "tests/engine/fixture.h"

namespace ortet::test {
namespace {

constexpr int kMany = 150'000;

void OnSmallStack(std::function<void()> action) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  constexpr size_t kStackSize = 1 << 20;
#else
  constexpr size_t kStackSize = 128 << 10;
#endif
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, kStackSize), 0);
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &action), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

class BoundedWorkTest : public DatabaseTest {
 protected:
  void TearDown() override {
    Must(txn_.Commit());
    DatabaseTest::TearDown();
  }

  template <typename Id>
  static IdSet<Id> Nest(const IdSet<Id>& leaf, size_t depth) {
    IdSet<Id> set = leaf;
    for (size_t i = 0; i < depth; ++i) set = i % 2 == 0 ? Unite(set, leaf) : Intersect(leaf, set);
    return set;
  }

  WriteTxn txn_ = BeginWrite();
  Index<Key<int>>::Writer index_ = Must(Index<Key<int>>("index").Open(txn_));
};

TEST_F(BoundedWorkTest, TheDeepestSetRunsOnASmallStackAndADeeperOneIsRefused) {
  constexpr uint64_t kDenseIds = 70'000;
  for (uint64_t id = 0; id < kDenseIds; ++id) Must(index_.Add(1, id));
  auto words = Must(Index<Key<int>, std::string>("words").Open(txn_));
  for (const char* word : {"a", "b", "c"}) Must(words.Add(1, word));
  OnSmallStack([&] {
    const IdSet<> deepest = Nest(index_.Ids(), kMaxSetDepth);
    EXPECT_EQ(Must(deepest.Count()), kDenseIds);
    EXPECT_EQ(Must(deepest.Reverse().ToVector()).size(), kDenseIds);
    EXPECT_TRUE(deepest.Explain().ok());
    Must(Nest(words.Ids(), kMaxSetDepth).ForEach([&](const std::string& word) {
      return words.Remove(1, word);
    }));
    EXPECT_EQ(Must(words.All().Count()), 0);
    for (const size_t depth : {kMaxSetDepth + 1, size_t{kMany}}) {
      EXPECT_TRUE(Contains(Nest(index_.Ids(), depth).Count().status().ToString(), "over 100 deep"));
    }
  });
}

TEST_F(BoundedWorkTest, ASetMayGrowByOneOperandAtATime) {
  for (int key = 0; key < kMany; key += 3) Must(index_.Add(key, key));
  OnSmallStack([&] {
    IdSet<> set = index_.Ids(Eq(0));
    for (int key = 1; key < kMany; ++key) {
      set = key % 2 == 0 ? Unite(set, index_.Ids(Eq(key))) : Unite(index_.Ids(Eq(key)), set);
    }
    EXPECT_EQ(Must(set.Count()), kMany / 3);
  });
}

TEST_F(BoundedWorkTest, ASetThatDoublesIsRefusedAtTheLimit) {
  IdSet<> set = index_.Ids();
  for (int i = 0; i < 200; ++i) set = Unite(set, set);
  EXPECT_TRUE(Contains(set.Count().status().ToString(), "over 1048576 operands"));
}

TEST_F(BoundedWorkTest, AQueryMayHaveManyConditionsAndConstants) {
  for (const int key : {0, 1, 2 * kMany - 2, 2 * kMany}) Must(index_.Add(key, 7));
  std::vector<int> listed(kMany);
  std::iota(listed.begin(), listed.end(), 0);
  OnSmallStack([&] {
    auto query = index_.All();
    std::vector<Condition> conditions;
    for (int i = 0; i < kMany; ++i) query = query.Where(conditions.emplace_back(Ne(2 * i)));
    EXPECT_EQ(Must(query.Count()), 2);
    EXPECT_EQ(Must(query.Where(In(listed)).Count()), 1);
    conditions.push_back(Ge(0));
    EXPECT_EQ(Must(EraseWhere(index_.raw(), conditions)), 2);
  });
}

TEST_F(BoundedWorkTest, WideNeIsRefusedAtTheLimit) {
  const WriteTable table = Must(txn_.OpenTable("wide", {Columns(kMaxNeColumns)}));
  const Condition widest = {Op::kNe, {Constant(kMaxNeColumns, 1)}};
  EXPECT_EQ(Must(Select(table).Where(widest).Count()), 0);
  EXPECT_TRUE(
      Contains(EraseWhere(table, std::vector(1000, widest)).status().ToString(), "over 128 MiB"));
}

TEST_F(BoundedWorkTest, APatternThatAlmostMatchesEverywhereEnds) {
  WriteTable table = Must(txn_.OpenTable("texts"));
  Must(table.Put(std::string(kMaxKeySize, 'a'), ""));
  const auto matches = [&](const Condition& like) {
    return Must(Select(table).Where(like).Count()) == 1;
  };
  std::string gapped;
  while (gapped.size() < kMaxPatternSize / 4) gapped += "a_";
  const std::string literal(kMaxPatternSize - 3, 'a');
  EXPECT_FALSE(matches(Like("%" + gapped + "b%")));
  EXPECT_TRUE(matches(ILike("%" + gapped)));
  EXPECT_FALSE(matches(Like("%" + literal + "b%")));
  EXPECT_FALSE(matches(ILike(std::string(kMaxPatternSize, '7'))));
}

TEST(BoundedCodecTest, HugeNumbersAndNestingAreReadOrRefusedAtOnce) {
  const std::string digits(10'000'000, '7');
  EXPECT_FALSE(BigInt::Parse(digits).ok());
  EXPECT_FALSE(BigInt::Parse("1e999999999999999999").ok());
  EXPECT_FALSE(Decimal::Parse("1e" + digits).ok());
  EXPECT_TRUE(Must(Decimal::Parse(digits)).ToString() == digits);
  const Datum huge = Must(Decimal::Parse("1e999999999999999999"));
  EXPECT_EQ(Must(huge.Locate(ColumnType::kInt)).side, Located::Side::kAboveAll);
  EXPECT_EQ(Must(huge.Locate(ColumnType::kDouble)).side, Located::Side::kJustAbove);
  EXPECT_EQ(Must(Datum(Must(Decimal::Parse("0." + digits))).Locate(ColumnType::kInt)).value, 0);
  EXPECT_TRUE(Contains(Datum::DecodeKey(std::string(digits.size(), '\x05')).status().ToString(),
                       "too deeply"));
}

}  // namespace
}  // namespace ortet::test
