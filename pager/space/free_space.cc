#include "pager/space/free_space.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <exception>

#include "absl/cleanup/cleanup.h"
#include "pager/base/error.h"

namespace ortet::pager {
namespace {

constexpr size_t kMaxSpareRuns = 64;
constexpr uint32_t kMaxSpareRunLength = 16;
constexpr uint32_t kRefillPages = 48;
constexpr uint32_t kManyFreePages = 128;

// How many pages of pending lists are read by every transaction, and by one that has run out.
constexpr size_t kListPagesAtFirst = 4;
constexpr size_t kListPagesOnDemand = 16;

// A large transaction leaves a gap before what it adds, so the commit that erases it all has
// somewhere other than the end of the file to put its own few pages.
constexpr size_t kLargeTransactionPages = 256;
constexpr uint32_t kGapPages = 8;

// Whether to fetch more spare runs. A large commit first uses up all that there are. A small one
// wants enough for all its pages, so that it can choose a run that holds them.
bool IsShort(const std::vector<PageRun>& spare, size_t expected) {
  if (expected > kSmallCommitPages || spare.size() >= expected) return spare.empty();
  size_t pages = 0;
  for (const PageRun run : spare) pages += run.count;
  return pages < expected;
}

}  // namespace

struct FreeSpace::RootPage {
  FreeMap::Link map;
  uint16_t map_level = 0;
  uint16_t spare_count = 0;
  uint16_t list_count = 0;
  uint16_t loose_count = 0;
  std::array<PageRun, kMaxSpareRuns> spare;
  std::array<Pending::List, Pending::kMaxLists> lists;
  std::array<Freed, Pending::kMaxLoose> loose;
};

// An exception would leave a change half made. So the free space counts as broken until the result
// is destroyed without one.
auto FreeSpace::BeginChange() {
  if (std::exchange(broken_, true)) {
    throw Error(absl::StatusCode::kAborted, "the transaction failed while it allocated pages");
  }
  saved_as_.reset();
  return absl::Cleanup([this, before = std::uncaught_exceptions()] {
    broken_ = std::uncaught_exceptions() > before;
  });
}

void FreeSpace::Begin(const PageFiles& files, const CommitState& base, TxnId id, Pins pins,
                      Placement placement) {
  pages_.Begin(files, id);
  if (saved_as_ != base.id || root_ != base.space) {
    saved_as_.reset();
    Load(base.space);
    saved_as_ = base.id;
  }
  is_self_made_ = base == last_self_made_;
  page_count_ = base.page_count;
  if (taken_ != 0) taken_last_time_ = std::exchange(taken_, 0);
  pins_ = std::move(pins);
  lowest_ = placement == Placement::kLowest;
  grow_only_ = files.overlay != nullptr;
  reclaimed_ = saving_ = left_gap_ = broken_ = false;
}

void FreeSpace::Load(PageRef root) {
  RootPage page;
  if (root.page != PageNumber{}) root_birth_ = pages_.Load(root, SpaceRole::kRoot, 0, page);
  if (page.map_level > FreeMap::kMaxLevel || page.spare_count > page.spare.size() ||
      page.list_count > page.lists.size() || page.loose_count > page.loose.size()) {
    ThrowDamage(root.page, "a count is too large");
  }
  root_ = root;
  pages_.retired.clear();
  reusable_.clear();
  map_.Reset(page.map, page.map_level);
  spare_.assign(page.spare.begin(), page.spare.begin() + page.spare_count);
  pending_.Reset(std::span(page.lists).first(page.list_count),
                 std::span(page.loose).first(page.loose_count));
  for (const PageRun run : spare_) pages_.CheckRun(run, root.page);
  for (const Freed& entry : pending_.loose()) pages_.CheckRun(entry.run, root.page);
}

void FreeSpace::ReclaimOnce() {
  if (std::exchange(reclaimed_, true)) return;
  if (lowest_ || grow_only_) MoveSpareToMap(0);
  if (grow_only_) return;
  pending_.ReclaimLoose(pins_, reusable_);
  pending_.ReclaimListed(pins_, lowest_ ? SIZE_MAX : kListPagesAtFirst, reusable_);
  ReleaseReusable();
}

bool FreeSpace::ReclaimMore(size_t list_pages) {
  if (saving_ || !pending_.ReclaimListed(pins_, list_pages, reusable_)) return false;
  ReleaseReusable();
  return true;
}

void FreeSpace::ReleaseReusable() {
  for (const PageRun run : reusable_) Release(run);
  reusable_.clear();
}

// Whether using this page would keep a file with much free space from shrinking.
bool FreeSpace::IsInTheWay(uint32_t page) const {
  const uint32_t free = map_.free_pages();
  return free > std::max(kManyFreePages, page_count_ / 4) &&
         uint64_t{page} + free / 2 > page_count_;
}

void FreeSpace::Release(PageRun run) {
  if (lowest_ || grow_only_ || IsInTheWay(run.first) || run.count > kMaxSpareRunLength ||
      spare_.size() >= kMaxSpareRuns) {
    return map_.Add(run);
  }
  auto below = std::ranges::lower_bound(spare_, run.first, std::greater(), &PageRun::first);
  if (below != spare_.end() && below->end() == run.first) {
    run = {below->first, below->count + run.count};
    below = spare_.erase(below);
  }
  if (below != spare_.begin() && std::prev(below)->first == run.end()) {
    *std::prev(below) = {run.first, run.count + std::prev(below)->count};
  } else {
    spare_.insert(below, run);
  }
}

void FreeSpace::MoveSpareToMap(size_t keep) {
  if (spare_.size() <= keep) return;
  const std::span<const PageRun> highest = std::span(spare_).first(spare_.size() - keep);
  for (const PageRun run : highest) map_.Add(run);
  spare_.erase(spare_.begin(), spare_.begin() + highest.size());
}

void FreeSpace::RefillFromMap(size_t expected) {
  if (map_.free_pages() == 0) return;
  std::optional<uint32_t> start;
  for (uint32_t length = lowest_ ? 1 : kMaxSpareRunLength; !start && length != 0; length /= 4) {
    start = map_.Find(length);
    if (length > 1 && start && IsInTheWay(*start)) start.reset();
  }
  if (!start) ThrowDamage(root_.page, "it counts free pages that its map does not have");
  const bool exact = lowest_ || expected >= kRefillPages;
  map_.Take(*start, exact ? std::clamp<size_t>(expected, 1, Bitmap::kBits) : kRefillPages,
            saving_ ? kMaxSpareRuns - kSmallCommitPages : SIZE_MAX, spare_);
  std::ranges::sort(spare_, std::greater(), &PageRun::first);
  CheckFreeRun(spare_.front(), page_count_, root_.page);
  CheckFreeRun(spare_.back(), page_count_, root_.page);
}

PageRun FreeSpace::Grow(uint64_t count) {
  if (count > UINT32_MAX - page_count_) {
    throw Error(absl::StatusCode::kResourceExhausted, "the file has reached its limit of 16 TiB");
  }
  const PageRun run{page_count_, static_cast<uint32_t>(count)};
  page_count_ += count;
  return run;
}

void FreeSpace::Restock(size_t expected) {
  const auto change = saving_ ? std::nullopt : std::optional(BeginChange());  // Save has its own.
  ReclaimOnce();
  if (grow_only_ || !IsShort(spare_, expected)) return;
  if (map_.free_pages() < expected) ReclaimMore(kListPagesOnDemand + expected / 64);
  if (IsShort(spare_, expected)) RefillFromMap(expected);
  if (spare_.empty() && expected >= kLargeTransactionPages && !lowest_ && !saving_ &&
      !std::exchange(left_gap_, true)) {
    pending_.Add({Grow(kGapPages), pages_.id(), pages_.id()});
  }
}

// A small commit ends with the pages that every commit rewrites: roots, the catalog, the free
// space. Kept in one run they take one write, and leave that run for a later commit.
std::vector<PageRun>::iterator FreeSpace::ChooseSpare(size_t expected) {
  if (lowest_ || expected > kSmallCommitPages || spare_.size() > kMaxSpareRuns) {
    return std::prev(spare_.end());
  }
  return std::ranges::min_element(spare_, {}, [&](PageRun run) {
    const uint64_t rank = run.count < expected ? 2 : run.first == next_page_ ? 0 : 1;
    return rank << 32 | run.count;
  });
}

PageNumber FreeSpace::TakePage(size_t expected) {
  if (taken_last_time_ <= kSmallCommitPages && taken_ < taken_last_time_ && !saving_ && !lowest_) {
    expected = std::max(expected, taken_last_time_ - taken_);
  }
  ++taken_;
  if (!reclaimed_ || IsShort(spare_, expected)) Restock(expected);
  if (spare_.empty()) return PageNumber{Grow(1).first};
  const auto run = ChooseSpare(expected);
  const PageNumber page{run->first};
  next_page_ = ++run->first;
  if (--run->count == 0) spare_.erase(run);
  return page;
}

PageRun FreeSpace::TakeRun(uint64_t count) {
  assert(count != 0);
  if (count == 1) return {Number(TakePage(1)), 1};
  const auto change = BeginChange();
  ReclaimOnce();
  if (grow_only_ || count > page_count_) return Grow(count);
  const auto fits =
      std::find_if(spare_.rbegin(), spare_.rend(), [&](PageRun run) { return run.count >= count; });
  if (fits != spare_.rend()) {
    const PageRun run{fits->first, static_cast<uint32_t>(count)};
    *fits = {run.first + run.count, fits->count - run.count};
    if (fits->count == 0) spare_.erase(std::next(fits).base());
    return run;
  }
  std::optional<uint32_t> start = map_.Find(count);
  if (!start && ReclaimMore(kListPagesOnDemand + count / 64)) {
    MoveSpareToMap(0);
    start = map_.Find(count);
  }
  if (!start) return Grow(count);
  const PageRun run{*start, static_cast<uint32_t>(count)};
  CheckFreeRun(run, page_count_, root_.page);
  map_.Remove(run);
  return run;
}

uint32_t FreeSpace::LowestFit(uint64_t count) {
  assert(lowest_);
  const auto change = BeginChange();
  ReclaimOnce();
  return count > page_count_ ? page_count_ : map_.Find(count).value_or(page_count_);
}

void FreeSpace::Avoid(uint32_t first, uint32_t end) {
  assert(lowest_);
  const auto change = BeginChange();
  ReclaimOnce();
  map_.TakeAll(first, std::min(end, page_count_), reusable_);
  for (const PageRun run : reusable_) pending_.Add({run, pages_.id(), pages_.id()});
  reusable_.clear();
}

void FreeSpace::Return(PageRun run) {
  const auto change = BeginChange();
  Release(run);
}

void FreeSpace::Free(PageRun run, TxnId birth) {
  saved_as_.reset();
  pending_.Add({run, birth, pages_.id()});
}

void FreeSpace::Quarantine(uint32_t file_pages) {
  const auto change = BeginChange();
  MoveSpareToMap(0);
  map_.TakeAll(0, page_count_, reusable_);
  if (file_pages > page_count_) reusable_.push_back(Grow(file_pages - page_count_));
  for (const PageRun run : reusable_) pending_.Add({run, {}, {}});
  reusable_.clear();
  pending_.HoldAll();
}

void FreeSpace::CutOffFreeEnd() {
  if (grow_only_) return;
  for (;;) {
    if (!spare_.empty() && spare_.front().end() == page_count_) {
      page_count_ = spare_.front().first;
      spare_.erase(spare_.begin());
      continue;
    }
    const uint32_t free = map_.changed_nodes() == 0 ? 0 : map_.FreeBelow(page_count_);
    if (free == 0) return;
    page_count_ -= free;
    map_.Remove({page_count_, free});
  }
}

std::span<const Page> FreeSpace::Save(CommitState& commit) {
  const auto change = BeginChange();
  ReclaimOnce();
  saving_ = true;
  if (lowest_) map_.TouchAll();
  MoveSpareToMap(lowest_ ? 0 : kMaxSpareRuns);
  CutOffFreeEnd();
  map_.Prune();
  if (root_.page != PageNumber{}) pages_.Retire(root_.page, root_birth_);

  // Taking a page can change a node of the map, which then needs a page too.
  for (;;) {
    const size_t missing =
        pending_.MoveExcessToLists(pins_) + map_.changed_nodes() + 1 - pages_.reserved.size();
    if (missing == 0) break;
    for (size_t i = missing; i != 0; --i) pages_.reserved.push_back(TakePage(i));
  }
  assert(InvariantsHold());
  pending_.Save();
  RootPage page;
  page.map = map_.Save();
  page.map_level = map_.level();
  page.spare_count = spare_.size();
  page.list_count = pending_.lists().size();
  page.loose_count = pending_.loose().size();
  std::ranges::copy(spare_, page.spare.begin());
  std::ranges::copy(pending_.lists(), page.lists.begin());
  std::ranges::copy(pending_.loose(), page.loose.begin());
  commit.space = root_ = pages_.Store(SpaceRole::kRoot, 0, BytesOf(page));
  assert(pages_.stored.size() == pages_.reserved.size() && pages_.retired.empty());
  commit.page_count = page_count_;
  saved_as_ = root_birth_ = pages_.id();
  return pages_.stored;
}

uint64_t FreeSpace::used_pages() const {
  uint64_t unused = map_.free_pages() + pending_.total_pages();
  for (const PageRun run : spare_) unused += run.count;
  return page_count_ - std::min<uint64_t>(unused, page_count_);
}

uint64_t FreeSpace::CountReusable() const {
  uint64_t count = page_count_ - used_pages() - pending_.total_pages();
  const auto count_if_unseen = [&](const Freed& entry) {
    if (!pins_.OldestIn(entry.birth, entry.freed)) count += entry.run.count;
  };
  pending_.Visit({[](PageNumber) {}, nullptr, count_if_unseen}, pins_);
  return count;
}

void FreeSpace::Visit(const SpaceVisitor& visitor) {
  if (root_.page == PageNumber{}) return;
  visitor.own_page(root_.page);
  for (const PageRun run : spare_) visitor.free(run);
  map_.Visit(visitor);
  pending_.Visit(visitor, {});
}

}  // namespace ortet::pager
