// The bytes of a closed file, to be damaged or forged.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ortet/inspect.h"
#include "pager/base/page.h"
#include "tests/engine/file_content.h"

namespace ortet::test {

// Replaces the file with a new one.
void WriteFile(const std::filesystem::path& path, std::string_view bytes);

class FileImage {
 public:
  // The file must be sound.
  explicit FileImage(const std::filesystem::path& path);

  std::string& bytes() { return bytes_; }
  const std::string& bytes() const { return bytes_; }
  uint32_t page_count() const { return uses_.size(); }

  // As they were in the sound file.
  PageUse use(uint32_t page) const { return uses_[page]; }
  std::vector<uint32_t> Pages(PageUse use) const;

  pager::Page Get(uint32_t page) const;
  void Set(uint32_t page, const pager::Page& content);
  void Zero(uint32_t page) { Set(page, {}); }

  // Makes a changed page's checksum right again, then the references to it, and so on up to the
  // headers. A reference is found by its bytes, so this needs to know no page's layout.
  void Reseal(uint32_t page);

 private:
  void ResealOne(uint32_t page, std::vector<uint32_t>& changed);
  void ResealFields(uint64_t offset, size_t size);
  void Redirect(pager::PageRef& ref, uint32_t checksum, std::vector<uint32_t>& changed);

  std::string bytes_;
  std::vector<PageUse> uses_;
  std::vector<pager::PageRef> refs_;  // By page: the reference to it or to the extent it starts.
  std::vector<Overflow> overflows_;
};

}  // namespace ortet::test
