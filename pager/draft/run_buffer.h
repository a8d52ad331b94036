#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pager/storage/storage.h"

namespace ortet::pager {

// Collects pages and short extents that lie side by side, and writes them in one call.
class RunBuffer {
 public:
  explicit RunBuffer(Storage& storage) : storage_(storage) {}

  void Add(PageRun run, std::string_view bytes);

  bool Holds(PageNumber page) const {
    return Number(page) >= first_ && BytesIn(Number(page) - first_) < bytes_.size();
  }

  // Call before any other write, which may be to pages that have been freed since they were added.
  // If it fails, nothing is forgotten.
  void Write();

 private:
  Storage& storage_;
  uint32_t first_ = 0;
  std::string bytes_;
};

}  // namespace ortet::pager
