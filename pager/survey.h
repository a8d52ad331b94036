// For checking a file: a snapshot's pages without the mapping, where a bad sector would raise a
// signal, and an account of the pages that no tree owns. See also checksum.h, and for files that
// do not open, headers.h and log.h.
#pragma once

#include <functional>
#include <span>

#include "pager/base/error.h"
#include "pager/base/format.h"
#include "pager/read/snapshot.h"
#include "pager/storage/page_files.h"

namespace ortet::pager {

const CommitState& StateOf(const Snapshot& snapshot);
const PageFiles& FilesOf(const Snapshot& snapshot);

// Reads adjacent pages, unverified. Pages that the commit does not use may hold anything, and those
// past the end of the file hold zeros. Any number of threads may call it at once.
void ReadPages(const PageFiles& files, PageNumber first, std::span<Page> pages);

enum class PageUse { kHeader, kLog, kFreeSpace, kFree, kPending };

// Reports every page below the page count that is not a tree's or an extent's, and verifies the
// headers and the free space. After a fault in the free space the account is incomplete, and the
// result is false.
bool ListPagerPages(const PageFiles& files, const CommitState& state,
                    const std::function<void(PageRun, PageUse)>& on_run,
                    const std::function<void(const Error&)>& on_fault);

}  // namespace ortet::pager
