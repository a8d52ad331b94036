#include "pager/survey.h"

#include <algorithm>
#include <thread>

#include "pager/headers/headers.h"
#include "pager/read/readers.h"
#include "pager/space/free_space.h"

namespace ortet::pager {
namespace {

void CheckHeaders(const File& file) {
  // A header that another handle is writing looks damaged for a moment.
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    const Headers headers = ReadHeaders(file);
    if (headers.states[0] && headers.states[1]) return;
    if (attempt == kAttempts) {
      ThrowDamage(PageNumber{headers.states[0] ? 1U : 0U}, "it is not a whole header");
    }
    std::this_thread::yield();
  }
}

}  // namespace

const CommitState& StateOf(const Snapshot& snapshot) { return View::Of(snapshot).state(); }

const PageFiles& FilesOf(const Snapshot& snapshot) { return View::Of(snapshot).files(); }

void ReadPages(const PageFiles& files, PageNumber first, std::span<Page> pages) {
  if (files.overlay != nullptr && Number(first) < files.overlay_start &&
      Number(first) + pages.size() > files.overlay_start) {
    const size_t below = files.overlay_start - Number(first);
    ReadPages(files, PageNumber{files.overlay_start}, pages.subspan(below));
    pages = pages.first(below);
  }
  const std::span bytes(reinterpret_cast<char*>(pages.data()), pages.size_bytes());
  // Free pages at the end may have been cut off since the snapshot began.
  const Storage& storage =
      Number(first) < files.overlay_start ? *files.file : files.for_new_pages();
  const size_t size = storage.file().Read(BytesIn(Number(first)), bytes);
  std::ranges::fill(bytes.subspan(size), '\0');
}

bool ListPagerPages(const PageFiles& files, const CommitState& state,
                    const std::function<void(PageRun, PageUse)>& on_run,
                    const std::function<void(const Error&)>& on_fault) {
  const auto succeeds = [&](auto action) {
    try {
      action();
      return true;
    } catch (const Error& error) {
      on_fault(error);
      return false;
    }
  };
  on_run({0, kFirstDataPage}, PageUse::kHeader);
  succeeds([&] { CheckHeaders(files.file->file()); });
  if (state.log.ring.count != 0) on_run(state.log.ring, PageUse::kLog);
  return succeeds([&] {
    FreeSpace space;
    space.Begin(files, state, After(state.id), {}, Placement::kAdjacent);
    space.Visit({[&](PageNumber page) { on_run({Number(page), 1}, PageUse::kFreeSpace); },
                 [&](PageRun run) { on_run(run, PageUse::kFree); },
                 [&](const Freed& freed) { on_run(freed.run, PageUse::kPending); }});
  });
}

}  // namespace ortet::pager
