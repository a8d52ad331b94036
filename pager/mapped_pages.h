#pragma once

#include <span>
#include <string_view>

#include "pager/page_files.h"
#include "pager/page_source.h"

namespace ortet::pager {

// Reads a commit's pages through the mapping, and verifies each on first touch.
class MappedReader {
 public:
  MappedReader() = default;
  explicit MappedReader(const PageFiles& files);

  const PageFiles& files() const { return files_; }
  const Mapping& mapping() const { return mapping_; }

  const Page& Verify(PageRef ref, Validator validate) const;
  std::string_view ReadExtent(const ExtentRef& ref) const;
  void ReadAhead(std::span<const PageNumber> pages) const;

  // For a page or extent that this handle has just written.
  void MarkVerified(PageNumber page, uint32_t checksum) const {
    MappingOf(files_.for_new_pages())
        .verified[Number(page)]
        .store(checksum, std::memory_order_relaxed);
  }

 private:
  const Mapping& MappingOf(const Storage& storage) const {
    return &storage == files_.file ? mapping_ : overlay_mapping_;
  }

  PageFiles files_;
  Mapping mapping_;
  Mapping overlay_mapping_;
};

// Implements the PageSource in `Base`, for snapshots and transactions alike.
template <typename Base>
class MappedPages : public Base {
 public:
  const PageFiles& files() const { return reader_.files(); }

  std::string_view ReadExtent(const ExtentRef& ref) const override {
    return reader_.ReadExtent(ref);
  }
  void ReadAhead(std::span<const PageNumber> pages) const final { reader_.ReadAhead(pages); }

 protected:
  void Attach(const PageFiles& files) {
    reader_ = MappedReader(files);
    this->mapping_ = reader_.mapping().pages;
    this->verified_ = reader_.mapping().verified;
    // Pages in an overlay miss the inline path.
    this->page_count_ = files.overlay != nullptr ? files.overlay_start : files.page_count;
  }

  const Page& Verify(PageRef ref, Validator validate) const override {
    return reader_.Verify(ref, validate);
  }

  MappedReader reader_;
};

}  // namespace ortet::pager
