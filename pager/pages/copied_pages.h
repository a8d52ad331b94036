#pragma once

#include <deque>
#include <map>
#include <utility>

#include "pager/pages/page_source.h"

namespace ortet::pager {

// A snapshot's pages for a long walk that writes them elsewhere. Each is copied as it is read, and
// the copy is verified, so later damage cannot reach it. For one thread.
class CopiedPages final : public ForwardingSource {
 public:
  // A copy lasts until this many more pages of its kind and level have been read.
  static constexpr size_t kKept = 32;

  explicit CopiedPages(const PageSource& source) : ForwardingSource(source) {}

  // An extent is not copied: confirm it after it has been written elsewhere.
  std::string_view ReadExtent(const ExtentRef& ref) const override {
    return source_.ReadExtent(ref);
  }

 private:
  struct Ring {
    std::deque<Page> pages;
    size_t next = 0;
  };

  const Page& Verify(PageRef ref, Validator validate) const override;
  void ConfirmInFile(PageRef /*ref*/) const override {}

  mutable std::map<std::pair<PageKind, uint8_t>, Ring> rings_;
};

}  // namespace ortet::pager
