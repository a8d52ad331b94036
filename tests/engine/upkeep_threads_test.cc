// Compaction and backup beside threads that write and read.
#include <atomic>
#include <future>
#include <latch>

#include "absl/cleanup/cleanup.h"
#include "tests/engine/random_writes.h"
#include "tests/engine/sizing.h"

namespace ortet::test {
namespace {

class UpkeepTest : public SpaceTest {
 protected:
  UpkeepTest() { options_.memory_budget = 128 << 10; }

  // Runs `action` while another thread calls `background` over and over.
  template <typename Background, typename Action>
  void Beside(Background background, Action action) {
    db();
    std::atomic<bool> stop = false;
    std::latch started(1);
    std::future<void> thread = std::async(std::launch::async, [&] {
      started.count_down();
      while (!stop) background();
    });
    {
      const absl::Cleanup stop_thread = [&] { stop = true; };
      started.wait();
      action();
    }
    thread.get();
  }

  // Each of the writer's commits is numbered, and any between two of them are Compact's.
  void ExpectTurnsBetweenSteps(Database& writer) {
    LoadEven("rows", 30'000, 100);
    uint64_t previous = Must(db().Stats()).latest_commit;
    uint64_t turns_after_a_step = 0;
    Beside(
        [&] {
          WriteTxn txn = Must(writer.BeginWrite());
          const uint64_t latest = Must(writer.Stats()).latest_commit;
          turns_after_a_step += latest != previous ? 1 : 0;
          previous = latest + 1;
          Must(txn.NextInSequence("turns"));
          Must(txn.Commit());
        },
        [&] { Must(db().Compact()); });
    EXPECT_GE(turns_after_a_step, 20);
  }
};

TEST_F(UpkeepTest, AWriterOnTheSameHandleGetsTurnsBetweenSteps) { ExpectTurnsBetweenSteps(db()); }

TEST_F(UpkeepTest, AWriterOnAnotherHandleGetsTurnsBetweenSteps) {
  Database other = Must(Database::Open(path(), options_));
  ExpectTurnsBetweenSteps(other);
}

TEST_F(UpkeepTest, RandomWritesDropsAndRenamesBetweenStepsAgreeWithTheModel) {
  RandomData data(7, {.keys = 4000, .longest_run = 1500});
  Model model;
  Beside([&] { Must(db().Compact()); },
         [&] {
           for (int i = 0; i < 100; ++i) {
             const ReadTxn snapshot = BeginRead();
             const Model before = model;
             WriteTxn txn = BeginWrite();
             WriteAtRandom(data, txn, model, 1 + data.Skewed(60));
             Must(txn.Commit());
             if (i % 10 == 0) {
               ASSERT_EQ(Difference(before, ReadModel(snapshot)), "");
             }
           }
         });
  EXPECT_EQ(Difference(model, ReadModel(BeginRead())), "");
}

TEST_F(UpkeepTest, CompactionEndsThoughAWriterOutrunsIt) {
  LoadEven("queue", 1000, 100);
  std::atomic<uint64_t> next = 0;
  Beside(
      [&] {
        // A queue whose live part is always new, sparse, and ahead of any bookmark.
        WriteTxn txn = BeginWrite();
        WriteTable queue = Must(txn.OpenTable("queue"));
        Must(queue.EraseRange({}));
        for (uint64_t i = 0; i < 600; ++i) Must(queue.Put(BigEndian(next + i), ValueOf(i, 400)));
        for (uint64_t i = 0; i < 600; i += 2) Must(queue.Erase(BigEndian(next + i)));
        next += 600;
        Must(txn.Commit());
      },
      [&] {
        // Until the writer has had many turns beside it.
        while (next < 20 * uint64_t{600}) ASSERT_EQ(db().Compact(), absl::OkStatus());
      });
}

TEST_F(UpkeepTest, ABackupHoldsOneCommitWhileWritesGoOn) {
  LoadEven("middle", 20'000, 100);
  const auto count_on_both_sides = [&] {
    Must(db().Write([](WriteTxn& txn) {
      const std::string count = BigEndian(Must(txn.NextInSequence("count")));
      Must(Must(txn.OpenTable("first")).Put("count", count));
      return Must(txn.OpenTable("zenith")).Put("count", count);
    }));
  };
  count_on_both_sides();
  Beside(count_on_both_sides, [&] {
    for (int i = 0; i < 5; ++i) {
      Must(db().Backup(directory_ / "copy", {.overwrite = true}));
      const Model copy = ReadModel(Must(Must(Database::Open(directory_ / "copy")).BeginRead()));
      EXPECT_EQ(copy.at("first"), copy.at("zenith"));
      EXPECT_EQ(copy.at("first").entries.begin()->second, BigEndian(copy.at("count").next - 1));
    }
  });
}

}  // namespace
}  // namespace ortet::test
