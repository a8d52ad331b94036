#include "engine/inspect/origin.h"

#include <algorithm>

#include "engine/catalog/entry.h"
#include "pager/head.h"
#include "pager/headers.h"
#include "pager/log.h"

namespace ortet::internal {
namespace {

using btree::DamageFrom;

void StartAt(const pager::CommitState& state, Origin& origin) {
  if (auto damage = DamageFrom([&] { origin.catalog = CatalogRoot::From(state.root).tree; })) {
    origin.doubt = damage->what();
  }
  origin.freed.resize(origin.pages->page_count());
  const auto note_freed = [&](pager::PageRun run, PageUse use) {
    if (use != PageUse::kFree && use != PageUse::kPending) return;
    std::fill_n(origin.freed.begin() + run.first, run.count, true);
  };
  std::vector<Fault> harmless;
  if (!origin.pages->ListPagerPages(state, note_freed, harmless)) origin.freed.clear();
  // Later commits may have added pages, which this one knows nothing of.
  for (uint64_t page = state.page_count; page < origin.freed.size(); ++page)
    origin.freed[page] = true;
}

std::optional<pager::Page> ReadIfThere(const FileSource& file, uint32_t number) {
  pager::Page page;
  if (number >= file.page_count() ||
      DamageFrom([&] { file.Read(pager::PageNumber{number}, {&page, 1}); })) {
    return std::nullopt;
  }
  return page;
}

// The head is not flushed, so it may be stale, or name pages that never reached the disk.
std::optional<pager::CommitState> HeadOf(const FileSource& file) {
  if (!ReadIfThere(file, pager::kHeadPage)) return std::nullopt;  // The mapping would signal.
  const std::optional<pager::Head> head = pager::FindHead(file.storage());
  return head && pager::IsPossible(head->state) ? std::optional(head->state) : std::nullopt;
}

Origin FromBareFile(const std::filesystem::path& path, const ProgressCallback& progress,
                    const std::string& why_unopened) {
  auto owned = std::make_unique<FileSource>(path, progress);
  const FileSource& file = *owned;
  Origin origin;
  origin.pages = std::move(owned);

  pager::Slots slots;
  for (const uint32_t slot : {0, 1}) {
    if (const auto page = ReadIfThere(file, slot)) slots.states[slot] = pager::DecodeSlot(*page);
  }
  std::optional<pager::CommitState> state = slots.states[slots.newer()];
  origin.doubt = why_unopened;
  if (state) {
    const auto read_log = [&] { origin.records = pager::ReadLog(file.storage(), *state).payloads; };
    origin.doubt = DamageFrom(read_log).transform(&pager::Error::what);
  }
  if (origin.doubt) {
    const std::optional<pager::CommitState> head = HeadOf(file);
    if (head && (!state || head->id > state->id)) state = head;
  }
  if (state) StartAt(*state, origin);
  return origin;
}

}  // namespace

Origin FindOrigin(const std::filesystem::path& path, const ProgressCallback& progress) {
  std::unique_ptr<SnapshotSource> snapshot;
  const auto damage = DamageFrom(
      [&] { snapshot = std::make_unique<SnapshotSource>(OpenToInspect(path), progress); });
  if (damage) return FromBareFile(path, progress, damage->what());
  const pager::CommitState state = snapshot->state();
  Origin origin;
  origin.pages = std::move(snapshot);
  StartAt(state, origin);
  return origin;
}

}  // namespace ortet::internal
