#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "absl/status/status.h"

namespace ortet::pager {

enum class Durability { kSync, kDeferred };

// Where a transaction puts its pages.
enum class Placement {
  kAdjacent,  // Together, so that they take few writes.
  // For compaction: as low in the file as they fit. The commit is a checkpoint, even if nothing
  // changed; it gives up the log, moves the free-space pages down and truncates the file.
  kLowest,
};

// ortet::Options describes these, and has their defaults.
struct Options {
  bool read_only;
  bool create;
  std::optional<std::chrono::milliseconds> write_timeout;
  size_t memory_budget;
  std::filesystem::perms permissions;
  std::function<void(const absl::Status&)> on_background_error;
  bool single_machine;
};

// ortet::DatabaseStats describes these.
struct Stats {
  uint64_t commits;
  uint64_t flushes;
  uint64_t bytes_written;
  uint64_t file_bytes;
  uint64_t free_bytes;
  uint64_t pinned_bytes;
  uint64_t latest_commit;
  std::optional<uint64_t> oldest_snapshot;
  bool writer_active;
};

}  // namespace ortet::pager
