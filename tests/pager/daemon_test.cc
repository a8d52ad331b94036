// Processes that give up what they can, that fork, and that exit with a database open.
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "ortet/check.h"
#include "pager/os/descriptor.h"
#include "tests/pager/child_test.h"
#include "tests/pager/rows.h"

namespace ortet::test {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using namespace std::chrono_literals;

class DaemonTest : public ChildTest {
 protected:
  static std::future<absl::Status> PutLater(Database& database, int number) {
    return database.WriteAsync([number](WriteTxn& txn) {
      std::this_thread::sleep_for(1ms);
      return Must(txn.OpenTable("later")).Put(std::to_string(number), "value");
    });
  }

  uint64_t CountLaterRows() {
    const ReadTxn txn = BeginRead();
    return Must(Must(txn.OpenTable("later")).Count());
  }

  // From the first commit of a new file on.
  void ExpectToWorkAfter(const std::function<void()>& give_up) {
    Database database = Open({.durability = Durability::kDeferred});
    give_up();
    for (int i = 0; i < 200; ++i) Must(Put(database, std::to_string(i), std::string(3000, 'v')));
    Must(PutLater(database, 0).get());
    Must(Put(database, "key", LongValue()));
    Must(database.Compact());
    Must(Verify(database));
    Must(database.Close());
  }

  // `change` is made by another process, which still sees the file.
  void ExpectNoticedInAJail(const std::function<void()>& change) {
    fs::create_directory(directory_ / "jail");
    RunInContainer([&] {
      Signal jailed;
      ChildProcess outsider([&] {
        jailed.Await();
        change();
        return 0;
      });
      Database database = Open();
      Require(chroot((directory_ / "jail").c_str()) == 0 && chdir("/") == 0);
      Must(Put(database, "key", "kept"));
      jailed.Send();
      EXPECT_EQ(outsider.Wait(), 0);
      EXPECT_EQ(Put(database, "key", "lost").code(), StatusCode::kFailedPrecondition);
    });
  }
};

TEST_F(DaemonTest, WorksInAJailThatHasAnotherFileAtTheSamePath) {
  const fs::path decoy = directory_ / "jail" / path().relative_path();
  fs::create_directories(decoy.parent_path());
  std::ofstream(decoy) << "decoy";
  RunInContainer([&] {
    ExpectToWorkAfter(
        [&] { Require(chroot((directory_ / "jail").c_str()) == 0 && chdir("/") == 0); });
  });
}

TEST_F(DaemonTest, WorksWhenAMountHidesTheFile) {
  RunInContainer([&] {
    ExpectToWorkAfter([&] {
      Require(unshare(CLONE_NEWNS) == 0);
      Require(mount("tmpfs", directory_.path().c_str(), "tmpfs", 0, nullptr) == 0);
    });
  });
}

TEST_F(DaemonTest, WorksAsAUserWhoCannotReachTheFile) {
  RunInChild([&] {
    ExpectToWorkAfter([&] {
      fs::permissions(directory_.path(), fs::perms::none);
      Require(DropRoot());
    });
  });
  fs::permissions(directory_.path(), fs::perms::owner_all);
}

TEST_F(DaemonTest, WorksWithoutNewDescriptorsOrThreads) {
  RunInChild([&] {
    ExpectToWorkAfter([] {
      Require(Deny({{SYS_openat, EMFILE},
                    {SYS_memfd_create, EMFILE},
                    {SYS_clone, EAGAIN},
                    {SYS_clone3, EAGAIN}}));
    });
  });
}

TEST_F(DaemonTest, WorksWithOnlyOneBackgroundThread) {
  RunInChild([&] {
    // The limit is on a user's threads, and only in a new namespace does this user have no others.
    Database database = Open();
    Require(DropRoot() && unshare(CLONE_NEWUSER) == 0);
    const rlimit two = {2, 2};
    Require(setrlimit(RLIMIT_NPROC, &two) == 0);
    for (int i = 0; i < 3; ++i) Must(PutLater(database, i).get());
  });
}

TEST_F(DaemonTest, DeletionIsNoticedInAJail) {
  ExpectNoticedInAJail([&] { fs::remove(path()); });
}

TEST_F(DaemonTest, ReplacementIsNoticedInAJail) {
  std::ofstream(directory_ / "other").close();
  ExpectNoticedInAJail([&] { fs::rename(directory_ / "other", path()); });
}

TEST_F(DaemonTest, AMoveOfTheFileItsDirectoryOrALinkIsNoticedAfterChdir) {
  for (const char* moved : {"data/db", "data", "link"}) {
    const TemporaryDirectory top;
    fs::create_directory(top / "data");
    fs::create_directory_symlink("data", top / "link");
    RunInChild([&] {
      fs::current_path(top.path());
      Database database = Must(Database::Open("link/db"));
      fs::current_path("/");
      Must(Put(database, "key", "kept"));
      fs::rename(top / moved, top / "elsewhere");
      EXPECT_EQ(Put(database, "key", "lost").code(), StatusCode::kFailedPrecondition) << moved;
    });
  }
}

TEST_F(DaemonTest, ExitFinishesTheWritesOfALiveDatabase) {
  RunInChild([&] {
    Database database = Open();
    for (int i = 0; i < 20; ++i) PutLater(database, i);
    std::exit(0);
  });
  EXPECT_EQ(CountLaterRows(), 20);
}

TEST_F(DaemonTest, ExitFinishesWritesThatWaitForItsOwnTransaction) {
  RunInChild([&] {
    Database database = Open();
    WriteTxn txn = Must(database.BeginWrite());
    Must(Must(txn.OpenTable("later")).Put("uncommitted", "value"));
    for (int i = 0; i < 20; ++i) PutLater(database, i);
    std::exit(0);
  });
  EXPECT_EQ(CountLaterRows(), 20);
}

TEST_F(DaemonTest, ExitFlushesDeferredCommits) {
  RunInChild([&] {
    Database database = Open({.durability = Durability::kDeferred,
                              .on_background_error = [](const absl::Status&) { _exit(0); }});
    OpenTheLog(database);
    Must(Put(database, "key", "deferred"));
    Require(Deny({{SYS_msync, EIO}}));  // So that the hook hears of the flush.
    std::exit(1);
  });
}

TEST_F(DaemonTest, AChildForkedAtAnyMomentDropsItsHandleAndOpensItsOwn) {
  Database& database = db();
  const auto repeat = [](const std::function<void()>& work) {
    return std::jthread([work](const std::stop_token& stop) {
      while (!stop.stop_requested()) work();
    });
  };
  const auto write = [&] { Must(Put(database, "key", "value")); };
  const std::jthread threads[] = {repeat(write), repeat(write), repeat(write),
                                  repeat([&] { Must(PutLater(database, 0).get()); }),
                                  repeat([&] { Get(Open({.read_only = true}), "key"); })};
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    RunInChild([&] {
      EXPECT_EQ(database.Close().code(), StatusCode::kFailedPrecondition);
      Close();
      Must(db().BeginRead());
    });
  }
}

TEST_F(DaemonTest, AnOpenThatBlocksHoldsUpNoOtherDatabase) {
  // Opening a FIFO waits for the other end.
  const fs::path fifo = directory_ / "fifo";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  RunInChild([&] {
    const std::jthread blocked([&] { const pager::Descriptor reader(fifo, O_RDONLY); });
    std::this_thread::sleep_for(20ms);
    Must(PutLater(db(), 0).get());
    EXPECT_EQ(CountLaterRows(), 1);
    std::ofstream(fifo).close();
  });
}

}  // namespace
}  // namespace ortet::test
