#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "pager/chunks.h"
#include "pager/page.h"

namespace ortet::pager {

// Throws DataLoss unless a page, whose checksum is right, is safe for its reader to use.
using Validator = void (*)(const Page&);

// The pages of one snapshot or write transaction. Any number of threads may read a snapshot's.
class PageSource {
 public:
  // The page if it is dirty or this handle has verified it before; otherwise null.
  const Page* Peek(PageRef ref) const {
    const auto index = Number(ref.page);
    if (ref.dirty()) return &DirtyPage(ref);
    const bool known =
        index < page_count_ && verified_[index].load(std::memory_order_relaxed) == ref.checksum;
    return known ? mapping_ + index : nullptr;
  }

  // Verifies the checksum and structure on first touch, and throws DataLoss if either is wrong.
  const Page& Read(PageRef ref, Validator validate) const {
    if (const Page* page = Peek(ref)) [[likely]] {
      return *page;
    }
    return Verify(ref, validate);
  }

  // Where the page would be. Only for prefetching: nothing is checked.
  const void* Locate(PageRef ref) const {
    return ref.dirty() ? &DirtyPage(ref) : mapping_ + Number(ref.page);
  }

  // Whether the page may have to come from the disk. Only a hint.
  bool IsCold(PageRef ref, bool pages_are_being_evicted) const {
    return Peek(ref) == nullptr || (pages_are_being_evicted && !ref.dirty());
  }

  // Whether this handle has read the extent before. Only a hint.
  bool IsVerified(const ExtentRef& ref) const {
    const auto index = Number(ref.first);
    return index < page_count_ && verified_[index].load(std::memory_order_relaxed) == ref.checksum;
  }

  // Checks the bounds always, and the checksum on first touch.
  virtual std::string_view ReadExtent(const ExtentRef& ref) const = 0;

  // Starts reading these pages from the disk, without waiting.
  virtual void ReadAhead(std::span<const PageNumber> pages) const = 0;

 protected:
  ~PageSource() = default;

  virtual const Page& Verify(PageRef ref, Validator validate) const = 0;

  Page& DirtyPage(PageRef ref) const {
    const auto slot = Number(ref.page);
    return dirty_chunks_[slot / Chunks::kPages][slot % Chunks::kPages];
  }

  const Page* mapping_ = nullptr;
  uint32_t page_count_ = 0;
  // For each page, the checksum with which it was verified. An extent's has bit 0 clear.
  std::atomic<uint32_t>* verified_ = nullptr;
  Page* const* dirty_chunks_ = nullptr;
};

}  // namespace ortet::pager
