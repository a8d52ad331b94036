#pragma once

#include <string_view>

#include "pager/base/page.h"
#include "pager/pages/page_source.h"

namespace ortet::pager {

// The pages of a write transaction, as the tree sees them. Each dirty page has a frame in a private
// arena, and never moves.
class PageStore : public PageSource {
 public:
  // The page, if it may be changed in place: it is dirty and newer than the latest savepoint.
  virtual Page* Writable(PageRef ref) = 0;

  // A writable page whose content is unspecified.
  virtual Page& Allocate(PageRef& ref) = 0;

  // Gives up a page, dirty or not. `page` is its content, which stays readable until the next
  // WriteSealed or EndOperation. The content of one that is not dirty is verified here, so a copy
  // of it that is passed, or anything made from it beforehand, is known to be whole.
  virtual void Free(PageRef ref, const Page& page) = 0;

  // Gives a writable page its place in the file and its checksum. Its children must be sealed.
  // Pages sealed one after another lie together where they can. The result must not be read or
  // freed before WriteSealed.
  virtual PageRef Seal(PageRef ref) = 0;

  // Writes the sealed pages, and releases their frames.
  virtual void WriteSealed() = 0;

  // Stores a copy of `bytes`, which may lie in the mapping. The reference is final at once.
  virtual ExtentRef AddExtent(std::string_view bytes) = 0;
  virtual void FreeExtent(const ExtentRef& ref) = 0;

 protected:
  ~PageStore() = default;
};

}  // namespace ortet::pager
