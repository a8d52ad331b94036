#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "btree/node/node.h"

namespace ortet::btree {

using pager::PageNumber;

// Runs `step`, and returns the error if it throws DataLoss.
template <typename Step>
std::optional<pager::Error> DamageFrom(Step step) {
  try {
    step();
    return std::nullopt;
  } catch (const pager::Error& error) {
    if (!error.is_damage()) throw;
    return error;
  }
}

// For a page with no reference to check it against: whether it is a node, wherever it belongs.
bool IsSound(const Page& page);

// The same for one that belongs at `position`. Throws DataLoss if it is not.
Node VerifyAlone(PageNumber position, const Page& page);

// Copies pages out of a file, where a mapping would signal on a bad sector. All failures are thrown
// as DataLoss.
class PageReader {
 public:
  virtual uint64_t page_count() const = 0;

  // No page may have been written by a later transaction.
  virtual pager::TxnId commit() const = 0;

  // Verifies nothing.
  virtual void Read(PageNumber first, std::span<Page> pages) const = 0;

  // Checks a page that has been read against the reference to it.
  Node Verify(PageRef ref, const Page& page) const;

  // Verifies an extent that is within bounds, in little memory unless `bytes` is to receive it.
  void ReadExtent(const ExtentRef& extent, std::string* bytes) const;

  void CheckBounds(PageNumber first, uint64_t count) const;
  void CheckBounds(const ExtentRef& extent) const { CheckBounds(extent.first, extent.pages()); }

 protected:
  ~PageReader() = default;
};

}  // namespace ortet::btree
