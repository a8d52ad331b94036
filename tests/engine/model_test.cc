// Random operations against plain containers. ORTET_MODEL_SEEDS=N runs N seeds of each test.
#include <deque>

#include "btree/base/invariants.h"
#include "tests/engine/fixture.h"
#include "tests/engine/random_reads.h"
#include "tests/engine/random_writes.h"
#include "tests/engine/setting.h"

namespace ortet::test {
namespace {

class ModelTest : public DatabaseTest, public testing::WithParamInterface<uint64_t> {
 protected:
  void Run(const DataProfile& profile, int transactions, uint64_t most_writes) {
    RandomData data(GetParam(), profile);
    for (int i = 0; i < transactions; ++i) {
      SCOPED_TRACE(i);
      Transact(data, 1 + data.Skewed(most_writes));
      if (data.Percent(10)) snapshots_.emplace_back(BeginRead(), model_);
      if (!snapshots_.empty() && data.Percent(10)) ReleaseOldestSnapshot(data);
      if (data.Percent(5)) Close();
      if (data.Percent(5)) Must(db().Compact());
      if (data.Percent(3)) ExpectBackupAgrees();
      if (data.Percent(5)) ExpectSound(db());
      ReadAtRandom(data, BeginRead(), model_);
    }
    while (!snapshots_.empty()) ReleaseOldestSnapshot(data);
    ExpectBackupAgrees();
    Must(db().Compact());
    Close();
    EXPECT_EQ(Difference(model_, ReadModel(BeginRead())), "");
  }

 private:
  void Transact(RandomData& data, uint64_t writes) {
    const std::optional<Model> before_abort =
        data.Percent(10) ? std::optional(model_) : std::nullopt;
    WriteTxn txn = BeginWrite();
    WriteAtRandom(data, txn, model_, writes);
    if (data.Percent(30)) ScanWhileWriting(data, txn, model_);
    if (data.Percent(30)) ReadAtRandom(data, txn, model_);
    if (data.Percent(5)) {
      EXPECT_EQ(Difference(model_, ReadModel(txn)), "");
    }
    if (before_abort) {
      model_ = *before_abort;
    } else {
      Must(txn.Commit());
    }
  }

  void ExpectBackupAgrees() {
    const std::filesystem::path copy = directory_ / "copy.ortet";
    Must(db().Backup(copy, {.overwrite = true}));
    EXPECT_EQ(Difference(model_, ReadModel(Must(Must(Database::Open(copy)).BeginRead()))), "");
  }

  void ReleaseOldestSnapshot(RandomData& data) {
    const auto& [snapshot, model] = snapshots_.front();
    EXPECT_EQ(Difference(model, ReadModel(snapshot)), "");
    ReadAtRandom(data, snapshot, model);
    snapshots_.pop_front();
  }

  const btree::TrustedFiles trusted_;
  Model model_;
  std::deque<std::pair<ReadTxn, Model>> snapshots_;
};

TEST_P(ModelTest, SmallTransactionsAgreeWithTheModel) { Run({}, 300, 20); }

TEST_P(ModelTest, DeepTreesAndBloatedSetsAgreeWithTheModel) {
  options_.durability = Durability::kDeferred;
  Run({.keys = 20'000, .longest_run = 3000, .long_key_percent = 1}, 30, 200);
}

TEST_P(ModelTest, LongKeysAgreeWithTheModel) {
  Run({.keys = 3000, .longest_run = 400, .long_key_percent = 80}, 30, 150);
}

TEST_P(ModelTest, TransactionsThatSpillAgreeWithTheModel) {
  options_.memory_budget = 64 << 10;
  Run({.keys = 4000, .longest_run = 500}, 30, 300);
}

TEST_P(ModelTest, ValuesTooLargeForTheBacklogAgreeWithTheModel) {
  options_.durability = Durability::kDeferred;
  Run({.longest_run = 20, .longest_value = 200'000}, 15, 50);
}

TEST_P(ModelTest, ADatabaseInMemoryAgreesWithTheModel) {
  RandomData data(GetParam(), {});
  Model model;
  Database memory = Must(Database::OpenInMemory());
  for (int i = 0; i < 60; ++i) {
    WriteTxn txn = Must(memory.BeginWrite());
    WriteAtRandom(data, txn, model, 1 + data.Skewed(40));
    Must(txn.Commit());
    if (data.Percent(10)) Must(memory.Compact());
    ReadAtRandom(data, Must(memory.BeginRead()), model);
  }
  EXPECT_EQ(Difference(model, ReadModel(Must(memory.BeginRead()))), "");
  ExpectSound(memory);
}

INSTANTIATE_TEST_SUITE_P(Seeds, ModelTest,
                         testing::Range<uint64_t>(0, Setting("ORTET_MODEL_SEEDS", 2)));

}  // namespace
}  // namespace ortet::test
