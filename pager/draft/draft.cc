#include "pager/draft/draft.h"

#include <algorithm>
#include <cassert>
#include <ranges>

#include "pager/base/checksum.h"
#include "pager/base/error.h"

namespace ortet::pager {
namespace {

// With less, a transaction would spill at every operation.
constexpr size_t kMinBudgetPages = 16;

// Under a limit on address space, a transaction spills once it holds a sixteenth of it.
size_t BudgetPages(const Draft::Plan& plan) {
  const uint64_t limit = plan.files.file->mappings().address_limit().value_or(UINT64_MAX);
  return std::max(std::min<uint64_t>(plan.memory_budget, limit / 16) / kPageSize, kMinBudgetPages);
}

}  // namespace

Draft::Draft(Plan plan, FreeSpace& space)
    : MappedPages(MappedReader::Trust::kOwn),
      space_(space),
      base_(plan.base),
      placement_(plan.placement),
      full_budget_(BudgetPages(plan)),
      buffer_(plan.files.for_new_pages()) {
  assert(plan.id > base_.id && plan.pins.Has(base_.id));
  root_ = base_.root;
  id_ = plan.id;
  budget_pages_ = full_budget_;
  Attach(plan.files);
  space.Begin(plan.files, base_, id_, std::move(plan.pins), placement_);
}

std::string_view Draft::ReadExtent(const ExtentRef& ref) const {
  if (buffer_.Holds(ref.first)) buffer_.Write();
  return MappedPages::ReadExtent(ref);
}

std::string_view Draft::ConfirmExtent(const ExtentRef& ref) const {
  if (buffer_.Holds(ref.first)) buffer_.Write();
  return MappedPages::ConfirmExtent(ref);
}

const Page& Draft::Verify(PageRef ref, Validator validate) const {
  if (buffer_.Holds(ref.page)) buffer_.Write();
  return MappedPages::Verify(ref, validate);
}

Page* Draft::Writable(PageRef ref) {
  return IsInArena(ref) && frame_eras_[FrameOf(ref)] >= oldest_writable_ ? &DirtyPage(ref)
                                                                         : nullptr;
}

Page& Draft::Allocate(PageRef& ref) {
  uint32_t frame = frame_count_;
  if (free_frames_.empty()) {
    if (frame_count_ == frame_eras_.size()) frame_eras_.resize(std::max(2 * frame_count_, 16U));
    if (frame_count_ % Chunks::kPages == 0) arena_.Add();
    dirty_chunks_ = arena_.list();
    ++frame_count_;
  } else {
    frame = free_frames_.back();
    free_frames_.pop_back();
  }
  assert(frame_eras_[frame] == 0 || !space_.is_self_made());
  NoteMade({frame, 0});
  frame_eras_[frame] = era_;
  ++dirty_pages_;
  ref = RefToFrame(frame);
  return DirtyPage(ref);
}

void Draft::Free(PageRef ref, const Page& page) {
  if (IsInArena(ref)) return GiveUp({FrameOf(ref), 0});
  const TxnId birth = page.birth;
  reader_.ConfirmContent(ref, page);
  // A stale sector of an inner page may still lead here. Only leaves are forgotten, since snapshots
  // of the base go on reading the pages above them.
  if (page.level == 0) reader_.NoteFreed(ref.page);
  FreeRun({Number(ref.page), 1}, birth);
}

void Draft::FreeExtent(const ExtentRef& ref) {
  files().Holding(ref);
  FreeRun({Number(ref.first), static_cast<uint32_t>(ref.pages())}, ref.birth);
}

void Draft::FreeRun(PageRun run, TxnId birth) {
  if (birth == id_) return GiveUp({run.first, run.count});
  if (birth > base_.id) ThrowDamage(PageNumber{run.first}, "it is newer than the commit it is in");
  if (!freed_.empty() && !has_savepoint() && freed_.back().birth == birth &&
      freed_.back().run.end() == run.first) {
    freed_.back().run.count += run.count;
  } else {
    freed_.push_back({run, birth, id_});
  }
}

PageRef Draft::Seal(PageRef ref) {
  assert(Writable(ref) != nullptr || !space_.is_self_made());
  Page& page = DirtyPage(ref);
  const PageNumber number = space_.TakePage(dirty_pages_);
  NoteMade({Number(number), 1});
  sealed_.push_back(&page);
  Discard({FrameOf(ref), 0});
  return SealPage(page, number, id_);
}

void Draft::WriteSealed() {
  MapNewPages();
  for (const Page* page : sealed_) reader_.NoteWritten(*page);
  if (sealed_.size() <= kSmallCommitPages) {
    // The last few wait for the free space's page, which usually lies right after them.
    for (const Page* page : sealed_) buffer_.Add({Number(page->number), 1}, BytesOf(*page));
  } else {
    buffer_.Write();
    files().for_new_pages().WritePages(sealed_);
  }
  sealed_.clear();
  ReuseDiscardedFrames();
}

ExtentRef Draft::AddExtent(std::string_view bytes) {
  assert(!bytes.empty());
  ExtentRef ref{{}, ExtentChecksum(bytes), bytes.size(), id_};
  const PageRun run = space_.TakeRun(ref.pages());
  NoteMade({run.first, run.count});
  ref.first = PageNumber{run.first};
  buffer_.Add(run, bytes);
  MapNewPages();
  reader_.NoteWritten(ref);
  return ref;
}

void Draft::MapNewPages() {
  if (space_.page_count() > files().page_count) Grow(space_.page_count());
}

Draft::Era Draft::EraOf(Owned owned) const {
  if (owned.count == 0) return frame_eras_[owned.first];
  const auto placed = placed_runs_.find(owned.first);
  return placed == placed_runs_.end() ? 1 : placed->second.era;
}

void Draft::NoteMade(Owned owned) {
  if (!has_savepoint()) return;
  made_.push_back(owned);
  if (owned.count != 0) placed_runs_[owned.first] = {era_, owned.count};
}

void Draft::GiveUp(Owned owned) {
  assert(EraOf(owned) != 0 || !space_.is_self_made());
  if (EraOf(owned) >= oldest_writable_) return Discard(owned);
  kept_.push_back(owned);
  CountKept(owned, 1);
}

// A kept frame cannot be spilled, so it comes off the budget instead of counting towards it.
void Draft::CountKept(Owned owned, int change) {
  if (owned.count != 0) return;
  kept_frames_ += change;
  dirty_pages_ -= change;
  budget_pages_ = std::max(full_budget_ - std::min(kept_frames_, full_budget_), full_budget_ / 8);
}

void Draft::Discard(Owned owned) {
  if (owned.count == 0) {
    discarded_frames_.push_back(owned.first);
    frame_eras_[owned.first] = 0;
    --dirty_pages_;
  } else {
    discarded_runs_.push_back({owned.first, owned.count});
    placed_runs_.erase(owned.first);
  }
  has_discards_ = true;
}

void Draft::ReuseDiscardedFrames() {
  free_frames_.append_range(std::views::reverse(discarded_frames_));
  discarded_frames_.clear();
}

void Draft::ReuseDiscards() {
  ReuseDiscardedFrames();
  for (; !discarded_runs_.empty(); discarded_runs_.pop_back()) {
    space_.Return(discarded_runs_.back());
  }
  has_discards_ = false;
}

Transaction::Savepoint Draft::SetSavepoint() {
  assert(sealed_.empty());
  const Era outer = std::exchange(oldest_writable_, ++era_);
  return {era_, outer, made_.size(), kept_.size(), freed_.size()};
}

void Draft::RollBackTo(const Savepoint& to) {
  assert(to.era <= oldest_writable_ && to.made <= made_.size());
  assert(to.kept <= kept_.size() && to.freed <= freed_.size());
  oldest_writable_ = to.era;
  sealed_.clear();
  freed_.resize(to.freed);
  for (const Owned owned : std::span(kept_).subspan(to.kept)) CountKept(owned, -1);
  kept_.resize(to.kept);
  // What has been discarded already has an earlier era, and is skipped. If its place was taken
  // again, the run there may have another length.
  for (Owned owned : std::span(made_).subspan(to.made)) {
    if (EraOf(owned) < to.era) continue;
    if (owned.count != 0) owned.count = placed_runs_.at(owned.first).count;
    Discard(owned);
  }
  made_.resize(to.made);
  assert(InvariantsHold());
}

void Draft::Release(const Savepoint& savepoint) {
  assert(savepoint.era <= oldest_writable_ && savepoint.kept <= kept_.size());
  assert(InvariantsHold());
  oldest_writable_ = savepoint.outer_era;
  const auto unneeded =
      std::partition(kept_.begin() + savepoint.kept, kept_.end(),
                     [&](Owned owned) { return EraOf(owned) < oldest_writable_; });
  for (const Owned owned : std::span(unneeded, kept_.end())) {
    CountKept(owned, -1);
    Discard(owned);
  }
  kept_.erase(unneeded, kept_.end());
  if (has_savepoint()) return;
  made_.clear();
  placed_runs_.clear();
}

void Draft::Commit(const Root&, std::optional<std::string_view>, Durability) {
  throw Error(absl::StatusCode::kInternal, "a replay tried to commit");
}

CommitState Draft::Finish(const Root& root) {
  assert(!has_savepoint() && sealed_.empty() && InvariantsHold());
  assert(dirty_pages_ == 0 || !space_.is_self_made());
  ReuseDiscards();
  for (const Freed& freed : freed_) space_.Free(freed.run, freed.birth);
  CommitState commit = base_;
  commit.id = id_;
  commit.root = root;
  for (const Page& page : space_.Save(commit)) buffer_.Add({Number(page.number), 1}, BytesOf(page));
  buffer_.Write();
  return commit;
}

}  // namespace ortet::pager
