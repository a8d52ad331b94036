// ORTET_CRASH_IMAGES=N checks N images, and ORTET_CRASH_SEED=S starts from another workload.
#include <gtest/gtest.h>

#include <iostream>
#include <map>

#include "tests/engine/must.h"
#include "tests/engine/setting.h"
#include "tests/pager/workload.h"

namespace ortet::test {
namespace {

// Runs workloads in which processes die, and cuts the power before each flush and after each step.
class Campaign {
 public:
  explicit Campaign(std::optional<FlushOf> left_out = std::nullopt) : left_out_(left_out) {}

  // Returns the first loss, if there is one.
  std::string Run(uint64_t first_seed, uint64_t wanted_images) {
    for (uint64_t seed = first_seed; loss_.empty() && images < wanted_images; ++seed) {
      RunWorkload(seed);
      if (!loss_.empty()) return "seed " + std::to_string(seed) + ": " + loss_;
    }
    return "";
  }

  uint64_t images = 0;
  uint64_t kills = 0;
  uint64_t background_checkpoints = 0;
  std::map<FlushOf, uint64_t> flushes;

 private:
  void RunWorkload(uint64_t seed) {
    constexpr int kSteps = 150;
    random_.seed(seed);
    SimulatedDisk disk;
    Workload workload(disk, seed, [&](const Event& event) {
      if (event.call == Call::kFlush) {
        ++flushes[event.flush];
        CutPower(disk, workload, 2);
      }
      return FateOf(event);
    });
    for (int step = 0; step < kSteps && loss_.empty(); ++step) {
      workload.Step();
      CutPower(disk, workload, 1);
    }
    workload.CloseAll();
    CutPower(disk, workload, 1);
    background_checkpoints += workload.background_checkpoints();
  }

  Fate FateOf(const Event& event) {
    // Any call may be a process's last, but those within a checkpoint are rare and matter most.
    const bool is_flush = event.call == Call::kFlush;
    const bool in_checkpoint = is_flush ? event.flush != FlushOf::kLog
                                        : event.call == Call::kWrite && event.range.offset < 8192;
    if (random_() % (in_checkpoint ? 25 : 300) == 0) {
      ++kills;
      return Fate::kKillsProcess;
    }
    return is_flush && event.flush == left_out_ ? Fate::kIsSkipped : Fate::kSucceeds;
  }

  void CutPower(const SimulatedDisk& disk, const Workload& workload, int times) {
    for (int i = 0; i < times && loss_.empty(); ++i) {
      loss_ = FindLoss(disk.CutPower(random_), workload.allowed(), random_, images);
    }
  }

  const std::optional<FlushOf> left_out_;
  std::mt19937_64 random_;
  std::string loss_;
};

TEST(PowerCutTest, EveryImageOpensSoundAndHoldsAllThatWasAcknowledged) {
  Campaign campaign;
  EXPECT_EQ(campaign.Run(Setting("ORTET_CRASH_SEED", 0), Setting("ORTET_CRASH_IMAGES", 10'000)),
            "");
  std::cout << campaign.images << " images, " << campaign.kills << " processes killed, "
            << campaign.background_checkpoints << " background checkpoints\n";
  EXPECT_GT(campaign.kills, 0);
  EXPECT_GT(campaign.background_checkpoints, 0);
  EXPECT_EQ(campaign.flushes.size(), 6);
}

class FlushLeftOutTest : public testing::TestWithParam<std::pair<const char*, FlushOf>> {};

TEST_P(FlushLeftOutTest, IsReportedAsALoss) {
  Campaign campaign(GetParam().second);
  const std::string loss = campaign.Run(0, 30'000);
  std::cout << "after " << campaign.images << " images, " << loss.substr(0, 200) << "\n";
  EXPECT_NE(loss, "");
}

INSTANTIATE_TEST_SUITE_P(Each, FlushLeftOutTest,
                         testing::Values(std::pair("Name", FlushOf::kName),
                                         std::pair("Pages", FlushOf::kPages),
                                         std::pair("Log", FlushOf::kLog),
                                         std::pair("FirstHeader", FlushOf::kFirstHeader),
                                         std::pair("SecondHeader", FlushOf::kSecondHeader),
                                         std::pair("InheritedHeaders", FlushOf::kInheritedHeaders)),
                         [](const auto& info) { return info.param.first; });

constexpr int kFaultySteps = 50;

uint64_t FirstSeedWithABackgroundCheckpoint() {
  constexpr uint64_t kSeeds = 500;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    SimulatedDisk disk;
    Workload workload(disk, seed, [](const Event&) { return Fate::kSucceeds; });
    for (int step = 0; step < kFaultySteps; ++step) workload.Step();
    if (workload.background_checkpoints() != 0) return seed;
  }
  throw std::logic_error("no workload reaches a background checkpoint");
}

// Returns false if the workload makes fewer calls than `n`.
bool TryFaultAt(uint64_t n, Fate fault, uint64_t seed) {
  constexpr int kStepsAfterFault = 8;
  SimulatedDisk disk;
  uint64_t calls = 0;
  Workload workload(disk, seed,
                    [&](const Event&) { return ++calls == n ? fault : Fate::kSucceeds; });
  std::mt19937_64 random(n);
  uint64_t images = 0;
  const auto expect_no_loss = [&](const Image& image) {
    EXPECT_EQ(FindLoss(image, workload.allowed(), random, images), "");
  };
  for (int step = 0; step < kFaultySteps && calls < n; ++step) workload.Step();
  if (calls < n) return false;
  expect_no_loss(disk.CutPower(random));
  for (int step = 0; step < kStepsAfterFault; ++step) workload.Step();
  expect_no_loss(disk.CutPower(random));
  workload.CommitForSure();
  expect_no_loss(disk.Flushed());
  return true;
}

class NthCallTest : public testing::TestWithParam<std::pair<const char*, Fate>> {};

TEST_P(NthCallTest, LosesNothingAndWritingResumes) {
  const uint64_t seed = FirstSeedWithABackgroundCheckpoint();
  uint64_t n = 1;
  for (; !HasFailure(); ++n) {
    SCOPED_TRACE(n);
    if (!TryFaultAt(n, GetParam().second, seed)) break;
  }
  std::cout << n - 1 << " calls\n";
  EXPECT_GT(n, kFaultySteps);
}

INSTANTIATE_TEST_SUITE_P(ForEveryN, NthCallTest,
                         testing::Values(std::pair("Fails", Fate::kFails),
                                         std::pair("FindsDiskFull", Fate::kFindsDiskFull),
                                         std::pair("KillsProcess", Fate::kKillsProcess)),
                         [](const auto& info) { return info.param.first; });

}  // namespace
}  // namespace ortet::test
