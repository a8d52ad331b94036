// Giving a file its name, on file systems that lack features and beside other handles.
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <atomic>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "ortet/salvage.h"
#include "pager/os/file_lock.h"
#include "pager/os/mount.h"
#include "pager/os/naming.h"
#include "pager/os/staged_file.h"
#include "tests/pager/child_test.h"
#include "tests/pager/rows.h"

namespace ortet::test {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;

constexpr Denial kNoLinks{SYS_linkat, EPERM};
constexpr Denial kNoNamelessFiles{SYS_openat, EOPNOTSUPP, 2, O_TMPFILE & ~O_DIRECTORY};
constexpr Denial kNoRenameFlags{SYS_renameat2, EINVAL, 4, RENAME_NOREPLACE};
constexpr Denial kNoDirectories{SYS_openat, EACCES, 2, O_DIRECTORY};

class CreationTest : public ChildTest {
 protected:
  fs::path copy() const { return directory_ / "copy"; }
  std::set<fs::path> Files() const { return {fs::directory_iterator(directory_.path()), {}}; }

  static std::string ValueIn(const fs::path& file) {
    return Get(Must(Database::Open(file, {.read_only = true})), "key");
  }

  void CreateBackUpAndSalvage() {
    Database database = Open();
    Must(Put(database, "key", "first"));
    Must(database.Backup(copy()));
    EXPECT_EQ(database.Backup(copy()).code(), StatusCode::kAlreadyExists);
    Must(Put(database, "key", LongValue()));
    Must(database.Backup(copy(), {.overwrite = true}));
    Must(Salvage(copy(), directory_ / "saved"));
    EXPECT_EQ(Files(), std::set({path(), copy(), directory_ / "saved"}));
    for (const fs::path& file : Files()) {
      EXPECT_TRUE(ValueIn(file) == LongValue()) << file;
      EXPECT_EQ(fs::hard_link_count(file), 1);
    }
  }

  // Each thread's write must be in the one file that results.
  void OpenFromManyThreads() {
    constexpr int kThreads = 6;
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int i = 0; i < kThreads; ++i) {
      threads.emplace_back([this, i] {
        Database database = Open();
        Must(Put(database, std::to_string(i), "value"));
      });
    }
    threads.clear();
    const ReadTxn txn = Must(Open().BeginRead());
    EXPECT_EQ(Must(Must(txn.OpenTable("t")).Count()), kThreads);
    EXPECT_EQ(Files(), std::set{path()});
  }
};

// Each bit of the parameter takes one feature away.
class LackingTest : public CreationTest, public testing::WithParamInterface<int> {
 protected:
  static void TakeFeaturesAway() {
    int bit = 1;
    for (const Denial& denial : {kNoLinks, kNoNamelessFiles, kNoRenameFlags}) {
      if ((GetParam() & bit) != 0) Require(Deny({denial}));
      bit *= 2;
    }
  }
};

TEST_P(LackingTest, FilesAreStillMadeAndReplaced) {
  RunInChild([&] {
    TakeFeaturesAway();
    CreateBackUpAndSalvage();
  });
}

TEST_P(LackingTest, CreatorsAtOnceShareOneFile) {
  RunInChild([&] {
    TakeFeaturesAway();
    for (int round = 0; round < 5; ++round) {
      fs::remove(path());
      OpenFromManyThreads();
    }
  });
}

TEST_P(LackingTest, AFailureAtAnyStageLeavesNothing) {
  for (const long call : {SYS_fdatasync, SYS_fsync, SYS_fcntl}) {
    RunInChild([&] {
      const Database memory = Must(Database::OpenInMemory());
      TakeFeaturesAway();
      Require(Deny({{call, EIO}}));
      EXPECT_FALSE(Database::Open(path()).ok());
      if (call != SYS_fcntl) {
        EXPECT_FALSE(memory.Backup(copy()).ok());
      }
    });
    EXPECT_EQ(Files(), std::set<fs::path>()) << call;
  }
}

INSTANTIATE_TEST_SUITE_P(Features, LackingTest, testing::Range(0, 8));

TEST_F(CreationTest, NeedsNeitherStatxNorFsync) {
  RunInChild([&] {
    Require(Deny({{SYS_statx, EPERM}, {SYS_fsync, EINVAL}}));
    CreateBackUpAndSalvage();
  });
}

TEST_F(CreationTest, NeedsNoProc) {
  RunInContainer([&] {
    Require(mount("tmpfs", "/proc", "tmpfs", 0, nullptr) == 0);
    CreateBackUpAndSalvage();
  });
}

TEST_F(CreationTest, TheFileItselfIsFlushedOnceNamedAndSoIsAnUnlistableDirectory) {
  for (const long flush : {SYS_fsync, SYS_syncfs}) {
    RunInChild([&] {
      const Database memory = Must(Database::OpenInMemory());
      Require(Deny({kNoDirectories, {flush, EIO}}));
      EXPECT_TRUE(Contains(memory.Backup(copy()).ToString(), "flush the name"));
      EXPECT_TRUE(Contains(Database::Open(path()).status().ToString(), "flush the name"));
    });
  }
}

TEST_F(CreationTest, WorksInADirectoryThatCannotBeListed) {
  fs::permissions(directory_.path(), fs::perms{0333});
  RunInChild([&] {
    Require(DropRoot());
    Database database = Open();
    Must(Put(database, "key", "value"));
    Must(database.Backup(copy()));
  });
  fs::permissions(directory_.path(), fs::perms::owner_all);
}

TEST_F(CreationTest, AnEmptyFileBecomesADatabaseInPlace) {
  std::ofstream(path()).close();
  fs::permissions(path(), fs::perms{0640});
  EXPECT_EQ(Database::Open(path(), {.read_only = true}).status().code(), StatusCode::kDataLoss);
  std::ifstream same_inode(path());
  OpenFromManyThreads();
  EXPECT_NE(same_inode.get(), EOF);
  EXPECT_EQ(fs::status(path()).permissions(), fs::perms{0640});
}

TEST_F(CreationTest, AnEmptyFileStaysEmptyIfItCannotBeFilled) {
  std::ofstream(path()).close();
  RunInChild([&] {
    Require(Deny({{SYS_fdatasync, ENOSPC}}));
    EXPECT_EQ(Database::Open(path()).status().code(), StatusCode::kResourceExhausted);
  });
  EXPECT_EQ(fs::file_size(path()), 0);
}

TEST_F(CreationTest, ABackupDoesNotReplaceAFileThatIsInUse) {
  const Database memory = Must(Database::OpenInMemory());
  const auto replace = [&] { return memory.Backup(path(), {.overwrite = true}).code(); };
  for (const bool read_only : {false, true}) {
    Database database = Open({.read_only = read_only});
    EXPECT_EQ(replace(), StatusCode::kUnavailable);
    RunInChild([&] {
      const Database other = Must(Database::OpenInMemory());
      EXPECT_EQ(other.Backup(path(), {.overwrite = true}).code(), StatusCode::kUnavailable);
    });
    ReadTxn snapshot = Must(database.BeginRead());
    Must(database.Close());
    EXPECT_EQ(replace(), StatusCode::kUnavailable);
    snapshot.Abort();
    EXPECT_EQ(replace(), StatusCode::kOk);
  }
  EXPECT_EQ(Files(), std::set{path()});
}

TEST_F(CreationTest, AnOpenDuringAReplacementGetsTheNewFile) {
  Must(Put(db(), "key", "new"));
  Must(db().Backup(copy()));
  Must(Put(db(), "key", "old"));
  Close();
  auto claim = pager::ClaimName(path(), pager::RealFileSystem());
  auto value = std::async(std::launch::async, ValueIn, path());
  EXPECT_EQ(value.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  fs::rename(copy(), path());
  claim.reset();
  EXPECT_EQ(value.get(), "new");
}

TEST_F(CreationTest, AReplacementMadeWithoutLinksKeepsHandlesOutUntilItsNameIsFlushed) {
  std::ofstream(copy()).close();
  RunInChild([&] {
    // The kernel says that a name is taken before it says that there are no links.
    Require(Deny({{SYS_linkat, EEXIST}}));
    pager::PosixStagedFile staged(copy(), fs::perms::owner_all);
    bool is_locked = false;
    EXPECT_TRUE(staged.Name(true, [&] {
      is_locked = IsHeld(*pager::RealFileSystem().Open(copy(), false), pager::locks::kNaming);
    }));
    EXPECT_TRUE(is_locked);
  });
}

TEST_F(CreationTest, NoHandleLosesItsFileToRacingBackups) {
  const Database memory = Must(Database::OpenInMemory());
  std::atomic<int> replacements = 0;
  const auto keep_replacing = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const absl::Status status = memory.Backup(path(), {.overwrite = true});
      EXPECT_TRUE(status.ok() || absl::IsUnavailable(status)) << status;
      replacements += status.ok() ? 1 : 0;
    }
  };
  const std::jthread first(keep_replacing);
  const std::jthread second(keep_replacing);
  for (int round = 0; replacements < 50; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds(round % 50 * 100));
    Database database = Open();
    Must(Put(database, "key", std::to_string(round)));
  }
}

TEST(MountTest, SharedFileSystemsAreNamedAndLocalOnesAreNot) {
  const auto classify = [](uint32_t type, uint64_t device = 0) {
    std::istringstream mount_info(
        "40 1 0:51 / /a rw shared:1 - fuse.sshfs me@host: rw\n"
        "41 1 0:52 / /b rw - fuse.fuse-overlayfs fuse-overlayfs rw\n");
    return pager::ClassifyMount(type, device, mount_info).shared_as;
  };
  constexpr uint32_t kFuse = 0x65735546;
  EXPECT_EQ(classify(0x6969), "NFS");
  EXPECT_EQ(classify(0xff534d42), "SMB/CIFS");
  EXPECT_EQ(classify(0xef53), "");
  EXPECT_EQ(classify(kFuse, makedev(0, 51)), "fuse.sshfs");
  EXPECT_EQ(classify(kFuse, makedev(0, 52)), "");
  EXPECT_EQ(classify(kFuse, makedev(0, 53)), "FUSE");
  EXPECT_EQ(classify(kFuse, makedev(8, 1)), "");
}

TEST_F(CreationTest, AReaderOfAnOverlaysLowerFileDoesNotMissCommits) {
  for (const char* name : {"lower", "layers", "merged"}) fs::create_directory(directory_ / name);
  Must(Put(db(), "key", "old"));
  Must(db().Backup(directory_ / "lower/db"));
  RunInContainer([&] {
    fs::current_path(directory_.path());
    Require(mount("tmpfs", "layers", "tmpfs", 0, nullptr) == 0);
    for (const char* name : {"layers/upper", "layers/work"}) fs::create_directory(name);
    Require(mount("overlay", "merged", "overlay", 0,
                  "lowerdir=lower,upperdir=layers/upper,workdir=layers/work") == 0);
    const Database of_lower = Must(Database::Open("merged/db", {.read_only = true}));
    const ReadTxn early = Must(of_lower.BeginRead());
    Database writer = Must(Database::Open("merged/db"));
    const Database of_upper = Must(Database::Open("merged/db", {.read_only = true}));
    EXPECT_EQ(Get(of_lower, "key"), "old");
    for (const char* value : {"new", "newer", "newest"}) {
      Must(Put(writer, "key", value));
      EXPECT_EQ(of_lower.BeginRead().status().code(), StatusCode::kFailedPrecondition);
      EXPECT_EQ(Get(of_upper, "key"), value);
    }
    EXPECT_EQ(Get(early, "key"), "old");
  });
}

}  // namespace
}  // namespace ortet::test
