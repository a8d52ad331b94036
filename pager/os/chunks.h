#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pager/base/page.h"

namespace ortet::pager {

// A transaction's working memory, in huge pages that later transactions use again.
class Chunks {
 public:
  static constexpr uint32_t kPages = 512;
  static constexpr size_t kBytes = kPages * kPageSize;

  Chunks() = default;
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;
  ~Chunks() { Clear(); }

  // The new chunk's content is unspecified.
  void Add();
  void Clear();

  // The list moves when it grows; the chunks never do.
  Page* const* list() const { return chunks_.data(); }

 private:
  std::vector<Page*> chunks_;
};

}  // namespace ortet::pager
