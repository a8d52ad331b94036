#pragma once

#include <cstdint>

#include "pager/storage/storage.h"

namespace ortet::pager {

// Throws DataLoss unless these pages lie between the headers and `end`.
void CheckDataPages(PageNumber first, uint64_t count, uint64_t end);

// Where a commit's pages lie. They are all in the database's file, unless a read-only handle has
// replayed the log: the pages that this added are in an overlay, at the same offsets.
struct PageFiles {
  Storage* file = nullptr;
  uint32_t page_count = 0;
  Storage* overlay = nullptr;
  uint32_t overlay_start = 0;

  uint32_t pages_in_file() const { return overlay != nullptr ? overlay_start : page_count; }
  Storage& for_new_pages() const { return overlay != nullptr ? *overlay : *file; }

  // Throws DataLoss unless these are data pages of the commit.
  Storage& Holding(PageNumber first, uint64_t count) const;
  Storage& Holding(const ExtentRef& ref) const { return Holding(ref.first, ref.pages()); }
};

}  // namespace ortet::pager
