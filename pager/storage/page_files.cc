#include "pager/storage/page_files.h"

#include "pager/base/error.h"

namespace ortet::pager {

void CheckDataPages(PageNumber first, uint64_t count, uint64_t end) {
  if (Number(first) < kFirstDataPage || Number(first) >= end || count > end - Number(first)) {
    ThrowDamage(first, "something refers to it, but it lies outside the file's data");
  }
}

Storage& PageFiles::Holding(PageNumber first, uint64_t count) const {
  const bool in_overlay = overlay != nullptr && Number(first) >= overlay_start;
  CheckDataPages(first, count, overlay == nullptr || in_overlay ? page_count : overlay_start);
  return in_overlay ? *overlay : *file;
}

}  // namespace ortet::pager
