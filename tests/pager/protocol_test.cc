// The rules of the commit protocol that a simulated disk can show. See also process_test.cc.
#include <gtest/gtest.h>

#include "ortet/check.h"
#include "pager/base/format.h"
#include "pager/os/file_lock.h"
#include "tests/pager/rows.h"
#include "tests/pager/simulated_disk.h"

namespace ortet::test {
namespace {

using absl::StatusCode;
using pager::kPageSize;

constexpr uint64_t kTipOffset = pager::kTipPage * kPageSize;
const Options kDeferred{.durability = Durability::kDeferred};

bool IsFlush(const Event& event, FlushOf flush) {
  return event.call == Call::kFlush && event.flush == flush;
}

// Opens the image, checks it, and reads one key.
std::string Recovered(const Image& image, std::string_view key) {
  SimulatedDisk disk(image);
  const Database database = Must(disk.Open());
  Must(Verify(database));
  return Get(database, key);
}

// Changes a payload where it lies in the log, which is the one place where `key` precedes it.
void SpoilRecord(std::string& image, const std::string& key, const std::string& value) {
  const size_t at = image.find(key + static_cast<char>(value.size()) + value);
  ASSERT_NE(at, std::string::npos);
  image[at] ^= 1;
}

class ProtocolTest : public testing::Test {
 protected:
  Database OpenWithLog(const Options& options = {}) {
    Database database = Must(disk_.Open(options));
    OpenTheLog(database);
    return database;
  }

  void Once(FlushOf flush, Fate fate) {
    disk_.fate = [flush, fate](const Event& event) mutable {
      return IsFlush(event, flush) ? std::exchange(fate, Fate::kSucceeds) : Fate::kSucceeds;
    };
  }

  SimulatedDisk disk_;
};

TEST_F(ProtocolTest, ASmallCommitCostsOneFlushOfOneShortRange) {
  Database database = OpenWithLog();
  std::vector<Event> flushes;
  disk_.fate = [&](const Event& event) {
    if (event.call == Call::kFlush) flushes.push_back(event);
    return Fate::kSucceeds;
  };
  Must(Put(database, "key", "value"));
  disk_.fate = [](const Event&) { return Fate::kSucceeds; };
  ASSERT_EQ(flushes.size(), 1);
  EXPECT_LE(flushes[0].range.size, 128);
  EXPECT_EQ(Recovered(disk_.Flushed(), "key"), "value");
}

TEST_F(ProtocolTest, TheNextWriterAdoptsAndFlushesARecordThatWasNeverPublished) {
  Database survivor = OpenWithLog();
  Database victim = Must(disk_.Open());
  Once(FlushOf::kLog, Fate::kKillsProcess);
  EXPECT_FALSE(Put(victim, "key", "orphan").ok());
  EXPECT_EQ(Get(survivor, "key"), "absent");
  EXPECT_EQ(Get(Must(survivor.BeginWrite()), "key"), "orphan");
  EXPECT_EQ(Get(survivor, "key"), "orphan");
  EXPECT_EQ(Recovered(disk_.Flushed(), "key"), "orphan");
}

TEST_F(ProtocolTest, TheNextWriterAdoptsAndFlushesAHeaderThatWasNeverPublished) {
  Database survivor = OpenWithLog();
  Database victim = Must(disk_.Open());
  Once(FlushOf::kFirstHeader, Fate::kKillsProcess);
  EXPECT_FALSE(Put(victim, "key", LongValue()).ok());
  EXPECT_EQ(Get(survivor, "key"), "absent");
  EXPECT_TRUE(Get(Must(survivor.BeginWrite()), "key") == LongValue());
  EXPECT_TRUE(Recovered(disk_.Flushed(), "key") == LongValue());
}

TEST_F(ProtocolTest, ATipThatReachedTheDiskWithoutItsPagesIsNotTrusted) {
  Database database = OpenWithLog();
  Must(Put(database, "key", "value"));
  Image image = disk_.Flushed();
  image->replace(kTipOffset, kPageSize, disk_.cached().substr(kTipOffset, kPageSize));
  EXPECT_EQ(Recovered(image, "key"), "value");
  EXPECT_EQ(Get(Must(SimulatedDisk(image).Open({.read_only = true})), "key"), "value");
}

TEST_F(ProtocolTest, OpeningWritesNothingBesideAVoucherOrAfterACleanClose) {
  std::optional<Database> first = OpenWithLog();
  Must(Put(*first, "key", "value"));
  for (int round = 0; round < 2; ++round) {
    const Database second = Must(disk_.Open());
    EXPECT_EQ(Get(second, "key"), "value");
    EXPECT_EQ(Must(second.Stats()).bytes_written, 0);
    EXPECT_EQ(Must(second.Stats()).flushes, 0);
    first.reset();
  }
}

TEST_F(ProtocolTest, AReadOnlyHandleReplaysPrivatelyAndFollowsALaterWriter) {
  Database crashed = OpenWithLog();
  Must(Put(crashed, "key", "logged"));
  SimulatedDisk disk(disk_.Flushed());
  const Database reader = Must(disk.Open({.read_only = true}));
  const ReadTxn early = Must(reader.BeginRead());
  Must(Verify(reader));

  Database writer = Must(disk.Open());
  EXPECT_GT(Must(writer.Stats()).flushes, 0) << "the reader vouched, so nothing was recovered";
  for (const char fill : {'a', 'b', 'c'}) Must(Put(writer, "log", LongValue(fill)));
  Must(Put(writer, "key", "later"));
  EXPECT_EQ(Get(reader, "key"), "later");
  EXPECT_EQ(Get(early, "key"), "logged");
  EXPECT_EQ(Get(early, "log"), "second");
}

TEST_F(ProtocolTest, APrivateReplayStartsAgainIfTheCheckpointMoves) {
  Database crashed = OpenWithLog();
  Must(Put(crashed, "key", "logged"));
  SimulatedDisk disk(disk_.Flushed());
  bool interrupted = false;
  disk.fate = [&](const Event& event) {
    const bool reads_log = event.call == Call::kRead && event.range.size > kPageSize;
    if (event.process == 0 && reads_log && !std::exchange(interrupted, true)) {
      Database writer = Must(disk.Open());
      OpenTheLog(writer);
      Must(Put(writer, "key", "later"));
      disk.Kill(disk.last_process());
    }
    return Fate::kSucceeds;
  };
  const Database reader = Must(disk.Open({.read_only = true}));
  EXPECT_TRUE(interrupted);
  EXPECT_EQ(Get(reader, "key"), "later");
}

TEST_F(ProtocolTest, ASyncCommitAlsoFlushesEarlierDeferredRecords) {
  Database deferring = OpenWithLog(kDeferred);
  Database syncing = Must(disk_.Open());
  Must(Put(deferring, "early", std::string(3000, 'e')));
  EXPECT_EQ(Recovered(disk_.Flushed(), "early"), "absent");
  Must(Put(syncing, "late", "value"));
  EXPECT_EQ(Recovered(disk_.Flushed(), "late"), "value");

  Must(Put(deferring, "last", "value"));
  Must(Must(syncing.BeginWrite()).Commit());
  EXPECT_EQ(Recovered(disk_.Flushed(), "last"), "value");
}

TEST_F(ProtocolTest, ADeferredCommitSurvivesAKillAndIsFlushedByTimerOrSync) {
  Database database = OpenWithLog(kDeferred);
  Must(Put(database, "key", "timer"));
  EXPECT_EQ(Recovered(disk_.Flushed(), "key"), "absent");
  EXPECT_EQ(Recovered(std::string(disk_.cached()), "key"), "timer");
  disk_.RunTasks(0);
  EXPECT_EQ(Recovered(disk_.Flushed(), "key"), "timer");
  Must(Put(database, "key", "sync"));
  Must(database.Sync());
  EXPECT_EQ(Recovered(disk_.Flushed(), "key"), "sync");
}

TEST_F(ProtocolTest, AWholeRecordBehindATornOneNeverComesBack) {
  Database database = OpenWithLog(kDeferred);
  Must(Put(database, "torn", "value"));
  Must(Put(database, "stale", "value"));
  Must(database.Sync());
  Image image = disk_.Flushed();
  SpoilRecord(*image, "torn", "value");

  // The same commit again puts a record of the same size just before the stale one.
  SimulatedDisk disk(image);
  Database recovered = Must(disk.Open());
  EXPECT_EQ(Get(recovered, "torn"), "absent");
  OpenTheLog(recovered);
  Must(Put(recovered, "torn", "value"));
  Must(recovered.BeginWrite());
  ASSERT_NE(disk.Flushed()->find("stale"), std::string::npos);
  EXPECT_EQ(Get(recovered, "stale"), "absent");
  EXPECT_EQ(Recovered(disk.Flushed(), "torn"), "value");
  EXPECT_EQ(Recovered(disk.Flushed(), "stale"), "absent");
}

TEST_F(ProtocolTest, ABadRecordIsDamageOnlyIfALaterOneSaysItWasDurable) {
  Database database = OpenWithLog();
  Must(Put(database, "early", "value"));
  Must(Put(database, "last", "value"));
  Image torn = disk_.Flushed();
  SpoilRecord(*torn, "last", "value");
  EXPECT_EQ(Recovered(torn, "early"), "value");
  EXPECT_EQ(Recovered(torn, "last"), "absent");

  Image damaged = disk_.Flushed();
  SpoilRecord(*damaged, "early", "value");
  for (const bool read_only : {false, true}) {
    SimulatedDisk disk(damaged);
    const absl::Status status = disk.Open({.read_only = read_only}).status();
    EXPECT_EQ(status.code(), StatusCode::kDataLoss);
    EXPECT_NE(status.message().find("log record"), std::string::npos) << status;
    EXPECT_TRUE(disk.cached() == *damaged);
  }
}

TEST_F(ProtocolTest, EitherHeaderAloneOpensTheFile) {
  Database database = OpenWithLog();
  Must(Put(database, "key", "value"));
  for (const size_t header : {0, 1}) {
    Image image = disk_.Flushed();
    image->replace(header * kPageSize, kPageSize, kPageSize, '\0');
    EXPECT_EQ(Recovered(image, "key"), "value");
    EXPECT_EQ(Get(Must(SimulatedDisk(image).Open({.read_only = true})), "key"), "value");
  }
}

TEST_F(ProtocolTest, AfterAFailedFlushNoHandleWritesUntilAnOpenRecovers) {
  Database failing = OpenWithLog();
  Database other = Must(disk_.Open());
  Must(Put(failing, "key", "acknowledged"));
  const ReadTxn snapshot = Must(other.BeginRead());
  Once(FlushOf::kLog, Fate::kFindsDiskFull);
  EXPECT_EQ(Put(failing, "unsure", "value").code(), StatusCode::kResourceExhausted);

  const uint64_t flushes = Must(failing.Stats()).flushes;
  for (Database* database : {&failing, &other}) {
    EXPECT_EQ(database->BeginWrite().status().code(), StatusCode::kFailedPrecondition);
    EXPECT_EQ(database->Sync().code(), StatusCode::kFailedPrecondition);
    EXPECT_EQ(Get(*database, "key"), "acknowledged");
  }
  EXPECT_EQ(Must(failing.Stats()).flushes, flushes);

  Database reopened = Must(disk_.Open());
  for (int i = 0; i < 20; ++i) Must(Put(reopened, "key", std::to_string(i)));
  EXPECT_EQ(other.BeginWrite().status().code(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(Get(other, "key"), "19");
  EXPECT_EQ(Get(snapshot, "key"), "acknowledged");
  EXPECT_EQ(Recovered(disk_.Flushed(), "key"), "19");
}

TEST_F(ProtocolTest, AFailedFlushIsRecoveredFromEvenIfTheFileRefusesTheCounter) {
  Database failing = OpenWithLog();
  Must(Put(failing, "key", "acknowledged"));
  bool broken = false;
  disk_.fate = [&](const Event& event) {
    broken |= IsFlush(event, FlushOf::kPages);
    const bool changes = event.call == Call::kFlush || event.call == Call::kWrite;
    return event.process == 0 && broken && changes ? Fate::kFails : Fate::kSucceeds;
  };
  EXPECT_FALSE(Put(failing, "long", LongValue()).ok());
  Database reopened = Must(disk_.Open());
  disk_.fate = [](const Event&) { return Fate::kSucceeds; };
  EXPECT_GT(Must(reopened.Stats()).flushes, 0);
  Must(Must(reopened.BeginWrite()).Commit());
  EXPECT_EQ(Recovered(disk_.Flushed(), "key"), "acknowledged");
}

TEST_F(ProtocolTest, AnUnreadableHeaderCountsAsDamaged) {
  OpenWithLog();
  for (const uint64_t offset : {uint64_t{0}, kPageSize}) {
    disk_.fate = [=](const Event& event) {
      return event.call == Call::kRead && event.range.offset == offset ? Fate::kFails
                                                                       : Fate::kSucceeds;
    };
    EXPECT_EQ(Get(Must(disk_.Open()), "log"), "second");
  }
}

TEST_F(ProtocolTest, APrivateViewTakesInRecordsThatCameAfterIt) {
  Database crashed = OpenWithLog();
  SimulatedDisk disk(disk_.Flushed());
  // The writer arrives just after the reader has looked for a voucher.
  std::optional<Database> writer;
  int looks = 0;
  disk.fate = [&](const Event& event) {
    if (event.process == 0 && looks == 1 && !writer) OpenTheLog(writer.emplace(Must(disk.Open())));
    if (event.process == 0 && event.range.offset == pager::locks::kVoucher.offset) ++looks;
    return Fate::kSucceeds;
  };
  const Database reader = Must(disk.Open({.read_only = true}));
  Must(Put(writer.value(), "key", "later"));
  disk.Kill(1);
  EXPECT_EQ(Get(reader, "key"), "later");
}

TEST_F(ProtocolTest, AFailedBackgroundFlushReachesTheHookWhichMayReopen) {
  std::optional<Database> database;
  std::vector<StatusCode> errors;
  Options options = kDeferred;
  options.on_background_error = [&](const absl::Status& status) {
    errors.push_back(status.code());
    EXPECT_EQ(database->BeginWrite().status().code(), StatusCode::kFailedPrecondition);
    database = Must(disk_.Open());
  };
  database = OpenWithLog(options);
  Must(Put(*database, "key", "value"));
  Once(FlushOf::kLog, Fate::kFails);
  disk_.RunTasks(0);
  EXPECT_EQ(errors, std::vector{StatusCode::kUnavailable});
  Must(Put(*database, "key", "again"));
}

TEST_F(ProtocolTest, RecoveryReadsTheLogAndLittleElse) {
  Database database = Must(disk_.Open());
  for (int i = 0; i < 20; ++i) Must(Put(database, std::to_string(i), LongValue()));
  OpenTheLog(database);
  Must(Put(database, "key", "value"));
  // If recovery touched a long value, it would find it damaged.
  Image image = disk_.Flushed();
  for (size_t at = 0; (at = image->find(std::string(kPageSize, 'x'), at)) != std::string::npos;) {
    image->replace(at, kPageSize, kPageSize, 'y');
  }
  SimulatedDisk disk(image);
  uint64_t bytes_read = 0;
  disk.fate = [&](const Event& event) {
    if (event.call == Call::kRead) bytes_read += event.range.size;
    return Fate::kSucceeds;
  };
  const Database recovered = Must(disk.Open());
  EXPECT_EQ(Get(recovered, "key"), "value");
  EXPECT_LT(bytes_read, image->size() / 8);
}

}  // namespace
}  // namespace ortet::test
