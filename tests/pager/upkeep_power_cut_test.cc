// The power is cut all through compactions of many steps, and through backups.
#include <gtest/gtest.h>

#include "tests/engine/must.h"
#include "tests/engine/random_writes.h"
#include "tests/pager/workload.h"

namespace ortet::test {
namespace {

// Sparse trees of every kind, and holes that are smaller than the values above them.
Model MakeUntidy(Database& database, uint64_t seed) {
  RandomData data(seed, {.keys = 1500, .longest_run = 400, .longest_value = 5000});
  Model model;
  for (const bool first : {true, false}) {
    WriteTxn txn = Must(database.BeginWrite());
    WriteAtRandom(data, txn, model, 60);
    WriteTable values = Must(txn.OpenTable("values"));
    for (uint64_t i = 0; i < 48; ++i) {
      if (first) Must(values.Put(BigEndian(i), std::string(i % 2 == 0 ? 20'000 : 16'000, 'v')));
      if (!first && i % 2 != 0) Must(values.Erase(BigEndian(i)));
    }
    model = ReadModel(txn);
    Must(txn.Commit());
  }
  return model;
}

class UpkeepPowerCutTest : public testing::TestWithParam<uint64_t> {
 protected:
  // Calls `cut` a few times before each flush of the disk.
  static void BeforeEachFlush(SimulatedDisk& disk, const std::function<void()>& cut) {
    disk.fate = [cut](const Event& event) {
      for (int i = 0; i < 2 && event.call == Call::kFlush; ++i) cut();
      return Fate::kSucceeds;
    };
  }

  void TearDown() override {
    BeforeEachFlush(disk_, [] {});
  }

  void ExpectWhole(const Image& image) {
    EXPECT_EQ(FindLoss(image, content_, random_, images_), "");
  }

  std::mt19937_64 random_{GetParam()};
  uint64_t images_ = 0;
  SimulatedDisk backup_disk_;
  SimulatedDisk disk_;
  Database database_ = Must(disk_.Open({.memory_budget = 128 << 10}));
  const std::deque<Model> content_ = {MakeUntidy(database_, GetParam())};
};

TEST_P(UpkeepPowerCutTest, CompactionLosesNothingAtAnyStep) {
  const size_t before = disk_.cached().size();
  BeforeEachFlush(disk_, [&] { ExpectWhole(disk_.CutPower(random_)); });
  Must(database_.Compact());
  ExpectWhole(disk_.CutPower(random_));
  EXPECT_LT(disk_.cached().size(), before * 2 / 3);
  EXPECT_GT(images_, 100);
}

TEST_P(UpkeepPowerCutTest, ReleasingWholeSubtreesHappensWhollyOrNotAtAll) {
  const auto commit = [&](const std::function<void(WriteTxn&)>& change) {
    WriteTxn txn = Must(database_.BeginWrite());
    change(txn);
    const std::deque<Model> either = {ReadModel(Must(database_.BeginRead())), ReadModel(txn)};
    BeforeEachFlush(
        disk_, [&] { EXPECT_EQ(FindLoss(disk_.CutPower(random_), either, random_, images_), ""); });
    Must(txn.Commit());
    BeforeEachFlush(disk_, [] {});
    EXPECT_EQ(FindLoss(disk_.CutPower(random_), {either.back()}, random_, images_), "");
  };
  // Keys that share a long start with few neighbours make the table three levels deep.
  const auto key_of = [](uint64_t i) {
    return BigEndian(i / 8) + std::string(400, 'k') + BigEndian(i);
  };
  commit([&](WriteTxn& txn) {
    WriteTable deep = Must(txn.OpenTable("deep"));
    WriteIndex hot = Must(txn.OpenIndex("hot"));
    for (uint64_t i = 0; i < 200; ++i) Must(deep.Put(key_of(i), std::string(1200, 'v')));
    for (uint64_t i = 0; i < 3000; ++i) Must(hot.Add("key", random_()));
  });
  commit([&](WriteTxn& txn) {
    Must(Must(txn.OpenTable("deep")).EraseRange(KeyRange::Between(key_of(9), key_of(130))));
  });
  commit([](WriteTxn& txn) { Must(Must(txn.OpenIndex("hot")).Erase("key")); });
  commit([](WriteTxn& txn) { Must(txn.Drop("deep")); });
}

TEST_P(UpkeepPowerCutTest, ABackupIsAbsentOrWholeAndOnceDoneIsThere) {
  disk_.backup_disk = &backup_disk_;
  backup_disk_.may_harm_headers = false;
  BeforeEachFlush(backup_disk_, [&] {
    for (int i = 0; i < 4; ++i) {
      if (const Image image = backup_disk_.CutPower(random_)) ExpectWhole(image);
    }
  });
  Must(database_.Backup("/backup"));
  EXPECT_GT(images_, 0);
  ExpectWhole(backup_disk_.Flushed());
}

TEST_P(UpkeepPowerCutTest, ABackupThatFailsAtAnyCallSaysSoOrIsWhole) {
  for (int failing = 0;; ++failing) {
    SimulatedDisk target;
    disk_.backup_disk = &target;
    int calls = 0;
    target.fate = [&](const Event& event) {
      const bool changes = event.call == Call::kFlush || event.call == Call::kWrite;
      return changes && calls++ == failing ? Fate::kFindsDiskFull : Fate::kSucceeds;
    };
    const absl::Status status = database_.Backup("/backup");
    if (calls <= failing) return Must(status);
    if (status.ok() || target.exists()) ExpectWhole(std::string(target.cached()));
    if (status.ok()) ExpectWhole(target.Flushed());
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, UpkeepPowerCutTest, testing::Range<uint64_t>(0, 2));

}  // namespace
}  // namespace ortet::test
