#include "pager/pages/mapped_pages.h"

#include <algorithm>
#include <memory>
#include <ranges>

#include "pager/base/checksum.h"
#include "pager/base/error.h"
#include "pager/os/disk_activity.h"

namespace ortet::pager {
namespace {

// Tree 0 is the catalog. Readers cache what they find in its leaves, so damage there would last.
bool IsVerifiedAtEveryRead(const Page& page) { return page.tree == 0 && page.level == 0; }

// A draft verifies a shorter extent at every read, since a write may be about to rest on it.
constexpr uint64_t kLongExtent = 64 << 10;

bool HoldsOnlyZeros(std::string_view bytes) {
  return bytes.front() == 0 && bytes.substr(1) == bytes.substr(0, bytes.size() - 1);
}

bool ReachesBlankSector(const Page& page, size_t begin, size_t end) {
  const auto is_blank = [&](size_t at, size_t unit) {
    return HoldsOnlyZeros(BytesOf(page).substr(at - at % unit, unit));
  };
  for (size_t at = begin; at < std::min(end, kPageSize); at = (at | (kSectorSize - 1)) + 1) {
    // The cache line at hand usually settles it.
    if (is_blank(at, alignof(Page)) && is_blank(at, kSectorSize)) return true;
  }
  return false;
}

// What has been found damaged must not pass on the strength of an older mark.
template <typename Check>
void DistrustOnFailure(Storage& storage, PageNumber page, Check check) {
  try {
    check();
  } catch (const Error&) {
    storage.mappings().Distrust(page);
    throw;
  }
}

}  // namespace

MappedReader::~MappedReader() {
  for (Mark* const mark : own_marks_) SetMark(*mark, 0);
  delete last_page_copy_.load();
}

void MappedReader::Attach(const PageFiles& files) {
  delete last_page_copy_.exchange(nullptr);
  last_page_ = PageNumber{files.pages_in_file() - 1};
  files_ = files;
  Grow(files.page_count);
}

void MappedReader::Grow(uint32_t page_count) {
  mapping_ = files_.file->Map(files_.overlay != nullptr ? files_.overlay_start : page_count);
  if (files_.overlay != nullptr) overlay_mapping_ = files_.overlay->Map(page_count);
  files_.page_count = page_count;
}

const Page& MappedReader::Verify(PageRef ref, Validator validate) const {
  if (const Page* copy = CopyOfLastPage(ref)) return *copy;
  const Mapping& mapping = MappingOf(ref);
  const uint32_t index = Number(ref.page);
  const Page& page = mapping.pages[index];
  const bool seen = ReadMark(mapping.marks.seen[index]) == ref.checksum;
  if (!seen) files_.file->NoteFirstTouch(files_.page_count);
  const uint32_t mark = MarkOf(page, ref);
  Mark& trusted = Trusted(mapping)[index];
  if (&mapping == &overlay_mapping_ && seen && ReadMark(trusted) == mark) return page;

  ConfirmContent(ref, page);
  if (!seen) {
    validate(page);
    SetMark(mapping.marks.seen[index], ref.checksum);
  }
  if (ref.page == last_page_) return KeepLastPage(ref, page);
  if (!IsVerifiedAtEveryRead(page)) Remember(trusted, mark);
  return page;
}

void MappedReader::Confirm(PageRef ref) const {
  if (CopyOfLastPage(ref) != nullptr) return;
  const Mapping& mapping = MappingOf(ref);
  const uint32_t index = Number(ref.page);
  const Page& page = mapping.pages[index];
  const uint32_t mark = MarkOf(page, ref);
  ConfirmContent(ref, page);
  const bool seen = ReadMark(mapping.marks.seen[index]) == ref.checksum;
  if (seen && !IsVerifiedAtEveryRead(page) && ref.page != last_page_) {
    Remember(Trusted(mapping)[index], mark);
  }
}

void MappedReader::ConfirmIfBlank(PageRef ref, size_t begin, size_t end) const {
  const Mapping& mapping = MappingOf(ref);
  Mark& written_blank = mapping.marks.blank[Number(ref.page)];
  if (ReadMark(written_blank) == ref.checksum) return;
  if (!ReachesBlankSector(mapping.pages[Number(ref.page)], begin, end)) return;
  Confirm(ref);
  SetMark(written_blank, ref.checksum);
}

void MappedReader::ConfirmContent(PageRef ref, const Page& page) const {
  DistrustOnFailure(files_.Holding(ref.page, 1), ref.page, [&] { VerifyPage(page, ref); });
}

void MappedReader::Remember(Mark& mark, uint32_t value) const {
  if (trust_ == Trust::kOwn && ReadMark(mark) == 0) own_marks_.push_back(&mark);
  SetMark(mark, value);
}

const Page* MappedReader::CopyOfLastPage(PageRef ref) const {
  const PaddedPage* const copy = last_page_copy_.load(std::memory_order_acquire);
  return copy != nullptr && RefTo(copy->front()) == ref ? copy->data() : nullptr;
}

const Page& MappedReader::KeepLastPage(PageRef ref, const Page& page) const {
  auto copy = std::make_unique<PaddedPage>();
  copy->front() = page;
  ConfirmContent(ref, copy->front());
  const PaddedPage* none = nullptr;
  if (last_page_copy_.compare_exchange_strong(none, copy.get())) return copy.release()->front();
  // Another thread was first, or a draft has put a second page in this place.
  const Page* const kept = CopyOfLastPage(ref);
  return *(kept != nullptr ? kept : &page);
}

std::string_view MappedReader::ReadExtent(const ExtentRef& ref, bool confirm) const {
  Storage& storage = files_.Holding(ref);
  const Mapping& mapping = MappingOf(storage);
  const uint32_t first = Number(ref.first);
  const std::string_view bytes(reinterpret_cast<const char*>(mapping.pages + first), ref.size);
  const uint32_t mark = MarkOf(ref);
  Mark& trusted = Trusted(mapping)[first];
  const bool known = !confirm && ReadMark(trusted) == mark;
  const bool seen = known || ReadMark(mapping.marks.seen[first]) == mark;
  if (ref.size > kPageSize && (!seen || PagesAreBeingEvicted())) {
    storage.file().ReadAhead({BytesIn(first), ref.size});
  }
  if (known) return bytes;
  DistrustOnFailure(storage, ref.first, [&] { VerifyExtent(bytes, ref); });
  SetMark(mapping.marks.seen[first], mark);
  if (trust_ == Trust::kRecent || ref.size > kLongExtent) Remember(trusted, mark);
  return bytes;
}

void MappedReader::NoteWritten(const Page& page) const {
  const PageRef ref = RefTo(page);
  NoteWritten(ref.page, ref.checksum, IsVerifiedAtEveryRead(page) ? 0 : MarkOf(page, ref));
}

void MappedReader::NoteWritten(PageNumber page, uint32_t seen, uint32_t recent) const {
  const Marks& marks = MappingOf(files_.for_new_pages()).marks;
  marks.seen[Number(page)].store(seen, std::memory_order_relaxed);
  marks.recent[Number(page)].store(recent, std::memory_order_relaxed);
  SetMark(marks.in_draft[Number(page)], 0);
}

void MappedReader::NoteFreed(PageNumber page) const {
  const Marks& marks = MappingOf(files_.Holding(page, 1)).marks;
  SetMark(marks.seen[Number(page)], 0);
  SetMark(marks.recent[Number(page)], 0);
}

void MappedReader::ReadAhead(std::span<const PageNumber> pages) const {
  const auto adjacent = [](PageNumber a, PageNumber b) { return Number(a) + 1 == Number(b); };
  for (const auto run : std::views::chunk_by(pages, adjacent)) {
    files_.file->file().ReadAhead({BytesIn(Number(run.front())), BytesIn(run.size())});
  }
}

}  // namespace ortet::pager
