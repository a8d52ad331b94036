#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "pager/base/page.h"

namespace ortet::pager {

// XXH3, 64 bits.
uint64_t Checksum(std::string_view bytes, uint64_t seed = 0);

// What a page's first field should hold.
uint64_t PageChecksum(const Page& page);

// What an ExtentRef to these bytes holds. It is never zero, and never that of a PageRef.
uint32_t ExtentChecksum(std::string_view bytes);

inline PageRef RefTo(const Page& page) {
  return {page.number, static_cast<uint32_t>(page.checksum) | 1};
}

// Fills in the first three fields.
PageRef SealPage(Page& page, PageNumber number, TxnId birth);

// These throw DataLoss unless the content is whole, and is what `ref` names.
void VerifyPage(const Page& page, PageRef ref);
void VerifyExtent(std::string_view bytes, const ExtentRef& ref);

// `read` returns some of the bytes that follow the first `done`.
void VerifyExtentInPieces(const ExtentRef& ref,
                          const std::function<std::string_view(uint64_t done)>& read);

}  // namespace ortet::pager
