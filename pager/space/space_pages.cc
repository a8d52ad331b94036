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
  files_.Copy(ref, page);
  if (page.kind != PageKind::kFreeSpace || page.tree != static_cast<uint32_t>(role) ||
      page.level != level) {
    ThrowDamage(ref.page, "it is not the free-space page that was expected");
  }
}

void SpacePages::CheckRun(PageRun run, PageNumber page) const {
  if (!run.IsDataWithin(files_.page_count)) {
    ThrowDamage(page, "it lists free pages outside the file's data");
  }
}

PageRef SpacePages::Store(SpaceRole role, int level, std::string_view body) {
  const PageNumber number = reserved.at(stored.size());
  Page& page = stored.emplace_back();
  page.tree = static_cast<uint32_t>(role);
  page.kind = PageKind::kFreeSpace;
  page.level = level;
  body.copy(reinterpret_cast<char*>(&page) + kBodyOffset, kBodySize);
  return SealPage(page, number, id_);
}

}  // namespace ortet::pager
