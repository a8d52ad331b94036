#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "pager/read/readers.h"
#include "pager/storage/storage.h"

namespace ortet::pager {

// For a read-only handle on overlayfs. The first writer of a file from a lower layer gets a copy.
// Reads then follow it, but a mapping stays on the original, and never shows another commit.
class OverlayfsWatch {
 public:
  // Starts watching a file whose headers have been checked.
  void Start(const Storage& storage);

  // It ends once a commit has shown through the mapping, which is then known to be the writers'.
  bool active() const { return active_.load(std::memory_order_relaxed); }

  // Throws FailedPrecondition if the mapping has been left behind.
  Snapshot BeginRead(const Storage& storage, Readers& readers);

 private:
  using TipIds = std::array<uint64_t, 2>;

  static TipIds MappedIds(const Storage& storage);
  void Check(const Storage& storage);

  std::atomic<bool> active_ = false;
  TipIds first_ids_{};
  std::atomic<uint64_t> checked_serial_ = 0;
};

}  // namespace ortet::pager
