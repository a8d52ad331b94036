#include "engine/inspect/source.h"

#include <algorithm>

#include "engine/base/errors.h"
#include "engine/database/engine.h"
#include "pager/survey.h"

namespace ortet::internal {

void Source::Read(pager::PageNumber first, std::span<pager::Page> pages) const {
  try {
    pager::ReadPages(files_, first, pages);
  } catch (const pager::Error& error) {
    pager::ThrowDamage(first, error.what());
  }
  bytes_read_ += pages.size_bytes();
  if (progress_) progress_(bytes_read_);
}

bool Source::ListPagerPages(const pager::CommitState& state, const RunVisitor& visit,
                            std::vector<Fault>& faults) const {
  constexpr std::array kUses = {PageUse::kHeader, PageUse::kLog, PageUse::kFreeList, PageUse::kFree,
                                PageUse::kPending};
  pager::PageFiles files = files_;
  files.page_count = state.page_count;
  return pager::ListPagerPages(
      files, state,
      [&](pager::PageRun run, pager::PageUse use) {
        if (run.first >= page_count()) return;
        run.count = std::min(run.end(), page_count()) - run.first;
        visit(run, kUses[static_cast<size_t>(use)]);
      },
      [&](const pager::Error& error) { faults.push_back({.message = error.what()}); });
}

SnapshotSource::SnapshotSource(const Database& database, ProgressCallback progress)
    : Source(std::move(progress)), snapshot_(Engine::Of(database).pager().BeginRead()) {
  files_ = pager::FilesOf(snapshot_);
}

const pager::CommitState& SnapshotSource::state() const { return pager::StateOf(snapshot_); }

FileSource::FileSource(const std::filesystem::path& path, ProgressCallback progress)
    : Source(std::move(progress)), storage_(pager::RealFileSystem().Open(path, false)) {
  const uint64_t pages = (storage_.file().Size() + kPageBytes - 1) / kPageBytes;
  files_ = {&storage_, static_cast<uint32_t>(std::min<uint64_t>(pages, UINT32_MAX))};
}

Database OpenToInspect(const std::filesystem::path& path) try {
  return Engine::Open(path, {.read_only = true, .single_machine = true});
} catch (const Error& error) {
  if (error.code() != absl::StatusCode::kUnknown) throw;  // That is the code of EIO.
  throw Error(absl::StatusCode::kDataLoss, error.what());
}

}  // namespace ortet::internal
