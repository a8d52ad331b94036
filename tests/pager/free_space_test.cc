#include "pager/space/free_space.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "pager/base/error.h"

namespace ortet::pager {
namespace {

// Only the free space's own pages are ever written, so the file can be as large as it likes.
class FreeSpaceTest : public testing::Test {
 protected:
  void Begin(FreeSpace& space, Placement placement = Placement::kAdjacent) {
    Pins pins;
    pins.Add(state_.id);
    for (const TxnId id : pinned_) pins.Add(id);
    space.Begin({&storage_, state_.page_count}, state_, After(state_.id), pins, placement);
  }

  // Returns how many pages it wrote.
  size_t Commit() {
    const std::span<const Page> pages = space_.Save(state_);
    for (const Page& page : pages) storage_.Write(BytesIn(Number(page.number)), BytesOf(page));
    state_.id = After(state_.id);
    space_.NotePublished(state_);
    return pages.size();
  }

  void ExpectEachPageOnce(const std::vector<Freed>& live) {
    std::map<uint32_t, uint64_t> ends;
    const auto note = [&](PageRun run) { EXPECT_TRUE(ends.emplace(run.first, run.end()).second); };
    for (const Freed& each : live) note(each.run);
    FreeSpace reread;
    Begin(reread);
    reread.Visit({[&](PageNumber page) { note({Number(page), 1}); }, note,
                  [&](const Freed& freed) { note(freed.run); }});
    uint64_t at = kFirstDataPage;
    for (const auto& [first, end] : ends) ASSERT_EQ(first, std::exchange(at, end));
    EXPECT_EQ(at, state_.page_count);
  }

  Storage storage_{NewMemoryFile()};
  CommitState state_;
  FreeSpace space_;
  std::set<TxnId> pinned_;
};

TEST_F(FreeSpaceTest, RandomUseNeverHandsOutAPageThatAPinCanSee) {
  std::mt19937_64 random(1);
  std::vector<Freed> live;
  std::vector<Freed> gone;
  for (int commit = 0; commit < 1500 && !HasFailure(); ++commit) {
    const TxnId id = After(state_.id);
    if (random() % 4 == 0) pinned_.insert(state_.id);
    if (commit % 500 == 499) pinned_.clear();
    if (!pinned_.empty() && random() % 8 == 0) {
      pinned_.erase(std::next(pinned_.begin(), random() % pinned_.size()));
    }
    std::erase_if(gone, [&](const Freed& each) {
      return pinned_.lower_bound(each.birth) == pinned_.lower_bound(each.freed);
    });
    if (random() % 10 == 0) {  // A transaction that aborts.
      Begin(space_);
      space_.TakeRun(3);
    }
    Begin(space_, random() % 20 == 0 ? Placement::kLowest : Placement::kAdjacent);
    const uint64_t steps = random() % 20 == 0 ? 400 : random() % 12;
    const uint64_t percent_freeing = commit % 300 < 200 ? 40 : 70;
    for (uint64_t step = 0; step < steps; ++step) {
      if (!live.empty() && random() % 100 < percent_freeing) {
        std::swap(live[random() % live.size()], live.back());
        const Freed freed{live.back().run, live.back().birth, id};
        if (freed.birth == id) {
          space_.Return(freed.run);
        } else {
          space_.Free(freed.run, freed.birth);
          gone.push_back(freed);
        }
        live.pop_back();
        continue;
      }
      // The longest runs take the map to three levels.
      const uint64_t longest = random() % 100 == 0 ? 1'500'000 : random() % 2 == 0 ? 100 : 1;
      const PageRun run = space_.TakeRun(1 + random() % longest);
      for (const Freed& each : gone) {
        ASSERT_TRUE(run.end() <= each.run.first || each.run.end() <= run.first);
      }
      live.push_back({run, id, {}});
    }
    Commit();
    if (commit % 25 == 0) ExpectEachPageOnce(live);
  }

  pinned_.clear();
  Begin(space_);
  for (const Freed& each : live) space_.Free(each.run, each.birth);
  Commit();
  for (int round = 0; round < 4; ++round) {
    Begin(space_, Placement::kLowest);
    Commit();
  }
  ExpectEachPageOnce({});
  EXPECT_LT(state_.page_count, 100);
}

TEST_F(FreeSpaceTest, ASmallCommitWritesLittleAmongAMillionFragments) {
  constexpr uint32_t kFragments = 1'000'000;
  Begin(space_);
  const PageRun all = space_.TakeRun(2 * kFragments);
  for (uint32_t i = 0; i < kFragments; ++i) space_.Return({all.first + 2 * i, 1});
  Commit();

  constexpr size_t kCommits = 1000;
  size_t written = 0;
  std::vector<PageNumber> previous;
  for (size_t commit = 0; commit < kCommits; ++commit) {
    Begin(space_);
    for (const PageNumber page : previous) space_.Free({Number(page), 1}, state_.id);
    previous = {space_.TakePage(3), space_.TakePage(2)};
    space_.TakePage(1);
    written += Commit();
  }
  EXPECT_LT(written, kCommits * 5 / 4);
  EXPECT_LT(state_.page_count, all.end() + 100);
}

TEST_F(FreeSpaceTest, ARootThatCountsFreePagesButNoRunIsDamage) {
  SpacePages forger;
  forger.reserved = {PageNumber{kFirstDataPage}};
  state_.space = forger.Store(SpaceRole::kRoot, 0, BytesOf(FreeMap::Link{{}, {.free = 5}}));
  state_.page_count = 10;
  storage_.Write(BytesIn(kFirstDataPage), BytesOf(forger.stored.front()));
  Begin(space_);
  EXPECT_THROW(space_.TakePage(1), Error);
}

TEST_F(FreeSpaceTest, APageFreedTwiceIsDamageAndNothingIsSaved) {
  Begin(space_);
  const PageRun run = space_.TakeRun(100);
  space_.Return(run);
  EXPECT_THROW(space_.Return(run), Error);
  EXPECT_THROW(Commit(), Error);
}

}  // namespace
}  // namespace ortet::pager
