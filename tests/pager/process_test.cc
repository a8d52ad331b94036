// Real processes on one file. ORTET_KILLS=N kills N of them.
#include "pager/os/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include <array>
#include <atomic>
#include <fstream>
#include <thread>

#include "ortet/check.h"
#include "pager/os/descriptor.h"
#include "tests/engine/fixture.h"
#include "tests/engine/model.h"
#include "tests/engine/setting.h"
#include "tests/pager/bank.h"
#include "tests/pager/child_test.h"
#include "tests/pager/rows.h"

namespace ortet::test {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using namespace std::chrono_literals;

class ProcessTest : public ChildTest {
 protected:
  // Leaves a committed row that is only in the log.
  void CrashAfterPutting(const fs::path& file, std::string_view key) {
    ChildProcess child([&] {
      Database database = Must(Database::Open(file));
      OpenTheLog(database);
      Must(Put(database, key, "logged"));
      return raise(SIGKILL);
    });
    ASSERT_EQ(child.Wait(), -SIGKILL);
  }
};

TEST_F(ProcessTest, TotalsHoldWhileWritersAndReadersAreKilledAtRandom) {
  WriteTxn opening = BeginWrite();
  OpenAccounts(opening);
  Must(opening.Commit());
  Close();
  struct Shared {
    std::atomic<uint64_t> acknowledged;
    std::atomic<uint64_t> audits;
  };
  auto& shared = *static_cast<Shared*>(
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));

  const auto write = [&](Durability durability, uint64_t seed) -> int {
    Database database = Open({.durability = durability});
    for (std::mt19937_64 random(seed);;) {
      WriteTxn txn = Must(database.BeginWrite());
      const uint64_t number = Transfer(txn, random);
      Agree(number > shared.acknowledged);
      Must(txn.Commit());
      uint64_t known = shared.acknowledged;
      while (known < number && !shared.acknowledged.compare_exchange_weak(known, number)) continue;
    }
  };
  const auto read = [&]() -> int {
    const Database database = Open({.read_only = true});
    for (;; ++shared.audits) {
      const uint64_t acknowledged = shared.acknowledged;
      const ReadTxn txn = Must(database.BeginRead());
      std::this_thread::sleep_for(2ms);
      Agree(Audit(txn) >= acknowledged);
    }
  };

  const uint64_t wanted = Setting("ORTET_KILLS", 300);
  std::array<std::optional<ChildProcess>, 4> children;
  std::mt19937_64 random(1);
  for (uint64_t kills = 0; kills < wanted || shared.acknowledged < 1000 || shared.audits < 50;) {
    for (size_t i = 0; i < children.size(); ++i) {
      const uint64_t seed = random();
      if (children[i] || seed % 3 == 0) continue;
      children[i].emplace(
          [&] { return i >= 2 ? read() : write(static_cast<Durability>(i), seed); });
    }
    std::this_thread::sleep_for(random() % 20'000 * 1us);
    // Now and then all die at once, so that the next to open has to recover.
    const bool all = random() % 5 == 0;
    for (std::optional<ChildProcess>& child : children) {
      if (!child || (!all && random() % 4 != 0)) continue;
      ASSERT_EQ(child->Kill(), -SIGKILL);
      child.reset();
      ++kills;
    }
  }
  for (std::optional<ChildProcess>& child : children) child.reset();
  EXPECT_GE(Audit(BeginRead()), shared.acknowledged);
  EXPECT_EQ(std::distance(fs::directory_iterator(directory_.path()), {}), 1);
  std::cout << shared.acknowledged << " transfers, " << shared.audits << " audits\n" << std::flush;
  munmap(&shared, sizeof shared);
}

TEST_F(ProcessTest, AWriterInAnotherProcessIsWaitedForUntilItDies) {
  options_.write_timeout = 30ms;
  Signal writing;
  ChildProcess child([&] {
    const WriteTxn txn = Must(Open().BeginWrite());
    writing.Send();
    return pause();
  });
  ASSERT_TRUE(writing.Await());
  EXPECT_EQ(db().BeginWrite().status().code(), StatusCode::kDeadlineExceeded);
  EXPECT_TRUE(Must(db().Stats()).writer_active);
  child.Kill();
  Must(Put(db(), "key", "value"));
}

TEST_F(ProcessTest, AForkedChildsHandlesAreInert) {
  OpenTheLog(db());
  std::optional<ReadTxn> snapshot = BeginRead();
  std::optional<WriteTxn> txn = BeginWrite();
  WriteTable table = Must(txn->OpenTable("t"));
  Must(table.Put("key", "parent's"));
  ChildProcess child([&] {
    for (const absl::Status& status :
         {db().BeginRead().status(), db().BeginWrite().status(), db().Sync(), db().Stats().status(),
          Put(db(), "key", ""), db().WriteAsync(nullptr).get(), snapshot->OpenTable("t").status(),
          table.Put("key", "child's"), txn->Commit()}) {
      Agree(status.code() == StatusCode::kFailedPrecondition);
    }
    txn.reset();
    snapshot.reset();
    Close();
    options_.write_timeout = 0ms;
    Agree(Get(db(), "log") == "second");
    Agree(db().BeginWrite().status().code() == StatusCode::kDeadlineExceeded);
    return 0;
  });
  EXPECT_EQ(child.Wait(), 0);
  Must(txn->Commit());
  EXPECT_EQ(Get(db(), "key"), "parent's");
}

TEST_F(ProcessTest, AForkedChildDoesNotKeepADeadParentsLocksAlive) {
  options_.write_timeout = 0ms;
  Signal forked;
  Signal may_end;
  ChildProcess parent([&] {
    Database database = Open();
    const ReadTxn snapshot = Must(database.BeginRead());
    const WriteTxn txn = Must(database.BeginWrite());
    if (fork() != 0) return pause();
    forked.Send();
    may_end.Await();
    _exit(forked.Send() ? 0 : 1);
  });
  ASSERT_TRUE(forked.Await());
  parent.Kill();
  EXPECT_EQ(Must(db().Stats()).oldest_snapshot, std::nullopt);
  Must(Put(db(), "key", "value"));
  may_end.Send();
  EXPECT_TRUE(forked.Await()) << "the child was not alive";
}

TEST_F(ProcessTest, TwoProcessesWithTheSameIdInDifferentNamespacesShareTheFile) {
  WriteTxn opening = BeginWrite();
  OpenAccounts(opening);
  Must(opening.Commit());
  constexpr int kEach = 200;
  const auto work = [&] {
    Agree(getpid() == 1);
    Database database = Open();
    const ReadTxn early = Must(database.BeginRead());
    std::mt19937_64 random(1);
    for (int i = 0; i < kEach; ++i) {
      Must(database.Write([&](WriteTxn& txn) { return Transfer(txn, random), absl::OkStatus(); }));
    }
    Audit(early);
    return 0;
  };
  ChildProcess first([&] { return InContainer(work); });
  ChildProcess second([&] { return InContainer(work); });
  const std::pair statuses(first.Wait(), second.Wait());
  if (statuses.first == kNotPermitted) GTEST_SKIP() << "namespaces are not permitted";
  EXPECT_EQ(statuses, std::pair(0, 0));
  EXPECT_EQ(Audit(BeginRead()), 2 * kEach);
}

TEST_F(ProcessTest, ACrashedFileIsReadWithOnlyReadPermission) {
  CrashAfterPutting(path(), "key");
  fs::permissions(directory_.path(), fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
  fs::permissions(path(), fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read);
  ChildProcess child([&] {
    if (!DropRoot()) return kNotPermitted;
    Agree(Database::Open(path()).status().code() == StatusCode::kPermissionDenied);
    Agree(Get(Open({.read_only = true}), "key") == "logged");
    return 0;
  });
  const int status = child.Wait();
  fs::permissions(path(), fs::perms::owner_all);
  if (status == kNotPermitted) GTEST_SKIP() << "there is no other user";
  EXPECT_EQ(status, 0);
}

TEST_F(ProcessTest, ACrashedFileIsReadOnAReadOnlyFileSystem) {
  CrashAfterPutting(path(), "key");
  ChildProcess child([&] {
    const char* const directory = directory_.path().c_str();
    if (!EnterNamespaces() || mount(directory, directory, nullptr, MS_BIND, nullptr) != 0 ||
        mount(nullptr, directory, nullptr, MS_BIND | MS_REMOUNT | MS_RDONLY, nullptr) != 0) {
      return kNotPermitted;
    }
    return ChildProcess([&] {
             Agree(!Database::Open(path()).ok());
             Agree(Get(Open({.read_only = true}), "key") == "logged");
             return 0;
           })
        .Wait();
  });
  const int status = child.Wait();
  if (status == kNotPermitted) GTEST_SKIP() << "mounting is not permitted";
  EXPECT_EQ(status, 0);
}

TEST_F(ProcessTest, AnotherProgramsLockOnTheWholeFileDoesNotVouch) {
  CrashAfterPutting(path(), "key");
  const pager::Descriptor file(path(), O_RDONLY);
  struct flock whole{};
  whole.l_type = F_RDLCK;
  ASSERT_EQ(fcntl(file.number(), F_OFD_SETLK, &whole), 0);
  EXPECT_EQ(Database::Open(path()).status().code(), StatusCode::kUnavailable);
  EXPECT_EQ(Get(Open({.read_only = true}), "key"), "logged");
}

TEST_F(ProcessTest, AFullDiskIsAnErrorUntilThereIsRoomAgain) {
  const auto fill_and_free = [&] {
    if (mount("tmpfs", directory_.path().c_str(), "tmpfs", 0, "size=4m") != 0) return kNotPermitted;
    std::ofstream(directory_ / "ballast") << std::string(2 << 20, 'b');
    Database database = Open();
    int rows = 0;
    absl::Status status;
    while ((status = Put(database, std::to_string(rows), std::string(9000, 'v'))).ok()) ++rows;
    Agree(status.code() == StatusCode::kResourceExhausted && rows > 100);
    Agree(Get(database, "0").size() == 9000 && Get(database, std::to_string(rows)) == "absent");
    Must(Verify(database));
    fs::remove(directory_ / "ballast");
    Must(Put(database, "key", LongValue()));
    Must(Verify(database));
    return 0;
  };
  const int status = ChildProcess([&] { return InContainer(fill_and_free); }).Wait();
  if (status == kNotPermitted) GTEST_SKIP() << "mounting is not permitted";
  EXPECT_EQ(status, 0);
}

TEST_F(ProcessTest, ProcessesThatCreateOneFileAtOnceAllWriteToIt) {
  std::array<std::optional<ChildProcess>, 6> children;
  for (size_t i = 0; i < children.size(); ++i) {
    children[i].emplace([&] {
      Database database = Open();
      Must(Put(database, std::to_string(i), "value"));
      return 0;
    });
  }
  for (std::optional<ChildProcess>& child : children) EXPECT_EQ(child->Wait(), 0);
  EXPECT_EQ(Must(Must(db().BeginRead()->OpenTable("t")).Count()), children.size());
}

TEST_F(ProcessTest, OutputToAClosedStandardStreamDoesNotReachTheFile) {
  ChildProcess child([&] {
    close(STDOUT_FILENO);
    const Database database = Open();
    const Database memory = Must(Database::OpenInMemory());
    return ::write(STDOUT_FILENO, "stray", 5) < 0 ? 0 : 1;
  });
  EXPECT_EQ(child.Wait(), 0);
}

}  // namespace
}  // namespace ortet::test
