// The size of a file that nobody compacts.
#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "tests/engine/model.h"
#include "tests/engine/sizing.h"

namespace ortet::test {
namespace {

class ReclamationTest : public SpaceTest {
 protected:
  // Holds a reader while every row is overwritten again and again, a twentieth of them at a time.
  template <typename KeyOfRow>
  void OverwriteUnderAReader(uint64_t rows, uint64_t times, KeyOfRow key_of, double most) {
    options_.durability = Durability::kSync;
    const auto put = [&](uint64_t begin, uint64_t end, uint64_t version) {
      WriteTxn txn = BeginWrite();
      WriteTable table = Must(txn.OpenTable("rows"));
      for (uint64_t i = begin; i < end; ++i) Must(table.Put(key_of(i), ValueOf(i + version, 100)));
      Must(txn.Commit());
    };
    put(0, rows, 0);
    const uint64_t fresh = FileBytes();
    const ReadTxn reader = BeginRead();
    const uint64_t digest = Digest(reader);
    uint64_t peak = 0;
    for (uint64_t version = 1; version <= times; ++version) {
      for (uint64_t part = 0; part < 20; ++part) {
        put(rows * part / 20, rows * (part + 1) / 20, version);
        peak = std::max(peak, FileBytes());
      }
    }
    EXPECT_EQ(Digest(reader), digest);
    ExpectRatio("peak / fresh", peak, fresh, most);
  }
};

TEST_F(ReclamationTest, ALongReaderHoldsOnlyThePagesThatItSees) {
  OverwriteUnderAReader(Scaled(20'000, 1'000'000), 20, BigEndian, 2.5);
}

// Each of these 80 transactions rewrites most of the tree. The copies are at most the reader's, the
// last checkpoint's, that of a checkpoint under way, the latest commit's and the new one.
TEST_F(ReclamationTest, TransactionsThatTouchMostLeavesKeepAFewCopies) {
  OverwriteUnderAReader(20'000, 4, KeyOf, 5.5);
}

TEST_F(ReclamationTest, ChurnOfValuesOfAllSizesReachesAPlateau) {
  options_.durability = Durability::kSync;
  const uint64_t wanted = Scaled(120'000'000, 1'000'000'000);
  const uint64_t rounds = Scaled(3, 12);
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> log_size(std::log(10), std::log(Scaled(1 << 18, 1 << 20)));
  std::vector<size_t> sizes;
  uint64_t live = 0;
  while (live < wanted) live += sizes.emplace_back(std::exp(log_size(random)));
  Load("rows", sizes.size(), [&](uint64_t i) { return sizes[i]; });

  // Each round writes as many values as there are.
  std::vector<uint64_t> peaks(rounds);
  for (uint64_t& peak : peaks) {
    uint64_t most_live = live;
    for (size_t written = 0; written < sizes.size();) {
      WriteTxn txn = BeginWrite();
      WriteTable table = Must(txn.OpenTable("rows"));
      for (const size_t end = written + 1 + random() % 30; written < end; ++written) {
        const size_t row = random() % sizes.size();
        live -= sizes[row];
        live += sizes[row] = std::exp(log_size(random));
        Must(table.Put(KeyOf(row), ValueOf(written, sizes[row])));
      }
      Must(txn.Commit());
      peak = std::max(peak, FileBytes());
      most_live = std::max(most_live, live);
    }
    ExpectRatio("peak file / peak live data", peak, most_live, 1.5);
  }
  ExpectRatio("last round / middle round", peaks.back(), peaks[rounds / 2], 1.1);
}

TEST_F(ReclamationTest, AFreeTailIsReturnedWhileWritesGoOn) {
  LoadEven("kept", 1000, 100);
  LoadEven("dropped", 100, 1 << 20);
  Must(db().Write([](WriteTxn& txn) { return txn.Drop("dropped").status(); }));
  for (int i = 0; i < 5; ++i) LoadEven("kept", 1, i);
  Must(db().Sync());
  EXPECT_LT(FileBytes(), 20 << 20);
}

TEST_F(ReclamationTest, AFreeTailIsReturnedOnClose) {
  LoadEven("kept", 1000, 100);
  LoadEven("dropped", 200'000, 100);
  Must(db().Write([](WriteTxn& txn) { return txn.Drop("dropped").status(); }));
  Close();
  EXPECT_LT(FileBytes(), 1 << 20);
}

TEST_F(ReclamationTest, ATailThatAReaderSeesIsReturnedOnlyAfterIt) {
  LoadEven("dropped", 20, 1 << 20);
  {
    const ReadTxn reader = BeginRead();
    const uint64_t digest = Digest(reader);
    Must(db().Write([](WriteTxn& txn) { return txn.Drop("dropped").status(); }));
    Must(db().Compact());
    EXPECT_EQ(Digest(reader), digest);
  }
  Close();
  EXPECT_LT(FileBytes(), 1 << 20);
}

TEST_F(ReclamationTest, AnEmptyDatabaseIsAtMost64KiB) {
  db();
  ExpectRatio("new / 64 KiB", FileBytes(), 64 << 10, 1);
  Must(db().Write([](WriteTxn& txn) { return txn.OpenTable("rows").status(); }));
  Close();
  ExpectRatio("one empty table, closed / 64 KiB", FileBytes(), 64 << 10, 1);
}

}  // namespace
}  // namespace ortet::test
