#include <dlfcn.h>
#include <sys/mman.h>

#include <string>
#include <vector>

#include "tests/engine/fixture.h"
#include "tests/engine/model.h"

namespace ortet::test {
namespace {

class TableTest : public DatabaseTest {
 protected:
  void PutNumbers(uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) Must(table_.Put(BigEndian(i), std::to_string(i)));
  }

  ReadTable CommitAndReopen() {
    Must(txn_.Commit());
    Close();
    snapshot_ = BeginRead();
    return Must(snapshot_->OpenTable("table"));
  }

  WriteTxn txn_ = BeginWrite();
  WriteTable table_ = Must(txn_.OpenTable("table"));

 private:
  std::optional<ReadTxn> snapshot_;
};

void ExpectRefusal(const absl::Status& status, const char* words) {
  EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
  EXPECT_NE(status.message().find(words), std::string::npos) << status;
}

TEST_F(TableTest, AnEmptyKeyAndAnEmptyValueAreStored) {
  Must(table_.Put({}, {}));
  const ReadTable table = CommitAndReopen();
  EXPECT_EQ(Must(table.Get("")), "");
  EXPECT_EQ(Must(table.Get(std::string(1, '\0'))), std::nullopt);
}

TEST_F(TableTest, TheLongestKeysMayDifferOnlyInTheirLastByte) {
  const auto key = [](int last) {
    return std::string(kMaxKeySize - 1, 'k') + static_cast<char>(last);
  };
  for (int i = 0; i < 24; ++i)
    Must(table_.Put(key(i * 7 % 24), std::string(900, 'a' + i * 7 % 24)));
  const ReadTable table = CommitAndReopen();
  RowCursor rows = table.Scan();
  for (int i = 0; i < 24; ++i) {
    ASSERT_TRUE(rows.Next());
    EXPECT_TRUE(rows.key() == key(i));
    EXPECT_EQ(Must(table.Get(key(i))), std::string(900, 'a' + i));
  }
  EXPECT_FALSE(rows.Next());
  EXPECT_EQ(Must(table.Get(key(24))), std::nullopt);
}

TEST_F(TableTest, PastALimitAWriteIsRefusedByNameAndTheTransactionGoesOn) {
  ExpectRefusal(table_.Put(std::string(kMaxKeySize + 1, 'k'), "v"), "limit of 1048576");

  // Unreadable, so a refusal that looked at the bytes would crash.
  const size_t size = kMaxValueSize + 1;
  void* const huge = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(huge, MAP_FAILED);
  ExpectRefusal(table_.Put("key", {static_cast<char*>(huge), size}), "limit of 4294967296");
  munmap(huge, size);

  Must(table_.Put("key", "value"));
  EXPECT_EQ(Must(CommitAndReopen().Count()), 1);
}

TEST_F(TableTest, ABatchWithOneBadRowChangesNothing) {
  const std::string too_long(kMaxKeySize + 1, 'k');
  ExpectRefusal(table_.PutMany(std::vector<Row>{{"a", "1"}, {too_long, "2"}}), "key");
  EXPECT_EQ(Must(CommitAndReopen().Count()), 0);
}

TEST_F(TableTest, GetManyRefusesSpansOfDifferentLengths) {
  std::vector<std::optional<std::string_view>> values(1);
  ExpectRefusal(table_.GetMany(std::vector<std::string_view>(2), values), "as many");
}

TEST_F(TableTest, ErasingWhileIteratingSkipsNothing) {
  for (const Direction direction : {Direction::kForward, Direction::kBackward}) {
    PutNumbers(5000);
    uint64_t seen = 0;
    RowCursor rows = table_.Scan({}, direction);
    for (; rows.Next(); ++seen) {
      ASSERT_EQ(FromBigEndian(rows.key()), direction == Direction::kForward ? seen : 4999 - seen);
      ASSERT_TRUE(Must(table_.Erase(rows.key())));
    }
    Must(rows.status());
    EXPECT_EQ(seen, 5000);
    EXPECT_EQ(Must(table_.Count()), 0);
  }
}

TEST_F(TableTest, ACursorMaySeekToItsOwnKey) {
  PutNumbers(10);
  RowCursor rows = table_.Scan();
  rows.Skip(4);
  ASSERT_TRUE(rows.Next());
  rows.Seek(rows.key());
  ASSERT_TRUE(rows.Next());
  EXPECT_EQ(rows.value(), "4");
}

TEST_F(TableTest, SkippingPastTheEndEndsTheScan) {
  PutNumbers(1000);
  for (const Direction direction : {Direction::kForward, Direction::kBackward}) {
    RowCursor rows = table_.Scan(KeyRange::Between(BigEndian(10), BigEndian(900)), direction);
    rows.Skip(UINT64_MAX);
    EXPECT_FALSE(rows.Next());
    Must(rows.status());
  }
}

TEST_F(TableTest, ViewsMayBePassedToABatchThatOverwritesThem) {
  PutNumbers(3000);
  std::vector<std::string> keys;
  keys.reserve(3000);
  std::vector<Row> rows;
  rows.reserve(3000);
  for (uint64_t i = 0; i < 3000; ++i) {
    rows.push_back({keys.emplace_back(BigEndian(i)), *Must(table_.Get(BigEndian(2999 - i)))});
  }
  Must(table_.PutMany(rows));
  for (uint64_t i = 0; i < 3000; ++i)
    ASSERT_EQ(Must(table_.Get(keys[i])), std::to_string(2999 - i));
  Must(txn_.Commit());
}

TEST_F(TableTest, APrefixOfHighestBytesHasNoUpperBound) {
  for (const char* key : {"\xfe", "\xff", "\xff\xff", "\xff\xff\xff"}) Must(table_.Put(key, {}));
  EXPECT_EQ(Must(table_.Count(KeyRange::Prefix("\xff\xff"))), 2);
  EXPECT_EQ(Must(table_.Count(KeyRange::Prefix("\xfe"))), 1);
  EXPECT_EQ(Must(table_.Count(KeyRange::Prefix(""))), 4);
}

TEST_F(TableTest, ASnapshotsViewsOutliveTheFilesGrowth) {
  Must(table_.Put("key", "early"));
  const std::string_view early = *Must(CommitAndReopen().Get("key"));
  for (int i = 0; i < 4; ++i) {
    WriteTxn txn = BeginWrite();
    Must(Must(txn.OpenTable("table")).Put("key", std::string(size_t{4} << (20 + i), 'v')));
    Must(txn.Commit());
  }
  EXPECT_EQ(early, "early");
}

TEST_F(TableTest, AddressSanitizerReportsAViewUsedAfterAWrite) {
  if (dlsym(RTLD_DEFAULT, "__asan_init") == nullptr) GTEST_SKIP() << "needs AddressSanitizer";
  Must(table_.Put("key", "value"));
  const std::string_view view = *Must(table_.Get("key"));
  Must(table_.Put("other", view));
  EXPECT_DEATH(std::exit(view == "value" ? 0 : 1), "heap-use-after-free");
}

}  // namespace
}  // namespace ortet::test
