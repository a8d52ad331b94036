#include "pager/mapped_pages.h"

#include "pager/checksum.h"
#include "pager/disk_activity.h"

namespace ortet::pager {

MappedReader::MappedReader(const PageFiles& files)
    : files_(files), mapping_(files.file->Map(files.page_count)) {
  if (files.overlay != nullptr) overlay_mapping_ = files.overlay->Map(files.page_count);
}

const Page& MappedReader::Verify(PageRef ref, Validator validate) const {
  const Mapping& mapping = MappingOf(files_.Holding(ref.page, 1));
  const Page& page = mapping.pages[Number(ref.page)];
  std::atomic<uint32_t>& verified = mapping.verified[Number(ref.page)];
  if (verified.load(std::memory_order_relaxed) != ref.checksum) {
    files_.file->NoteFirstTouch(files_.page_count);
    VerifyPage(page, ref);
    validate(page);
    verified.store(ref.checksum, std::memory_order_relaxed);
  }
  return page;
}

std::string_view MappedReader::ReadExtent(const ExtentRef& ref) const {
  const Storage& storage = files_.Holding(ref);
  const Mapping& mapping = MappingOf(storage);
  const uint32_t first = Number(ref.first);
  const std::string_view bytes(reinterpret_cast<const char*>(mapping.pages + first), ref.size);
  std::atomic<uint32_t>& verified = mapping.verified[first];
  const bool known = ref.checksum != 0 && verified.load(std::memory_order_relaxed) == ref.checksum;
  if (ref.size > kPageSize && (!known || PagesAreBeingEvicted())) {
    storage.file().ReadAhead({BytesIn(first), ref.size});
  }
  if (!known) {
    VerifyExtent(bytes, ref);
    verified.store(ref.checksum, std::memory_order_relaxed);
  }
  return bytes;
}

void MappedReader::ReadAhead(std::span<const PageNumber> pages) const {
  while (!pages.empty()) {
    const uint32_t first = Number(pages.front());
    size_t count = 1;
    while (count < pages.size() && Number(pages[count]) == first + count) ++count;
    files_.file->file().ReadAhead({BytesIn(first), BytesIn(count)});
    pages = pages.subspan(count);
  }
}

}  // namespace ortet::pager
