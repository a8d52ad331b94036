#include <atomic>
#include <future>
#include <thread>

#include "tests/engine/fixture.h"
#include "tests/engine/model.h"
#include "tests/pager/bank.h"
#include "tests/pager/rows.h"

namespace ortet::test {
namespace {

using absl::StatusCode;
using namespace std::chrono_literals;

class ThreadsTest : public DatabaseTest {};

TEST_F(ThreadsTest, TotalsHoldForReadersBesideWritersOnTwoHandles) {
  constexpr int kEach = 400;
  WriteTxn opening = BeginWrite();
  OpenAccounts(opening);
  Must(opening.Commit());
  Database second = Must(Database::Open(path(), {.durability = Durability::kDeferred}));
  std::vector<std::future<void>> writers;
  std::vector<std::future<void>> readers;
  std::atomic<bool> done = false;
  for (Database* database : {&db(), &second, &db(), &second}) {
    writers.push_back(std::async(std::launch::async, [database, seed = writers.size()] {
      std::mt19937_64 random(seed);
      for (int i = 0; i < kEach; ++i) {
        Must(database->Write(
            [&](WriteTxn& txn) { return Transfer(txn, random), absl::OkStatus(); }));
        if (i % 100 == 0) Must(database->Sync());
      }
    }));
    readers.push_back(std::async(std::launch::async, [database, &done] {
      for (uint64_t seen = 0; !done; std::this_thread::sleep_for(1ms)) {
        const uint64_t transfers = Audit(Must(database->BeginRead()));
        Agree(transfers >= std::exchange(seen, transfers));
        Must(database->Stats());
      }
    }));
  }
  for (std::future<void>& writer : writers) writer.wait();
  done = true;
  for (std::future<void>& writer : writers) writer.get();
  for (std::future<void>& reader : readers) reader.get();
  EXPECT_EQ(Audit(BeginRead()), writers.size() * kEach);
}

TEST_F(ThreadsTest, ATransactionMovedToAnotherThreadIsWaitedFor) {
  std::promise<void> in_use;
  std::jthread other([&in_use, txn = BeginWrite()]() mutable {
    Must(Must(txn.OpenTable("t")).Put("key", "moved"));
    in_use.set_value();
    std::this_thread::sleep_for(700ms);
    Must(txn.Commit());
  });
  in_use.get_future().wait();
  EXPECT_EQ(Get(BeginWrite(), "key"), "moved");
}

TEST_F(ThreadsTest, AThreadThatWouldWaitForItselfGetsAnError) {
  const WriteTxn txn = BeginWrite();
  EXPECT_EQ(db().BeginWrite().status().code(), StatusCode::kFailedPrecondition);
}

TEST_F(ThreadsTest, WaitingForAnotherThreadTimesOutAndLeavesTheQueueSound) {
  options_.write_timeout = 10ms;
  WriteTxn txn = BeginWrite();
  const auto begin_elsewhere = [&] {
    return std::async(std::launch::async, [&] { return db().BeginWrite().status().code(); }).get();
  };
  EXPECT_EQ(begin_elsewhere(), StatusCode::kDeadlineExceeded);
  txn.Abort();
  EXPECT_EQ(begin_elsewhere(), StatusCode::kOk);
}

TEST_F(ThreadsTest, TheLastSnapshotClosesTheFileOnWhicheverThreadItEnds) {
  for (int round = 0; round < 20; ++round) {
    OpenTheLog(db());
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([txn = BeginRead()] { EXPECT_EQ(Get(txn, "log"), "second"); });
    }
    Close();
    threads.clear();
    EXPECT_EQ(Must(db().Stats()).flushes, 0) << "the file had to be recovered";
  }
}

TEST_F(ThreadsTest, AnIdlePinIsLetGoUnasked) {
  const Database reader = Must(Database::Open(path()));
  Must(reader.BeginRead());
  for (int i = 0; i < 6000 && Must(db().Stats()).oldest_snapshot; ++i) {
    std::this_thread::sleep_for(10ms);
  }
  EXPECT_EQ(Must(db().Stats()).oldest_snapshot, std::nullopt);
}

TEST_F(ThreadsTest, ThereIsNoLimitOnReaders) {
  Must(Put(db(), "key", "value"));
  std::vector<ReadTxn> snapshots;
  snapshots.reserve(20'000);
  while (snapshots.size() < snapshots.capacity()) snapshots.push_back(BeginRead());
  Must(Put(db(), "key", "later"));
  EXPECT_EQ(Get(snapshots.back(), "key"), "value");
}

}  // namespace
}  // namespace ortet::test
