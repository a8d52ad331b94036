#include <atomic>
#include <future>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

#include "engine/database/write_queue.h"
#include "tests/engine/fixture.h"

namespace ortet::test {
namespace {

using absl::StatusCode;
using namespace std::chrono_literals;

absl::Status Put(WriteTxn& txn, const std::string& key) {
  return Must(txn.OpenTable("t")).Put(key, "v");
}

Database::WriteCallback Putting(const std::string& key) {
  return [key](WriteTxn& txn) { return Put(txn, key); };
}

class WriteTest : public DatabaseTest {
 protected:
  using Keys = std::vector<std::string>;

  Keys StoredKeys() {
    const ReadTxn txn = BeginRead();
    Keys keys;
    auto rows = Must(txn.OpenTable("t")).Scan();
    while (rows.Next()) keys.emplace_back(rows.key());
    Must(rows.status());
    return keys;
  }

  // Queues them all behind an open transaction, so that they run as one group.
  std::vector<std::future<absl::Status>> RunTogether(
      std::vector<Database::WriteCallback> callbacks) {
    const WriteTxn holder = BeginWrite();
    std::vector<std::future<absl::Status>> results;
    results.reserve(callbacks.size());
    for (auto& callback : callbacks) results.push_back(db().WriteAsync(std::move(callback)));
    return results;
  }
};

TEST_F(WriteTest, WaitingCallersShareOneFlushAndSeeEarlierWrites) {
  for (const char* key : {"the second commit", "opens the log"}) Must(db().Write(Putting(key)));
  const DatabaseStats before = Must(db().Stats());
  std::vector<Database::WriteCallback> callbacks;
  for (uint64_t i = 1; i <= 50; ++i) {
    callbacks.emplace_back([i](WriteTxn& txn) {
      EXPECT_EQ(Must(txn.NextInSequence("order")), i);
      return absl::OkStatus();
    });
  }
  for (auto& result : RunTogether(callbacks)) Must(result.get());
  const DatabaseStats after = Must(db().Stats());
  EXPECT_EQ(after.commits - before.commits, 1);
  EXPECT_EQ(after.flushes - before.flushes, 1);
}

TEST_F(WriteTest, AFailureUndoesOnlyItsOwnWritesAndReachesItsOwnCaller) {
  int runs = 0;
  const auto failing = [&](WriteTxn& txn) {
    ++runs;
    Must(Put(txn, "failed"));
    Must(txn.OpenTable("failed"));
    Must(txn.SetSavepoint());
    return absl::AbortedError("mine");
  };
  const auto throwing = [&](WriteTxn& txn) -> absl::Status {
    ++runs;
    Must(txn.Drop("t"));
    throw std::range_error("mine");
  };
  auto results = RunTogether({failing, Putting("a"), failing, throwing, Putting("b")});
  EXPECT_EQ(results[0].get(), absl::AbortedError("mine"));
  Must(results[1].get());
  EXPECT_EQ(results[2].get(), absl::AbortedError("mine"));
  EXPECT_THROW(results[3].get().IgnoreError(), std::range_error);
  Must(results[4].get());
  EXPECT_THROW(db().Write(throwing).IgnoreError(), std::range_error);
  EXPECT_EQ(runs, 4);
  EXPECT_EQ(StoredKeys(), (Keys{"a", "b"}));
  EXPECT_EQ(Must(BeginRead().List()).size(), 1);
}

TEST_F(WriteTest, ACallbackCannotEndOrKeepTheSharedTransaction) {
  std::optional<WriteTable> kept;
  const auto committing = [](WriteTxn& txn) {
    Must(Put(txn, "committed"));
    return txn.Commit();
  };
  const auto aborting = [](WriteTxn& txn) {
    Must(Put(txn, "aborted"));
    txn.Abort();
    return absl::OkStatus();
  };
  const auto keeping = [&](WriteTxn& txn) {
    return kept.emplace(Must(txn.OpenTable("t"))).Put("b", "");
  };
  const auto using_kept = [&](WriteTxn&) { return kept->Put("late", ""); };
  auto results = RunTogether({Putting("a"), committing, aborting, keeping, using_kept});
  Must(results[0].get());
  Must(results[3].get());
  for (const int i : {1, 2, 4}) EXPECT_EQ(results[i].get().code(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(StoredKeys(), (Keys{"a", "b"}));
}

TEST_F(WriteTest, ACallbacksOwnSavepointsWorkInAGroup) {
  const auto with_savepoint = [](const std::string& key) {
    return [key](WriteTxn& txn) {
      Must(Put(txn, key));
      const Savepoint savepoint = Must(txn.SetSavepoint());
      Must(Put(txn, "undone"));
      return txn.RollBackTo(savepoint);
    };
  };
  for (auto& result : RunTogether({with_savepoint("a"), with_savepoint("b")})) Must(result.get());
  EXPECT_EQ(StoredKeys(), (Keys{"a", "b"}));
}

TEST_F(WriteTest, AFailedCommitReachesEveryCallerInTheGroup) {
  const auto deleting = [&](WriteTxn& txn) {
    std::filesystem::remove(path());
    return Put(txn, "b");
  };
  // Their errors could rest on the writes before them.
  const auto refusing = [](WriteTxn&) { return absl::AlreadyExistsError("a"); };
  const auto throwing = [](WriteTxn&) -> absl::Status { throw std::range_error("a"); };
  for (auto& result : RunTogether({Putting("a"), refusing, throwing, deleting, Putting("c")})) {
    EXPECT_EQ(result.get().code(), StatusCode::kFailedPrecondition);
  }
}

TEST_F(WriteTest, ManyThreadsEachRunOnceAndLoseNothing) {
  constexpr int kThreads = 8;
  constexpr int kEach = 100;
  Database& database = db();
  int runs = 0;  // Callbacks never overlap.
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int t = 0; t < kThreads; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < kEach; ++i) {
        const auto callback = [&](WriteTxn& txn) {
          ++runs;
          Must(Put(txn, std::to_string(t * kEach + i)));
          return i % 4 == 0 ? absl::CancelledError("") : absl::OkStatus();
        };
        const absl::Status status =
            t % 3 == 0 ? database.WriteAsync(callback).get() : database.Write(callback);
        EXPECT_EQ(status.ok(), i % 4 != 0);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(runs, kThreads * kEach);
  EXPECT_EQ(StoredKeys().size(), kThreads * kEach * 3 / 4);
}

TEST_F(WriteTest, WritingFromInsideACallbackIsAnErrorNotADeadlock) {
  const absl::Status status = db().Write([&](WriteTxn&) { return db().Write(Putting("inner")); });
  EXPECT_EQ(status.code(), StatusCode::kFailedPrecondition);
}

TEST_F(WriteTest, ACallerBehindASlowCallbackTimesOutWithoutRunning) {
  options_.write_timeout = 20ms;
  std::latch entered(1);
  std::latch may_finish(1);
  auto slow = db().WriteAsync([&](WriteTxn& txn) {
    entered.count_down();
    may_finish.wait();
    return Put(txn, "slow");
  });
  entered.wait();
  EXPECT_EQ(db().Write(Putting("late")).code(), StatusCode::kDeadlineExceeded);
  may_finish.count_down();
  Must(slow.get());
  EXPECT_EQ(StoredKeys(), Keys{"slow"});
}

TEST_F(WriteTest, QueuedWritesOutliveTheDatabase) {
  WriteTxn holder = BeginWrite();
  auto result = db().WriteAsync(Putting("a"));
  Close();
  holder.Abort();
  Must(result.get());
  EXPECT_EQ(StoredKeys(), Keys{"a"});
}

TEST_F(WriteTest, ClosingOrAssigningWaitsForQueuedWritesAndTheirFollowUps) {
  const auto queue = [&](const std::string& key) {
    return db().WriteAsync([&database = db(), key](WriteTxn&) {
      std::this_thread::sleep_for(20ms);
      database.WriteAsync(Putting(key));
      return database.BeginRead().status();
    });
  };
  auto first = queue("a");
  Must(db().Close());
  EXPECT_EQ(first.wait_for(0s), std::future_status::ready);
  Must(first.get());
  Close();
  queue("b");
  db() = Must(Database::Open(path()));
  EXPECT_EQ(StoredKeys(), (Keys{"a", "b"}));
}

TEST_F(WriteTest, AnEndlessChainOfWritesDoesNotHoldUpClosing) {
  Database database = Must(Database::OpenInMemory());
  Database::WriteCallback again = [&](WriteTxn&) {
    database.WriteAsync(again);
    return absl::OkStatus();
  };
  database.WriteAsync(again);
  Must(database.Close());
}

TEST_F(WriteTest, AClosedDatabaseRefusesCallsWhileItsTransactionsGoOn) {
  const ReadTxn snapshot = BeginRead();
  WriteTxn txn = BeginWrite();
  Must(db().Close());
  for (const absl::Status& status :
       {db().BeginRead().status(), db().BeginWrite().status(), db().Write(Putting("x")),
        db().WriteAsync(Putting("x")).get(), db().Sync(), db().Compact(), db().Stats().status(),
        db().Backup(directory_ / "copy")}) {
    EXPECT_EQ(status.code(), StatusCode::kFailedPrecondition);
  }
  Must(db().Close());
  Must(Put(txn, "a"));
  Must(txn.Commit());
  EXPECT_TRUE(Must(snapshot.List()).empty());
  Close();
  EXPECT_EQ(StoredKeys(), Keys{"a"});
}

TEST_F(WriteTest, CloseReturnsAQueuedWritesFailedCommitButNotItsOwnError) {
  db().WriteAsync([](WriteTxn&) { return absl::AbortedError("mine"); });
  Must(db().Close());
  Close();
  db();
  std::filesystem::remove(path());
  db().WriteAsync(Putting("a"));
  EXPECT_TRUE(Contains(db().Close().ToString(), "a queued write failed"));
  Close();
}

TEST_F(WriteTest, ACallbackMayCloseOrDestroyTheDatabase) {
  const auto closing = [&](WriteTxn& txn) {
    EXPECT_EQ(db().Close().code(), StatusCode::kFailedPrecondition);
    Close();
    return Put(txn, "a");
  };
  Must(db().Write(closing));
  for (auto& result : RunTogether({closing, Putting("b")})) Must(result.get());
  EXPECT_EQ(StoredKeys(), (Keys{"a", "b"}));
}

TEST_F(WriteTest, CloseMayRaceWithCallsAndKeepsEveryWriteThatItAccepted) {
  std::atomic<size_t> accepted = 0;
  std::atomic<int> next_key = 0;
  for (int round = 0; round < 20; ++round) {
    Database& database = db();
    const auto write = [&](bool async) {
      const auto callback = Putting(std::to_string(++next_key));
      absl::Status status = async ? database.WriteAsync(callback).get() : database.Write(callback);
      accepted += status.ok() ? 1 : 0;
      return status;
    };
    const auto until_closed = [](const std::function<absl::Status()>& call) {
      return std::jthread([call] {
        absl::Status status;
        while (status.ok()) status = call();
        EXPECT_TRUE(Contains(status.ToString(), "closed"));
      });
    };
    {
      const std::jthread threads[] = {until_closed([&] { return write(true); }),
                                      until_closed([&] { return write(false); }),
                                      until_closed([&] { return database.BeginRead().status(); }),
                                      until_closed([&] { return database.Stats().status(); })};
      Must(write(false));
      Must(database.Close());
    }
    // No handle is left on the file, though the Database is.
    Must(Must(Database::Open(path())).Backup(directory_ / "copy", {.overwrite = true}));
    Must(Must(Database::Open(directory_ / "copy")).Backup(path(), {.overwrite = true}));
    Close();
  }
  EXPECT_EQ(StoredKeys().size(), accepted);
}

TEST_F(WriteTest, WriteAsyncWaitsForRoom) {
  constexpr size_t kRoom = internal::WriteQueue::kRoom;
  std::atomic<size_t> ran = 0;
  for (size_t sent = 1; sent <= 5 * kRoom; ++sent) {
    db().WriteAsync([&](WriteTxn&) {
      if (++ran == 1) std::this_thread::sleep_for(100ms);
      return absl::OkStatus();
    });
    EXPECT_LE(sent - ran, kRoom);
  }
  Close();
  EXPECT_EQ(ran, 5 * kRoom);
}

TEST_F(WriteTest, TheWaitForRoomTimesOut) {
  options_.write_timeout = 20ms;
  std::latch may_finish(1);
  for (size_t i = 0; i < internal::WriteQueue::kRoom; ++i) {
    db().WriteAsync([&](WriteTxn&) {
      may_finish.wait();
      return absl::OkStatus();
    });
  }
  EXPECT_EQ(db().WriteAsync(Putting("late")).get().code(), StatusCode::kDeadlineExceeded);
  may_finish.count_down();
  Must(db().Close());
  Close();
}

TEST_F(WriteTest, TheHolderOfTheTurnQueuesWithoutWaitingUpToALimit) {
  constexpr size_t kLimit = internal::WriteQueue::kMostUnfinished;
  size_t ran = 0;
  const auto counting = [&](WriteTxn&) {
    ++ran;
    return absl::OkStatus();
  };
  WriteTxn holder = BeginWrite();
  for (size_t i = 0; i < kLimit; ++i) db().WriteAsync(counting);
  EXPECT_EQ(db().WriteAsync(counting).get().code(), StatusCode::kResourceExhausted);
  holder.Abort();
  Close();
  EXPECT_EQ(ran, kLimit);
}

TEST_F(WriteTest, TheTurnBelongsToTheThreadThatLastReadThroughTheTransaction) {
  WriteTxn txn = BeginWrite();
  std::latch taken(1);
  const std::jthread receiver([&] {
    Must(txn.List());
    taken.count_down();
    EXPECT_EQ(db().BeginWrite().status().code(), StatusCode::kFailedPrecondition);
    std::this_thread::sleep_for(100ms);
    txn.Abort();
  });
  taken.wait();
  Must(db().BeginWrite());
}

TEST_F(WriteTest, AReadOnlyHandleRefusesBothForms) {
  db();
  Close();
  options_.read_only = true;
  EXPECT_EQ(db().Write(Putting("a")).code(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(db().WriteAsync(Putting("a")).get().code(), StatusCode::kFailedPrecondition);
}

}  // namespace
}  // namespace ortet::test
