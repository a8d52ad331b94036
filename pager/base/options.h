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

// See ortet::Options.
struct Options {
  bool read_only = false;
  bool create = true;
  std::optional<std::chrono::milliseconds> write_timeout = std::nullopt;
  size_t memory_budget = size_t{256} << 20;
  std::filesystem::perms permissions =
      std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
  std::function<void(const absl::Status&)> on_background_error = nullptr;
  bool single_machine = false;
};

// See ortet::DatabaseStats.
struct Stats {
  uint64_t commits = 0;
  uint64_t flushes = 0;
  uint64_t bytes_written = 0;
  uint64_t file_bytes = 0;
  uint64_t free_bytes = 0;
  uint64_t pinned_bytes = 0;
  uint64_t latest_commit = 0;
  std::optional<uint64_t> oldest_snapshot;
  bool writer_active = false;
};

}  // namespace ortet::pager
