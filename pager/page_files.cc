#include "pager/page_files.h"

#include "pager/checksum.h"
#include "pager/error.h"

namespace ortet::pager {

Storage& PageFiles::Holding(PageNumber first, uint64_t count) const {
  const bool in_overlay = overlay != nullptr && Number(first) >= overlay_start;
  const uint32_t end = overlay == nullptr || in_overlay ? page_count : overlay_start;
  if (Number(first) < kFirstDataPage || Number(first) >= end || count > end - Number(first)) {
    ThrowDamage(first, "something refers to it, but it lies outside the file's data");
  }
  return in_overlay ? *overlay : *file;
}

Storage& PageFiles::Holding(const ExtentRef& ref) const {
  // Unlike pages(), this cannot wrap round to a small count, and makes a size of 0 a huge one.
  return Holding(ref.first, (ref.size - 1) / kPageSize + 1);
}

void PageFiles::Copy(PageRef ref, Page& page) const {
  Holding(ref.page, 1)
      .Read(BytesIn(Number(ref.page)), {reinterpret_cast<char*>(&page), sizeof page});
  VerifyPage(page, ref);
}

}  // namespace ortet::pager
