#include "pager/space/pending.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <ranges>

#include "pager/base/error.h"

namespace ortet::pager {
namespace {

constexpr size_t kEntriesPerPage = (SpacePages::kBodySize - 16) / sizeof(Freed);

bool HasPages(const Pending::List& list) { return list.first.page != PageNumber{}; }

std::optional<TxnId> HolderOf(const Freed& entry, const Pins& pins) {
  return pins.OldestIn(entry.birth, entry.freed);
}

}  // namespace

struct Pending::ListPage {
  PageRef next;
  uint64_t count = 0;
  std::array<Freed, kEntriesPerPage> entries;

  std::span<const Freed> used() const { return std::span(entries).first(count); }
};

void Pending::Reset(std::span<const List> lists, std::span<const Freed> loose) {
  lists_.assign(lists.begin(), lists.end());
  loose_.assign(loose.begin(), loose.end());
  unsaved_.clear();
}

TxnId Pending::LoadPage(PageRef ref, ListPage& page) const {
  const TxnId birth = pages_.Load(ref, SpaceRole::kPending, 0, page);
  if (page.count == 0 || page.count > kEntriesPerPage) ThrowDamage(ref.page, "its count is wrong");
  for (const Freed& entry : page.used()) pages_.CheckRun(entry.run, ref.page);
  return birth;
}

void Pending::PopPage(List& list, std::vector<Freed>& entries) {
  ListPage page;
  pages_.Retire(list.first.page, LoadPage(list.first, page));
  for (const Freed& entry : page.used()) {
    if (entry.run.count > list.pages) ThrowDamage(list.first.page, "its list is too long");
    list.pages -= entry.run.count;
    entries.push_back(entry);
  }
  list.first = page.next;
}

void Pending::ReclaimLoose(const Pins& pins, std::vector<PageRun>& reusable, size_t from) {
  size_t kept = from;
  std::optional<TxnId> holder;  // Most entries have the same one.
  for (const Freed& entry : std::span(loose_).subspan(from)) {
    if (!holder || *holder < entry.birth || *holder >= entry.freed) holder = HolderOf(entry, pins);
    if (holder) {
      loose_[kept++] = entry;
    } else {
      reusable.push_back(entry.run);
    }
  }
  loose_.resize(kept);
}

bool Pending::ReclaimListed(const Pins& pins, size_t max_pages, std::vector<PageRun>& reusable) {
  const size_t before = loose_.size();
  for (List& list : lists_) {
    if (pins.Has(list.holder)) continue;
    for (; HasPages(list) && max_pages != 0; --max_pages) PopPage(list, loose_);
  }
  if (loose_.size() == before) return false;
  std::erase_if(lists_, [](const List& list) { return !HasPages(list); });
  ReclaimLoose(pins, reusable, before);
  return true;
}

void Pending::HoldAll() {
  for (List& list : lists_) {
    while (HasPages(list)) PopPage(list, loose_);
  }
  lists_.clear();
  for (Freed& entry : loose_) entry = {entry.run, TxnId{}, pages_.id()};
}

uint64_t Pending::total_pages() const {
  uint64_t total = 0;
  for (const List& list : lists_) total += list.pages;
  for (const Freed& entry : loose_) total += entry.run.count;
  return total;
}

uint64_t Pending::PagesHeldBy(TxnId holder, const Pins& pins) const {
  uint64_t total = 0;
  for (const List& list : lists_) total += list.holder == holder ? list.pages : 0;
  for (const Freed& entry : loose_) {
    // Single pages add up to too little to be worth the search.
    if (entry.run.count > 1 && HolderOf(entry, pins) == holder) total += entry.run.count;
  }
  return total;
}

void Pending::Coalesce() {
  std::ranges::sort(loose_, {}, [](const Freed& entry) { return entry.run.first; });
  size_t last = 0;
  for (const Freed& entry : std::span(loose_).subspan(1)) {
    Freed& joined = loose_[last];
    if (joined.run.end() == entry.run.first && joined.birth == entry.birth &&
        joined.freed == entry.freed) {
      joined.run.count += entry.run.count;
    } else {
      loose_[++last] = entry;
    }
  }
  loose_.resize(last + 1);
}

size_t Pending::ListFor(TxnId holder, const Pins& pins) {
  auto list = std::ranges::find(lists_, holder, &List::holder);
  if (list == lists_.end() && lists_.size() < kMaxLists) {
    list = lists_.insert(list, {holder, {}, 0});
  } else if (list == lists_.end()) {
    // Any list is safe, since each entry is checked again. The newest is likely to be read first.
    list = std::ranges::max_element(lists_, {}, &List::holder);
    if (!pins.Has(list->holder)) list->holder = holder;
  }
  unsaved_.resize(lists_.size());
  return list - lists_.begin();
}

size_t Pending::MoveExcessToLists(const Pins& pins) {
  // Pages that only the previous commit holds are about to be reused, so they are filed last.
  const TxnId previous{Number(pages_.id()) - 1};
  for (bool file_all = false;; file_all = true) {
    loose_.insert(loose_.end(), pages_.retired.begin(), pages_.retired.end());
    pages_.retired.clear();
    if (loose_.size() <= kMaxLoose) break;
    Coalesce();
    std::erase_if(loose_, [&](const Freed& entry) {
      const TxnId holder = HolderOf(entry, pins).value_or(previous);
      if (!file_all && holder == previous) return false;
      const size_t i = ListFor(holder, pins);
      // The list's first page is rewritten, so that only one is ever part empty.
      if (unsaved_[i].empty() && HasPages(lists_[i])) PopPage(lists_[i], unsaved_[i]);
      unsaved_[i].push_back(entry);
      return true;
    });
  }
  size_t pages = 0;
  for (const auto& entries : unsaved_) pages += std::views::chunk(entries, kEntriesPerPage).size();
  return pages;
}

void Pending::Save() {
  assert(loose_.size() <= kMaxLoose && lists_.size() <= kMaxLists);
  for (size_t i = 0; i < unsaved_.size(); ++i) {
    for (const auto entries : std::views::chunk(unsaved_[i], kEntriesPerPage)) {
      ListPage page{lists_[i].first, entries.size(), {}};
      std::ranges::copy(entries, page.entries.begin());
      for (const Freed& entry : page.used()) lists_[i].pages += entry.run.count;
      lists_[i].first = pages_.Store(SpaceRole::kPending, 0, BytesOf(page));
    }
  }
  unsaved_.clear();
  if (loose_.capacity() > 64 * kMaxLoose) loose_.shrink_to_fit();
}

void Pending::Visit(const SpaceVisitor& visitor, const Pins& skipped) const {
  for (const Freed& entry : loose_) visitor.pending(entry);
  for (const List& list : lists_) {
    if (skipped.Has(list.holder)) continue;
    uint64_t pages = 0;
    ListPage page;
    for (PageRef ref = list.first; ref.page != PageNumber{} && pages <= list.pages;
         ref = page.next) {
      LoadPage(ref, page);
      visitor.own_page(ref.page);
      for (const Freed& entry : page.used()) {
        visitor.pending(entry);
        pages += entry.run.count;
      }
    }
    if (pages != list.pages) ThrowDamage(list.first.page, "its list has the wrong length");
  }
}

}  // namespace ortet::pager
