#include "pager/checksum.h"

#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h>  // Reroutes the calls below to the CPU's widest vectors.
#endif

#include "pager/error.h"
#include "pager/format.h"

namespace ortet::pager {

uint64_t Checksum(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

uint64_t PageChecksum(const Page& page) {
  return Checksum(BytesOf(page).substr(sizeof page.checksum));
}

uint32_t ExtentChecksum(std::string_view bytes) {
  return (static_cast<uint32_t>(Checksum(bytes)) & ~uint32_t{1}) | 2;
}

PageRef SealPage(Page& page, PageNumber number, TxnId birth) {
  page.birth = birth;
  page.number = number;
  page.checksum = PageChecksum(page);
  return RefTo(page);
}

void VerifyPage(const Page& page, PageRef ref) {
  if (page.checksum != PageChecksum(page)) ThrowDamage(ref.page, "its checksum is wrong");
  if (page.number != ref.page) ThrowDamage(ref.page, "it holds another page's content");
  if (RefTo(page) != ref) ThrowDamage(ref.page, "it is not the version that its parent names");
}

void VerifyExtent(std::string_view bytes, const ExtentRef& ref) {
  if (ExtentChecksum(bytes) != ref.checksum) {
    ThrowDamage(ref.first, "the checksum of the long value or key that starts there is wrong");
  }
}

}  // namespace ortet::pager
