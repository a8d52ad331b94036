#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "pager/base/page.h"
#include "pager/os/chunks.h"
#include "pager/storage/marks.h"

namespace ortet::pager {

// Throws DataLoss unless a page, whose checksum is right, is safe for its reader to use.
using Validator = void (*)(const Page&);

// The pages of one snapshot or write transaction. Any number of threads may read a snapshot's.
//
// A page in the file can be damaged after it has been verified. So a page's worth of memory after
// each is readable too, and a caller that must be sure "confirms" a page: verifies it once more.
class PageSource {
 public:
  // The page if it is dirty or has been verified lately; otherwise null.
  const Page* Peek(PageRef ref) const {
    if (const size_t index = Number(ref.page); index < page_count_) [[likely]] {
      // A page without a mark may not be in the file yet.
      const uint32_t mark = ReadMark(trusted_[index]);
      if (mark != 0 && mark == MarkOf(mapping_[index], ref)) [[likely]] {
        return mapping_ + index;
      }
    }
    return IsInArena(ref) ? &DirtyPage(ref) : nullptr;
  }

  // Throws DataLoss if a page that has not been verified lately has a wrong checksum or structure.
  const Page& Read(PageRef ref, Validator validate) const {
    if (const Page* page = Peek(ref)) [[likely]] {
      return *page;
    }
    return Verify(ref, validate);
  }

  // Verifies the checksum of a page that has been read, however lately.
  void Confirm(PageRef ref) const {
    if (!IsInArena(ref)) ConfirmInFile(ref);
  }

  // The same for a page that has just been read, without its reference.
  void Confirm(const Page& page) const {
    if (IsMapped(page)) ConfirmInFile(RefInMapping(page));
  }

  // The same, if bytes [begin, end) of it reach into a sector that holds only zeros.
  [[gnu::cold, gnu::noinline]] void ConfirmIfBlank(const Page& page, size_t begin,
                                                   size_t end) const {
    if (begin < end && IsMapped(page)) ConfirmIfBlankInFile(RefInMapping(page), begin, end);
  }

  // False for a page that has just been read if it is in private memory, out of damage's reach.
  bool IsMapped(const Page& page) const {
    return reinterpret_cast<uintptr_t>(&page) - reinterpret_cast<uintptr_t>(mapping_) <
           uintptr_t{page_count_} * kPageSize;
  }

  // Where the page would be. Only for prefetching: nothing is checked.
  const void* Locate(PageRef ref) const {
    return IsInArena(ref) ? &DirtyPage(ref) : mapping_ + Number(ref.page);
  }

  // Whether this handle has ever read or written just what the reference names.
  bool HasSeen(PageRef ref) const {
    return ref.dirty() ? IsInArena(ref) : HasSeen(ref.page, ref.checksum);
  }
  bool HasSeen(const ExtentRef& ref) const { return HasSeen(ref.first, MarkOf(ref)); }

  // Whether the page may have to come from the disk. Only a hint.
  bool IsCold(PageRef ref, bool pages_are_being_evicted) const {
    return !ref.dirty() && (pages_are_being_evicted || !HasSeen(ref));
  }

  // Checks the bounds always, and the checksum unless it has been verified lately.
  virtual std::string_view ReadExtent(const ExtentRef& ref) const = 0;
  // Checks both always.
  virtual std::string_view ConfirmExtent(const ExtentRef& ref) const = 0;

  // Starts reading these pages from the disk, without waiting.
  virtual void ReadAhead(std::span<const PageNumber> pages) const = 0;

 protected:
  ~PageSource() = default;

  virtual const Page& Verify(PageRef ref, Validator validate) const = 0;
  virtual void ConfirmInFile(PageRef ref) const = 0;
  // Only a source that hands out mapped pages needs this.
  virtual void ConfirmIfBlankInFile(PageRef /*ref*/, size_t /*begin*/, size_t /*end*/) const {}

  // Frames are numbered from the top down, so that a reference that damage has zeroed names none.
  static PageRef RefToFrame(uint32_t frame) { return {PageNumber{~frame}, 0}; }
  static uint32_t FrameOf(PageRef ref) { return ~Number(ref.page); }
  bool IsInArena(PageRef ref) const { return ref.dirty() && FrameOf(ref) < frame_count_; }

  Page& DirtyPage(PageRef ref) const {
    return dirty_chunks_[FrameOf(ref) / Chunks::kPages][FrameOf(ref) % Chunks::kPages];
  }

  // For a source that stands in front of another, and has every read go through Verify.
  void ShareHintsWith(const PageSource& other) {
    mapping_ = other.mapping_;
    seen_ = other.seen_;
    seen_count_ = other.seen_count_;
  }

  const Page* mapping_ = nullptr;
  uint32_t page_count_ = 0;  // Later pages go through Verify.
  uint32_t frame_count_ = 0;
  const Mark* trusted_ = nullptr;
  Page* const* dirty_chunks_ = nullptr;
  const Mark* seen_ = nullptr;
  uint32_t seen_count_ = 0;

 private:
  PageRef RefInMapping(const Page& page) const {
    return {static_cast<PageNumber>(&page - mapping_), static_cast<uint32_t>(page.checksum) | 1};
  }
  bool HasSeen(PageNumber page, uint32_t mark) const {
    return Number(page) < seen_count_ && ReadMark(seen_[Number(page)]) == mark;
  }
};

// Passes all on to another source. A subclass sees each page that is read, in Verify.
class ForwardingSource : public PageSource {
 public:
  std::string_view ConfirmExtent(const ExtentRef& ref) const final {
    return source_.ConfirmExtent(ref);
  }
  void ReadAhead(std::span<const PageNumber> pages) const final { source_.ReadAhead(pages); }

 protected:
  explicit ForwardingSource(const PageSource& source) : source_(source) { ShareHintsWith(source); }
  ~ForwardingSource() = default;

  void ConfirmInFile(PageRef ref) const override { source_.Confirm(ref); }

  const PageSource& source_;
};

}  // namespace ortet::pager
