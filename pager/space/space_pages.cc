#include "pager/space/space_pages.h"

#include "pager/base/checksum.h"
#include "pager/base/error.h"

namespace ortet::pager {

void SpacePages::Begin(const PageFiles& files, TxnId id) {
  files_ = files;
  id_ = id;
  reserved.clear();
  stored.clear();
}

void SpacePages::LoadPage(PageRef ref, SpaceRole role, int level, Page& page) const {
  const Storage& storage = files_.Holding(ref.page, 1);
  storage.Read(BytesIn(Number(ref.page)), {reinterpret_cast<char*>(&page), sizeof page});
  VerifyPage(page, ref);
  if (page.kind != PageKind::kFreeSpace || page.tree != std::to_underlying(role) ||
      page.level != level) {
    ThrowDamage(ref.page, "it is not the free-space page that was expected");
  }
}

void CheckFreeRun(PageRun run, uint32_t page_count, PageNumber page) {
  if (!run.IsDataWithin(page_count))
    ThrowDamage(page, "it lists free pages outside the file's data");
}

PageRef SpacePages::Store(SpaceRole role, int level, std::string_view body) {
  const PageNumber number = reserved.at(stored.size());
  Page& page = stored.emplace_back();
  page.tree = std::to_underlying(role);
  page.kind = PageKind::kFreeSpace;
  page.level = level;
  body.copy(reinterpret_cast<char*>(&page) + kBodyOffset, kBodySize);
  return SealPage(page, number, id_);
}

}  // namespace ortet::pager
