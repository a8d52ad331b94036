#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string_view>
#include <vector>

#include "pager/pages/page_source.h"
#include "pager/storage/page_files.h"

namespace ortet::pager {

// Reads a commit's pages through the mapping, verifies them, and keeps the marks.
class MappedReader {
 public:
  // Which marks spare a page from being verified: the handle's recent ones, or a draft's own.
  enum class Trust { kRecent, kOwn };

  explicit MappedReader(Trust trust) : trust_(trust) {}
  MappedReader(const MappedReader&) = delete;
  MappedReader& operator=(const MappedReader&) = delete;
  ~MappedReader();

  // Turns to another commit, while nothing is being read.
  void Attach(const PageFiles& files);
  // Takes in pages that have been added to the commit.
  void Grow(uint32_t page_count);

  const PageFiles& files() const { return files_; }
  const Mapping& mapping() const { return mapping_; }
  Mark* Trusted(const Mapping& mapping) const {
    return trust_ == Trust::kOwn ? mapping.marks.in_draft : mapping.marks.recent;
  }

  const Page& Verify(PageRef ref, Validator validate) const;
  void Confirm(PageRef ref) const;
  void ConfirmIfBlank(PageRef ref, size_t begin, size_t end) const;
  // Verifies `page`, which is the one that `ref` names or a copy of it.
  void ConfirmContent(PageRef ref, const Page& page) const;

  std::string_view ReadExtent(const ExtentRef& ref, bool confirm) const;
  void ReadAhead(std::span<const PageNumber> pages) const;

  // For what a draft writes. Snapshots may trust it, but the draft verifies what it reads back.
  void NoteWritten(const Page& page) const;
  void NoteWritten(const ExtentRef& ref) const { NoteWritten(ref.first, MarkOf(ref), MarkOf(ref)); }

  // For a page that no later commit will refer to.
  void NoteFreed(PageNumber page) const;

 private:
  using PaddedPage = std::array<Page, 2>;

  const Mapping& MappingOf(const Storage& storage) const {
    return &storage == files_.file ? mapping_ : overlay_mapping_;
  }
  const Mapping& MappingOf(PageRef ref) const { return MappingOf(files_.Holding(ref.page, 1)); }

  void NoteWritten(PageNumber page, uint32_t seen, uint32_t recent) const;
  void Remember(Mark& mark, uint32_t value) const;
  const Page* CopyOfLastPage(PageRef ref) const;
  const Page& KeepLastPage(PageRef ref, const Page& page) const;

  const Trust trust_;
  PageFiles files_;
  Mapping mapping_;
  Mapping overlay_mapping_;
  // The file may end with this page, and a read that damage sent past it would raise a signal. So
  // it is read from a copy.
  PageNumber last_page_{};
  mutable std::atomic<const PaddedPage*> last_page_copy_ = nullptr;
  mutable std::vector<Mark*> own_marks_;  // To clear at the end.
};

// Implements the PageSource in `Base`, for snapshots and transactions alike.
template <typename Base>
class MappedPages : public Base {
 public:
  const PageFiles& files() const { return reader_.files(); }

  std::string_view ReadExtent(const ExtentRef& ref) const override {
    return reader_.ReadExtent(ref, false);
  }
  std::string_view ConfirmExtent(const ExtentRef& ref) const override {
    return reader_.ReadExtent(ref, true);
  }
  void ReadAhead(std::span<const PageNumber> pages) const final { reader_.ReadAhead(pages); }

 protected:
  explicit MappedPages(MappedReader::Trust trust) : reader_(trust) {}

  void Attach(const PageFiles& files) {
    reader_.Attach(files);
    FollowReader();
  }
  void Grow(uint32_t page_count) {
    reader_.Grow(page_count);
    FollowReader();
  }

  const Page& Verify(PageRef ref, Validator validate) const override {
    return reader_.Verify(ref, validate);
  }
  void ConfirmInFile(PageRef ref) const final { reader_.Confirm(ref); }
  void ConfirmIfBlankInFile(PageRef ref, size_t begin, size_t end) const final {
    reader_.ConfirmIfBlank(ref, begin, end);
  }

  MappedReader reader_;

 private:
  void FollowReader() {
    const Mapping& mapping = reader_.mapping();
    this->mapping_ = mapping.pages;
    this->trusted_ = reader_.Trusted(mapping);
    this->seen_ = mapping.marks.seen;
    this->seen_count_ = files().pages_in_file();
    // The file's last page, and those in an overlay, miss the inline path.
    this->page_count_ = files().pages_in_file() - 1;
  }
};

}  // namespace ortet::pager
