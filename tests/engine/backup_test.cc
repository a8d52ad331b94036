#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <set>

#include "tests/engine/file_content.h"
#include "tests/engine/random_writes.h"
#include "tests/engine/sizing.h"

namespace ortet::test {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;

class BackupTest : public SpaceTest {
 protected:
  fs::path target() const { return directory_ / "copy.ortet"; }

  Model ReadTarget() const {
    const Database copy = Must(Database::Open(target(), {.read_only = true}));
    ExpectSound(copy);
    return ReadModel(Must(copy.BeginRead()));
  }

  std::set<fs::path> Files() const { return {fs::directory_iterator(directory_.path()), {}}; }

  // In a child process. A write past the limit raises SIGXFSZ, or else fails.
  [[noreturn]] void BackUpWithFileSizeLimit(sighandler_t on_limit) const {
    const Database source = Must(Database::Open(path(), {.read_only = true}));
    const rlimit size = {1 << 20, 1 << 20};
    const rlimit no_core = {0, 0};
    Agree(setrlimit(RLIMIT_FSIZE, &size) == 0 && setrlimit(RLIMIT_CORE, &no_core) == 0);
    std::signal(SIGXFSZ, on_limit);
    _exit(source.Backup(target(), {.overwrite = true}).ok() ? 0 : 1);
  }
};

TEST_F(BackupTest, KeepsSchemasAndSequencesAndTakesFurtherWrites) {
  const TableSchema schema = {.key = {{ColumnType::kInt, true}}, .value = {{ColumnType::kString}}};
  Must(db().Write([&](WriteTxn& txn) {
    Must(txn.OpenTable("typed", schema));
    Must(txn.OpenIndex("bytes", {.id = IdType::kBytes}));
    return txn.SetSequence("sequence", 42);
  }));
  Must(db().Backup(target()));

  Database copy = Must(Database::Open(target()));
  WriteTxn txn = Must(copy.BeginWrite());
  EXPECT_EQ(Must(txn.Describe("typed")).key, schema.key);
  EXPECT_EQ(Must(txn.Describe("typed")).value, schema.value);
  EXPECT_EQ(Must(txn.Describe("bytes")).id, IdType::kBytes);
  EXPECT_EQ(Must(txn.NextInSequence("sequence")), 42);
  Must(Must(txn.OpenTable("new")).Put("key", "value"));
  Must(txn.Commit());
  ExpectSound(copy);
}

TEST_F(BackupTest, CopiesAnEmptyDatabase) {
  Must(db().Backup(target()));
  EXPECT_LE(fs::file_size(target()), 64 << 10);
  EXPECT_TRUE(ReadTarget().empty());
}

TEST_F(BackupTest, CopiesReadOnlyAndInMemoryDatabases) {
  Database memory = Must(Database::OpenInMemory());
  RandomData data(1, {});
  Model model;
  Must(memory.Write([&](WriteTxn& txn) {
    WriteAtRandom(data, txn, model, 300);
    return absl::OkStatus();
  }));
  Must(memory.Backup(path()));
  Must(Must(Database::Open(path(), {.read_only = true})).Backup(target()));
  EXPECT_EQ(Difference(model, ReadTarget()), "");
}

TEST_F(BackupTest, NeitherWaitsForAWriterNorSeesItsWrites) {
  LoadEven("rows", 100, 10);
  const Model committed = ReadModel(BeginRead());
  WriteTxn txn = BeginWrite();
  Must(Must(txn.OpenTable("rows")).EraseRange({}));
  Must(db().Backup(target()));
  EXPECT_EQ(Difference(committed, ReadTarget()), "");
}

TEST_F(BackupTest, ReplacesAFileOnlyIfAsked) {
  LoadEven("rows", 100, 10);
  std::ofstream(target()) << "precious";
  EXPECT_EQ(db().Backup(target()).code(), StatusCode::kAlreadyExists);
  EXPECT_EQ(FileContent(target()), "precious");
  Must(db().Backup(target(), {.overwrite = true}));
  EXPECT_EQ(Difference(ReadModel(BeginRead()), ReadTarget()), "");
  EXPECT_EQ(Files(), std::set({path(), target()}));
}

TEST_F(BackupTest, NeverReplacesItsOwnFileUnderAnyName) {
  LoadEven("rows", 100, 10);
  fs::create_symlink(path(), directory_ / "soft");
  fs::create_hard_link(path(), directory_ / "hard");
  for (const char* name : {"test.ortet", "./test.ortet", "soft", "hard"}) {
    EXPECT_EQ(db().Backup(directory_ / name, {.overwrite = true}).code(),
              StatusCode::kInvalidArgument)
        << name;
  }
  LoadEven("more", 100, 10);
}

TEST_F(BackupTest, NeverReplacesWhatIsNotAFile) {
  fs::create_directory(directory_ / "folder");
  ASSERT_EQ(mkfifo((directory_ / "pipe").c_str(), 0600), 0);
  for (const char* name : {"folder", "pipe", "missing/copy.ortet"}) {
    EXPECT_FALSE(db().Backup(directory_ / name, {.overwrite = true}).ok()) << name;
  }
  EXPECT_FALSE(db().Backup("").ok());
  EXPECT_TRUE(fs::is_fifo(directory_ / "pipe"));
  EXPECT_EQ(Files(), std::set({path(), directory_ / "folder", directory_ / "pipe"}));
}

TEST_F(BackupTest, IsPrivateToItsOwner) {
  options_.permissions = fs::perms::all;
  Must(db().Backup(target()));
  EXPECT_EQ(fs::status(target()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(BackupTest, ADamagedSourceIsDataLossAndLeavesNothing) {
  LoadEven("rows", 1, 1 << 20);
  Must(db().Backup(target()));
  std::fstream(target(), std::ios::in | std::ios::out).seekp(500'000) << "damage";
  const Database damaged = Must(Database::Open(target(), {.read_only = true}));
  EXPECT_EQ(damaged.Backup(directory_ / "second.ortet").code(), StatusCode::kDataLoss);
  EXPECT_EQ(Files(), std::set({path(), target()}));
}

TEST_F(BackupTest, AFailedWriteOrADeathLeavesTheOldTargetAndNothingElse) {
  LoadEven("rows", 30'000, 100);
  Close();
  std::ofstream(target()) << "precious";
  EXPECT_EXIT(BackUpWithFileSizeLimit(SIG_IGN), testing::ExitedWithCode(1), "");
  EXPECT_EXIT(BackUpWithFileSizeLimit(SIG_DFL), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(FileContent(target()), "precious");
  EXPECT_EQ(Files(), std::set({path(), target()}));
}

}  // namespace
}  // namespace ortet::test
