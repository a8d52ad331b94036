#include <random>
#include <string>

#include "tests/engine/fixture.h"
#include "tests/engine/model.h"

namespace ortet::test {
namespace {

using IndexTest = DatabaseTest;

TEST_F(IndexTest, AddingUnderTenMillionIdsWritesAtMostFourMorePagesThanUnderTen) {
  constexpr uint64_t kMany = 10'000'000;
  constexpr uint64_t kGap = 300;
  constexpr uint64_t kTrials = 200;
  WriteTxn load = BeginWrite();
  WriteIndex index = Must(load.OpenIndex("index"));
  for (uint64_t key = 0; key < kTrials; ++key) {
    for (uint64_t i = 0; i < 10; ++i) Must(index.Add(BigEndian(key), i * kGap));
  }
  for (uint64_t i = 0; i < kMany; ++i) Must(index.Add("hot", i * kGap));
  Must(load.Commit());

  const auto pages_to_add = [&](const std::string& key, uint64_t id) {
    const uint64_t before = Must(db().Stats()).bytes_written;
    WriteTxn txn = BeginWrite();
    Must(Must(txn.OpenIndex("index")).Add(key, id));
    Must(txn.Commit());
    return static_cast<double>(Must(db().Stats()).bytes_written - before) / 4096;
  };
  pages_to_add("the first small commit makes the log", 0);
  std::mt19937_64 random(1);
  double extra_pages = 0;
  for (uint64_t trial = 0; trial < kTrials; ++trial) {
    extra_pages += pages_to_add("hot", random() % kMany * kGap + 1) / kTrials;
    extra_pages -= pages_to_add(BigEndian(trial), random() % 10 * kGap + 1) / kTrials;
  }
  RecordProperty("extra_pages", std::to_string(extra_pages));
  EXPECT_GT(extra_pages, 1);
  EXPECT_LE(extra_pages, 4);
}

TEST_F(IndexTest, AscendingIdsOverSixteenKeysTakeAtMostTwoBytesEach) {
  constexpr uint64_t kIds = 4'000'000;
  std::mt19937_64 random(1);
  WriteTxn txn = BeginWrite();
  WriteIndex index = Must(txn.OpenIndex("index"));
  for (uint64_t id = 0; id < kIds; ++id) Must(index.Add(std::string(1, 'a' + random() % 16), id));
  EXPECT_EQ(Must(index.CountPairs()), kIds);
  Must(txn.Commit());
  Close();
  RecordProperty("file_bytes", std::to_string(std::filesystem::file_size(path())));
  EXPECT_LE(std::filesystem::file_size(path()), 2 * kIds);
}

TEST_F(IndexTest, RemovingWhileIteratingSkipsNothing) {
  WriteTxn txn = BeginWrite();
  WriteIndex index = Must(txn.OpenIndex("index"));
  for (const Direction direction : {Direction::kForward, Direction::kBackward}) {
    for (uint64_t i = 0; i < 3000; ++i) Must(index.Add("key", i * 1000));
    uint64_t seen = 0;
    IdCursor ids = index.Ids("key", direction);
    for (; ids.Next(); ++seen) {
      ASSERT_EQ(ids.id() / 1000, direction == Direction::kForward ? seen : 2999 - seen);
      ASSERT_TRUE(Must(index.Remove("key", ids.id())));
    }
    Must(ids.status());
    EXPECT_EQ(seen, 3000);
    EXPECT_EQ(Must(index.CountKeys()), 0);
  }
  Must(txn.Commit());
}

TEST_F(IndexTest, TheOtherKindOfIdIsRefused) {
  WriteTxn txn = BeginWrite();
  WriteIndex integers = Must(txn.OpenIndex("integers"));
  WriteIndex strings = Must(txn.OpenIndex("strings", {.id = IdType::kBytes}));
  EXPECT_TRUE(absl::IsInvalidArgument(integers.Add("key", "id")));
  EXPECT_TRUE(absl::IsInvalidArgument(strings.Add("key", 7)));
  IdCursor ids = strings.Ids("key");
  EXPECT_FALSE(ids.Next());
  EXPECT_TRUE(absl::IsInvalidArgument(ids.status()));
  Must(txn.Commit());
}

TEST_F(IndexTest, ByteIdsRunFromEmptyToTheLongestKey) {
  const std::string stem(kMaxKeySize - 1, 'i');
  const std::vector<std::string> ids = {"", stem, stem + 'a', stem + 'b'};
  WriteTxn txn = BeginWrite();
  WriteIndex index = Must(txn.OpenIndex("index", {.id = IdType::kBytes}));
  for (const int i : {3, 0, 2, 1}) Must(index.Add(stem, ids[i]));
  EXPECT_TRUE(absl::IsInvalidArgument(index.Add(stem, stem + "ab")));
  Must(txn.Commit());

  const ReadTxn snapshot = BeginRead();
  PairCursor pairs = Must(snapshot.OpenIndex("index")).Scan();
  for (const std::string& id : ids) {
    ASSERT_TRUE(pairs.Next());
    EXPECT_TRUE(pairs.key() == stem && pairs.id_bytes() == id);
  }
  EXPECT_FALSE(pairs.Next());
}

}  // namespace
}  // namespace ortet::test
