#include "btree/walk/page_reader.h"

#include <memory>

#include "pager/base/checksum.h"
#include "pager/base/format.h"
#include "pager/storage/page_files.h"

namespace ortet::btree {

constexpr std::string_view kOfALaterCommit = "it claims to be of a later commit";

bool IsSound(const Page& page) {
  return page.checksum == pager::PageChecksum(page) && !DamageFrom([&] { ValidateNode(page); });
}

Node VerifyAlone(PageNumber position, const Page& page) {
  pager::VerifyPage(page, {position, pager::RefTo(page).checksum});
  ValidateNode(page);
  return Node(page);
}

void PageReader::CheckBounds(PageNumber first, uint64_t count) const {
  pager::CheckDataPages(first, count, page_count());
}

Node PageReader::Verify(PageRef ref, const Page& page) const {
  pager::VerifyPage(page, ref);
  if (page.birth > commit()) pager::ThrowDamage(ref.page, kOfALaterCommit);
  ValidateNode(page);
  return Node(page);
}

void PageReader::ReadExtent(const ExtentRef& extent, std::string* bytes) const {
  constexpr uint64_t kPiecePages = 64;
  if (extent.birth > commit()) pager::ThrowDamage(extent.first, kOfALaterCommit);
  const uint64_t piece_pages = std::min(extent.pages(), kPiecePages);
  const auto piece = std::make_unique_for_overwrite<Page[]>(piece_pages);
  if (bytes != nullptr) {
    bytes->clear();
    bytes->reserve(extent.size);
  }
  pager::VerifyExtentInPieces(extent, [&](uint64_t done) {
    const uint64_t passed = done / pager::kPageSize;
    const uint64_t pages = std::min(extent.pages() - passed, piece_pages);
    Read(static_cast<PageNumber>(pager::Number(extent.first) + passed), {piece.get(), pages});
    const std::string_view read(reinterpret_cast<const char*>(piece.get()),
                                std::min(pager::BytesIn(pages), extent.size - done));
    if (bytes != nullptr) bytes->append(read);
    return read;
  });
}

}  // namespace ortet::btree
