#include "engine/inspect/origin.h"

#include <algorithm>

#include "engine/catalog/entry.h"
#include "pager/headers/headers.h"
#include "pager/headers/tip.h"
#include "pager/log/log.h"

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

// The tip is not flushed, so it may be stale, or name pages that never reached the disk.
std::optional<pager::CommitState> TipOf(const FileSource& file) {
  if (!ReadIfThere(file, pager::kTipPage)) return std::nullopt;  // The mapping would signal.
  const std::optional<pager::Tip> tip = pager::FindTip(file.storage());
  return tip && pager::IsPossible(tip->state) ? std::optional(tip->state) : std::nullopt;
}

Origin FromBareFile(const std::filesystem::path& path, const ProgressCallback& progress,
                    const std::string& why_unopened) {
  auto owned = std::make_unique<FileSource>(path, progress);
  const FileSource& file = *owned;
  Origin origin;
  origin.pages = std::move(owned);

  pager::Headers headers;
  for (const uint32_t which : {0, 1}) {
    if (const auto page = ReadIfThere(file, which)) {
      headers.states[which] = pager::DecodeHeader(*page);
    }
  }
  std::optional<pager::CommitState> state = headers.states[headers.newer()];
  origin.doubt = why_unopened;
  if (state) {
    const auto read_log = [&] { origin.records = pager::ReadLog(file.storage(), *state).payloads; };
    origin.doubt = DamageFrom(read_log).transform(&pager::Error::what);
  }
  if (origin.doubt) {
    const std::optional<pager::CommitState> tip = TipOf(file);
    if (tip && (!state || tip->id > state->id)) state = tip;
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
