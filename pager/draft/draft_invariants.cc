// What always holds of a draft's frames, eras and savepoints.
#ifndef NDEBUG

#include <bit>
#include <cassert>
#include <vector>

#include "pager/draft/draft.h"

namespace ortet::pager {

bool Draft::InvariantsHold() const {
  assert(oldest_writable_ >= 1 && oldest_writable_ <= era_);
  assert(has_savepoint() || (made_.empty() && kept_.empty() && placed_runs_.empty()));
  assert(budget_pages_ <= full_budget_);

  // A forged tree can give up one page twice.
  if (!space_.is_self_made()) return true;
  // A large draft is checked ever more seldom, so that many savepoints do not take quadratic time.
  constexpr size_t kLarge = 512;
  const bool is_large = frame_count_ + kept_.size() + placed_runs_.size() > kLarge;
  if (is_large && has_savepoint() && !std::has_single_bit(era_)) return true;

  // Each frame is in one state: free, discarded, kept for a rollback, or dirty.
  std::vector<bool> listed(frame_count_);
  const auto list_once = [&](uint32_t frame) {
    assert(frame < frame_count_ && !listed[frame]);
    listed[frame] = true;
  };
  for (const auto* unused : {&free_frames_, &discarded_frames_}) {
    for (const uint32_t frame : *unused) {
      list_once(frame);
      assert(frame_eras_[frame] == 0);
    }
  }
  size_t kept_frames = 0;
  for (const Owned owned : kept_) {
    assert(EraOf(owned) != 0 && EraOf(owned) < oldest_writable_);
    if (owned.count != 0) continue;
    list_once(owned.first);
    ++kept_frames;
  }
  assert(kept_frames == kept_frames_);
  size_t dirty_frames = 0;
  for (uint32_t frame = 0; frame < frame_count_; ++frame) {
    assert(frame_eras_[frame] <= era_);
    if (!listed[frame] && frame_eras_[frame] != 0) ++dirty_frames;
  }
  assert(dirty_frames == dirty_pages_);

  for (const auto& [first, run] : placed_runs_) {
    assert(run.era > 1 && run.era <= era_);
    assert((PageRun{first, run.count}.IsDataWithin(space_.page_count())));
  }
  return true;
}

}  // namespace ortet::pager

#endif
