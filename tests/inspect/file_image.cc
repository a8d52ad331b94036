#include "tests/inspect/file_image.h"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "btree/node/node.h"
#include "pager/base/checksum.h"
#include "pager/headers/tip.h"
#include "tests/engine/must.h"

namespace ortet::test {
namespace {

// They repeat what the slots say, and so are a kind of checksum.
void RepairHints(pager::Page& page) {
  const btree::SlottedPage node(page);
  if (node.slots_end() <= btree::kNodeCapacity) node.MakeHints(const_cast<char*>(node.hints()));
}

}  // namespace

void WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  std::filesystem::remove(path);
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.write(bytes.data(), std::ssize(bytes)).flush();
}

FileImage::FileImage(const std::filesystem::path& path) : bytes_(FileContent(path)) {
  const Database database = Must(Database::Open(path, {.read_only = true}));
  Must(Verify(database));
  uses_ = Must(Summarize(database, Detail::kMap)).uses;
  for (uint32_t page = 0; page < page_count(); ++page) refs_.push_back(pager::RefTo(Get(page)));
  for (uint32_t page = 0; page < page_count(); ++page) {
    if (uses_[page] < PageUse::kCatalog || uses_[page] > PageUse::kIds) continue;
    for (const PageEntry& entry : Must(InspectPage(path, page)).entries) {
      for (const auto& overflow : {entry.key_overflow, entry.value_overflow}) {
        if (!overflow) continue;
        overflows_.push_back(*overflow);
        const auto content =
            std::string_view(bytes_).substr(overflow->page * kPageBytes, overflow->bytes);
        refs_[overflow->page] = {pager::PageNumber{overflow->page}, pager::ExtentChecksum(content)};
      }
    }
  }
}

std::vector<uint32_t> FileImage::Pages(PageUse use) const {
  std::vector<uint32_t> pages;
  for (uint32_t page = 0; page < page_count(); ++page) {
    if (uses_[page] == use) pages.push_back(page);
  }
  return pages;
}

pager::Page FileImage::Get(uint32_t page) const {
  return btree::Load<pager::Page>(&bytes_[page * kPageBytes]);
}

void FileImage::Set(uint32_t page, const pager::Page& content) {
  btree::Store(&bytes_[page * kPageBytes], content);
}

void FileImage::Reseal(uint32_t page) {
  // A forged reference may close a loop.
  constexpr size_t kMostSteps = 64;
  std::vector<uint32_t> changed = {page};
  for (size_t i = 0; i < std::min(changed.size(), kMostSteps); ++i) ResealOne(changed[i], changed);
}

void FileImage::ResealOne(uint32_t page, std::vector<uint32_t>& changed) {
  if (page < pager::kTipPage) {
    constexpr size_t kHeaderFields = 16 + sizeof(pager::CommitState);
    ResealFields(page * kPageBytes, kHeaderFields);
  } else if (page == pager::kTipPage) {
    for (const auto copy : {pager::TxnId{0}, pager::TxnId{1}}) {
      ResealFields(pager::Tip::OffsetFor(copy), offsetof(pager::Tip, checksum));
    }
  } else if (uses_[page] == PageUse::kOverflow) {
    for (const auto [first, size] : overflows_) {
      if (page < first || (page - first) * kPageBytes >= size) continue;
      const auto content = std::string_view(bytes_).substr(first * kPageBytes, size);
      Redirect(refs_[first], pager::ExtentChecksum(content), changed);
    }
  } else if (uses_[page] != PageUse::kLog) {
    pager::Page content = Get(page);
    if (uses_[page] != PageUse::kFreeList) RepairHints(content);
    content.checksum = pager::PageChecksum(content);
    Set(page, content);
    Redirect(refs_[page], pager::RefTo(content).checksum, changed);
  }
}

void FileImage::ResealFields(uint64_t offset, size_t size) {
  btree::Store(&bytes_[offset + size], pager::Checksum({&bytes_[offset], size}));
}

void FileImage::Redirect(pager::PageRef& ref, uint32_t checksum, std::vector<uint32_t>& changed) {
  if (ref.checksum == checksum) return;
  char* const end = bytes_.data() + bytes_.size();
  for (char* at = bytes_.data();
       (at = static_cast<char*>(memmem(at, end - at, &ref, sizeof ref)));) {
    btree::Store(at, pager::PageRef{ref.page, checksum});
    const uint64_t page = (at - bytes_.data()) / kPageBytes;
    if (page < page_count()) changed.push_back(page);
  }
  ref.checksum = checksum;
}

}  // namespace ortet::test
