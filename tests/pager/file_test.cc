#include <sys/stat.h>

#include <fstream>

#include "pager/base/format.h"
#include "pager/headers/tip.h"
#include "tests/engine/file_content.h"
#include "tests/engine/fixture.h"
#include "tests/pager/rows.h"

namespace ortet::test {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using pager::kPageSize;

class FileTest : public DatabaseTest {
 protected:
  std::string ClosedContent() {
    Must(Put(db(), "key", LongValue()));
    Close();
    return FileContent(path());
  }

  void ExpectRefused(const std::string& content, StatusCode code, const char* words) {
    const fs::path file = directory_ / "other";
    std::ofstream(file) << content;
    for (const bool read_only : {false, true}) {
      const absl::Status status = Database::Open(file, {.read_only = read_only}).status();
      EXPECT_EQ(status.code(), code) << status;
      EXPECT_NE(status.message().find(words), std::string::npos) << status;
    }
    EXPECT_EQ(fs::file_size(file), content.size());
  }
};

TEST_F(FileTest, ANewFileIsSmallPrivateAndAlone) {
  db();
  EXPECT_EQ(fs::file_size(path()), 3 * kPageSize);
  EXPECT_EQ(fs::status(path()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(directory_.path()), {}), 1);
}

TEST_F(FileTest, AMissingFileIsCreatedOnlyWhenAsked) {
  EXPECT_EQ(Database::Open(path(), {.read_only = true}).status().code(), StatusCode::kNotFound);
  EXPECT_EQ(Database::Open(path(), {.create = false}).status().code(), StatusCode::kNotFound);
  EXPECT_EQ(Database::Open(directory_ / "absent/file").status().code(), StatusCode::kNotFound);
  EXPECT_TRUE(fs::is_empty(directory_.path()));
}

TEST_F(FileTest, APathThatNoFileCanHaveIsRefused) {
  for (const fs::path& bad : {fs::path(), directory_ / std::string_view("a\0b", 3)}) {
    EXPECT_EQ(Database::Open(bad).status().code(), StatusCode::kInvalidArgument);
    EXPECT_EQ(db().Backup(bad).code(), StatusCode::kInvalidArgument);
  }
  EXPECT_FALSE(fs::exists(directory_ / "a"));
}

TEST_F(FileTest, AForeignFileIsRefusedAsSuch) {
  for (const size_t size : {1, 5, 5000, 12'288, 100'000}) {
    ExpectRefused(std::string(size, 't'), StatusCode::kDataLoss, "not an Ortet file");
  }
}

TEST_F(FileTest, ATruncatedFileIsRefusedAsSuch) {
  const std::string content = ClosedContent();
  for (const size_t size : {size_t{20}, kPageSize, 3 * kPageSize, content.size() - 1}) {
    ExpectRefused(content.substr(0, size), StatusCode::kDataLoss, "truncated");
  }
}

TEST_F(FileTest, AFileWithoutAWholeHeaderIsRefusedAsDamaged) {
  std::string content = ClosedContent();
  content[30] ^= 1;
  content[kPageSize + 30] ^= 1;
  ExpectRefused(content, StatusCode::kDataLoss, "both headers");
}

TEST_F(FileTest, WhatIsNotARegularFileIsRefusedWithoutWaiting) {
  ASSERT_EQ(mkfifo((directory_ / "fifo").c_str(), 0600), 0);
  for (const fs::path& other : {directory_.path(), directory_ / "fifo"}) {
    for (const bool read_only : {false, true}) {
      EXPECT_EQ(Database::Open(other, {.read_only = read_only}).status().code(),
                StatusCode::kFailedPrecondition);
    }
  }
}

TEST_F(FileTest, ACommitToADeletedOrReplacedFileIsAnError) {
  OpenTheLog(db());
  fs::remove(path());
  EXPECT_EQ(Put(db(), "key", "lost").code(), StatusCode::kFailedPrecondition);
  const Database replacement = Must(Database::Open(path()));
  EXPECT_EQ(Put(db(), "key", LongValue()).code(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(Get(db(), "log"), "second");
  EXPECT_EQ(Get(replacement, "key"), "absent");
}

TEST_F(FileTest, HandlesThroughLinksShareOneTurnAndOneHistory) {
  fs::create_symlink(path(), directory_ / "soft");
  const Options impatient{.write_timeout = std::chrono::milliseconds(0)};
  Database soft = Must(Database::Open(directory_ / "soft", impatient));
  fs::create_hard_link(path(), directory_ / "hard");
  Database hard = Must(Database::Open(directory_ / "hard", impatient));
  for (int i = 0; i < 10; ++i) {
    Must(Put(i % 2 == 0 ? soft : hard, "key", std::to_string(i)));
    EXPECT_EQ(Get(db(), "key"), std::to_string(i));
  }
  const WriteTxn txn = BeginWrite();
  EXPECT_EQ(soft.BeginWrite().status().code(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(hard.BeginWrite().status().code(), StatusCode::kFailedPrecondition);
}

// Locks on neighbouring commits merge, the kernel names them in any order, and two snapshots of one
// commit share a lock.
TEST_F(FileTest, EverySnapshotOfEveryHandleKeepsItsPages) {
  options_.durability = Durability::kDeferred;
  OpenTheLog(db());
  const Database first = Must(Database::Open(path(), {.read_only = true}));
  const Database second = Must(Database::Open(path(), {.read_only = true}));
  const auto value = [](int i) { return std::string(6000, static_cast<char>(i)); };
  std::vector<std::pair<int, ReadTxn>> snapshots;
  for (int i = 0; i < 120; ++i) {
    Must(Put(db(), "key", value(i)));
    if (i % 5 == 4) continue;
    const Database& reader = i % 7 == 0 ? db() : i / 3 % 2 == 0 ? second : first;
    snapshots.emplace_back(i, Must(reader.BeginRead()));
    Must(reader.BeginRead());
  }
  for (int i = 0; i < 50; ++i) Must(Put(db(), "key", value(-1)));
  for (const auto& [i, snapshot] : snapshots) EXPECT_TRUE(Get(snapshot, "key") == value(i)) << i;
}

TEST_F(FileTest, StatsNameTheOldestSnapshotAndWhatItPins) {
  Must(Put(db(), "key", LongValue()));
  const uint64_t pinned_commit = Must(db().Stats()).latest_commit;
  std::optional<ReadTxn> snapshot =
      Must(Must(Database::Open(path(), {.read_only = true})).BeginRead());
  Must(Put(db(), "key", LongValue('y')));
  const DatabaseStats held = Must(db().Stats());
  EXPECT_EQ(held.commits, 2);
  EXPECT_EQ(held.oldest_snapshot, pinned_commit);
  EXPECT_GE(held.pinned_bytes, LongValue().size());
  EXPECT_EQ(held.file_bytes, fs::file_size(path()));
  EXPECT_FALSE(held.writer_active);

  snapshot.reset();
  const DatabaseStats released = Must(db().Stats());
  EXPECT_EQ(released.oldest_snapshot, std::nullopt);
  EXPECT_EQ(released.pinned_bytes, 0);
  EXPECT_EQ(released.free_bytes, held.free_bytes + held.pinned_bytes);
}

TEST_F(FileTest, ADamagedHeaderHidesNoPinFromTheStats) {
  Must(Put(db(), "key", LongValue()));
  const ReadTxn snapshot = BeginRead();
  Must(Put(db(), "key", LongValue('y')));
  const uint64_t pinned = Must(db().Stats()).pinned_bytes;
  ASSERT_GE(pinned, LongValue().size());
  const std::string whole = FileContent(path());
  for (const size_t header : {0, 1}) {
    std::fstream(path()).seekp(header * kPageSize) << std::string(pager::kSectorSize, '\xff');
    EXPECT_EQ(Must(db().Stats()).pinned_bytes, pinned);
  }
  // So that the file can be checked.
  std::fstream(path()) << whole.substr(0, 2 * kPageSize);
}

TEST_F(FileTest, AnImpossibleTipUnderAnOpenHandleIsDataLoss) {
  Database database = Must(Database::Open(directory_ / "other"));
  pager::Storage storage(pager::RealFileSystem().Open(directory_ / "other", true));
  const pager::CommitState log_without_ring{
      .id = pager::TxnId{1}, .space = {}, .log = {.ring = {}, .salt = 1}};
  const pager::CommitState last_number{.id = pager::kNever, .space = {}, .log = {}};
  for (const pager::CommitState& state : {log_without_ring, last_number}) {
    pager::Publish(storage, pager::Tip::AtCheckpoint(state));
    EXPECT_EQ(Put(database, "key", "value").code(), StatusCode::kDataLoss);
    EXPECT_EQ(database.BeginRead().status().code(), StatusCode::kDataLoss);
  }
}

TEST_F(FileTest, AViewStaysValidWhileTheFileOutgrowsItsMapping) {
  Database database = Must(Database::OpenInMemory());
  Must(Put(database, "key", "value"));
  const ReadTxn snapshot = Must(database.BeginRead());
  const std::string_view view = Must(Must(snapshot.OpenTable("t")).Get("key")).value();
  const std::string block(10 << 20, 'b');
  for (int i = 0; i < 27; ++i) Must(Put(database, std::to_string(i), block));
  EXPECT_EQ(view, "value");
  EXPECT_TRUE(Get(database, "26") == block);
}

TEST_F(FileTest, AnAbortedSpillGivesItsSpaceBack) {
  OpenTheLog(db());
  const uint64_t size = fs::file_size(path());
  WriteTxn txn = BeginWrite();
  Must(Must(txn.OpenTable("t")).Put("key", std::string(5 << 20, 'v')));
  EXPECT_GT(fs::file_size(path()), size);
  txn.Abort();
  EXPECT_EQ(fs::file_size(path()), size);
}

}  // namespace
}  // namespace ortet::test
