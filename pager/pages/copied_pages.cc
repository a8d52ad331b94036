#include "pager/pages/copied_pages.h"

#include "pager/base/checksum.h"
#include "pager/base/error.h"

namespace ortet::pager {

const Page& CopiedPages::Verify(PageRef ref, Validator validate) const {
  const Page& page = source_.Read(ref, validate);
  const std::pair place(page.kind, page.level);
  Ring& ring = rings_[place];
  if (ring.next == ring.pages.size()) ring.pages.emplace_back();
  Page& copy = ring.pages[ring.next];
  ring.next = (ring.next + 1) % kKept;
  copy = page;
  try {
    VerifyPage(copy, ref);
  } catch (const Error&) {
    source_.Confirm(ref);  // So that the handle's other readers learn of it.
    throw;
  }
  return copy;
}

}  // namespace ortet::pager
