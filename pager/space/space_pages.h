#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "pager/storage/page_files.h"

namespace ortet::pager {

// Pages that the commits in [birth, freed) can see.
struct Freed {
  PageRun run;
  TxnId birth{};
  TxnId freed{};
};

// Which free-space page this is. It is stored where other pages have their tree.
enum class SpaceRole : uint32_t { kRoot = 0, kMap = 1, kPending = 2 };

// What a walk over the free space reports.
struct SpaceVisitor {
  std::function<void(PageNumber)> own_page;
  std::function<void(PageRun)> free;
  std::function<void(const Freed&)> pending;
};

// Throws DataLoss, blaming `page`, unless the run lies among the data pages.
void CheckFreeRun(PageRun run, uint32_t page_count, PageNumber page);

// Loads, retires and stores the pages in which the free space is itself recorded.
class SpacePages {
 public:
  static constexpr size_t kBodyOffset = 32;
  static constexpr size_t kBodySize = kPageSize - kBodyOffset;

  void Begin(const PageFiles& files, TxnId id);

  TxnId id() const { return id_; }

  // Returns the page's birth.
  template <typename Body>
  TxnId Load(PageRef ref, SpaceRole role, int level, Body& body) const {
    static_assert(sizeof body <= kBodySize);
    Page page;
    LoadPage(ref, role, level, page);
    body = FromBytes<Body>(BytesOf(page).data() + kBodyOffset);
    return page.birth;
  }

  void CheckRun(PageRun run, PageNumber page) const { CheckFreeRun(run, files_.page_count, page); }

  // Gives up a page that will not be part of this transaction's commit.
  void Retire(PageNumber page, TxnId birth) { retired.push_back({{Number(page), 1}, birth, id_}); }

  // Seals a page under the next of the reserved numbers.
  PageRef Store(SpaceRole role, int level, std::string_view body);

  std::vector<Freed> retired;
  std::vector<PageNumber> reserved;
  std::vector<Page> stored;

 private:
  void LoadPage(PageRef ref, SpaceRole role, int level, Page& page) const;

  PageFiles files_;
  TxnId id_{};
};

}  // namespace ortet::pager
