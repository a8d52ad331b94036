#include <gtest/gtest.h>

#include "ortet/check.h"
#include "tests/pager/rows.h"
#include "tests/pager/simulated_disk.h"

namespace ortet::test {
namespace {

TEST(OpenTest, ASharedFileSystemIsRefusedByNameUnlessOneMachineUsesIt) {
  SimulatedDisk disk;
  disk.mount.shared_as = "NFS";
  Must(disk.Open({.single_machine = true}));
  for (const bool read_only : {false, true}) {
    const absl::Status status = disk.Open({.read_only = read_only}).status();
    EXPECT_EQ(status.code(), absl::StatusCode::kFailedPrecondition);
    EXPECT_TRUE(std::string(status.message()).contains("is on NFS")) << status;
  }
}

TEST(OpenTest, ABackupMayGoToASharedFileSystem) {
  SimulatedDisk disk;
  SimulatedDisk remote;
  remote.mount.shared_as = "NFS";
  disk.backup_disk = &remote;
  Must(Must(disk.Open()).Backup("/copy"));
  Must(Verify(Must(remote.Open({.single_machine = true}))));
}

TEST(OpenTest, APowerCutWhileAnEmptyFileIsFilledLeavesOneThatOpens) {
  SimulatedDisk disk{std::string()};
  disk.may_harm_headers = false;
  std::mt19937_64 random(1);
  int partial_images = 0;
  disk.fate = [&](const Event&) {
    for (int i = 0; i < 20; ++i) {
      const Image image = disk.CutPower(random);
      partial_images += !image->empty() && *image != disk.cached() ? 1 : 0;
      SimulatedDisk after(image);
      Database database = Must(after.Open());
      Must(Put(database, "key", "value"));
      Must(Verify(database));
    }
    return Fate::kSucceeds;
  };
  Must(disk.Open());
  EXPECT_GT(partial_images, 0);
}

class DeferredCloseTest : public testing::Test {
 protected:
  DeferredCloseTest() {
    OpenTheLog(*database_);
    Must(Put(*database_, "key", "deferred"));
  }

  void FailFlushes() {
    disk_.fate = [](const Event& event) {
      return event.call == Call::kFlush ? Fate::kFails : Fate::kSucceeds;
    };
  }

  SimulatedDisk disk_;
  int reports_ = 0;
  std::function<void()> on_report_ = [] {};
  std::optional<Database> database_ = Must(disk_.Open(
      {.durability = Durability::kDeferred, .on_background_error = [this](const absl::Status&) {
         ++reports_;
         on_report_();
       }}));
};

TEST_F(DeferredCloseTest, FlushesEvenIfATransactionKeepsTheFileOpen) {
  const ReadTxn snapshot = Must(database_->BeginRead());
  Must(database_->Close());
  SimulatedDisk after(disk_.Flushed());
  EXPECT_EQ(Get(Must(after.Open()), "key"), "deferred");
}

TEST_F(DeferredCloseTest, ReturnsAFailedFlushOnce) {
  FailFlushes();
  EXPECT_EQ(database_->Close().code(), absl::StatusCode::kUnavailable);
  Must(database_->Close());
  database_.reset();
  EXPECT_EQ(reports_, 0);
}

TEST_F(DeferredCloseTest, ReturnsAFailureOfItsLastCheckpoint) {
  Must(database_->Sync());
  FailFlushes();
  EXPECT_EQ(database_->Close().code(), absl::StatusCode::kUnavailable);
}

TEST_F(DeferredCloseTest, TellsOfAFlushThatFailedInTheBackground) {
  FailFlushes();
  disk_.RunTasks(0);
  EXPECT_FALSE(database_->Close().ok());
}

TEST_F(DeferredCloseTest, TheDestructorTellsTheHook) {
  FailFlushes();
  database_.reset();
  EXPECT_EQ(reports_, 1);
}

TEST_F(DeferredCloseTest, TheHookMayDestroyTheDatabaseAndIsNotEnteredAgain) {
  on_report_ = [&] { database_.reset(); };
  FailFlushes();
  disk_.RunTasks(0);
  EXPECT_EQ(reports_, 1);
}

}  // namespace
}  // namespace ortet::test
