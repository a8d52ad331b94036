#include "pager/survey.h"

#include <algorithm>
#include <thread>

#include "pager/headers.h"
#include "pager/readers.h"
#include "pager/space/free_space.h"

namespace ortet::pager {
namespace {

void CheckSlots(const File& file) {
  // A slot that another handle is writing looks damaged for a moment.
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    const Slots slots = ReadSlots(file);
    if (slots.states[0] && slots.states[1]) return;
    if (attempt == kAttempts)
      ThrowDamage(PageNumber{slots.states[0] ? 1U : 0U}, "it is not a whole header");
    std::this_thread::yield();
  }
}

}  // namespace

const CommitState& StateOf(const Snapshot& snapshot) { return View::Of(snapshot).state(); }

void ReadPages(const Snapshot& snapshot, PageNumber first, std::span<Page> pages) {
  const PageFiles& files = View::Of(snapshot).files();
  if (files.overlay != nullptr && Number(first) < files.overlay_start &&
      Number(first) + pages.size() > files.overlay_start) {
    const size_t below = files.overlay_start - Number(first);
    ReadPages(snapshot, PageNumber{files.overlay_start}, pages.subspan(below));
    pages = pages.first(below);
  }
  const std::span bytes(reinterpret_cast<char*>(pages.data()), pages.size_bytes());
  // Free pages at the end may have been cut off since the snapshot began.
  const size_t size = files.Holding(first, pages.size()).file().Read(BytesIn(Number(first)), bytes);
  std::ranges::fill(bytes.subspan(size), '\0');
}

bool ListPagerPages(const Snapshot& snapshot, const std::function<void(PageRun, PageUse)>& on_run,
                    const std::function<void(const Error&)>& on_fault) {
  const View& view = View::Of(snapshot);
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
  succeeds([&] { CheckSlots(view.files().file->file()); });
  if (view.state().log.ring.count != 0) on_run(view.state().log.ring, PageUse::kLog);
  return succeeds([&] {
    FreeSpace space;
    space.Begin(view.files(), view.state(), After(view.id()), {}, Placement::kAdjacent);
    space.Visit({[&](PageNumber page) { on_run({Number(page), 1}, PageUse::kFreeSpace); },
                 [&](PageRun run) { on_run(run, PageUse::kFree); },
                 [&](const Freed& freed) { on_run(freed.run, PageUse::kPending); }});
  });
}

}  // namespace ortet::pager
