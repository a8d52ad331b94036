// How a database is opened, and what it says of itself while it is open.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "absl/status/status.h"

namespace ortet {

// No crash can damage the file in either mode.
enum class Durability {
  // Commit returns once the transaction is on the disk.
  kSync,
  // Commit returns before the flush. Killing the process loses nothing; a power cut loses the
  // latest whole transactions, about a second's worth.
  kDeferred,
};

struct Options {
  // Needs only read permission, and never creates or changes the file.
  bool read_only = false;

  Durability durability = Durability::kSync;

  // If false, opening a missing file is NotFound.
  bool create = true;

  // How long to wait for the writer's turn before DeadlineExceeded. Unset waits for ever.
  std::optional<std::chrono::milliseconds> write_timeout = std::nullopt;

  // Bytes of rows and changed pages that a write transaction holds before it spills to the file.
  size_t memory_budget = size_t{256} << 20;

  // For a new file, before the umask.
  std::filesystem::perms permissions =
      std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;

  // Called, on any thread, with failures that have no caller: of a checkpoint, of a deferred flush,
  // or of closing without Close. It may close the database.
  std::function<void(const absl::Status&)> on_background_error = nullptr;

  // Allows a file system that several machines can mount, such as NFS. Set it only if no other
  // machine, and no other mount, opens the file: handles there would miss commits and damage it.
  bool single_machine = false;
};

struct DatabaseStats {
  uint64_t commits = 0;  // Through this handle, since it was opened.
  uint64_t flushes = 0;
  uint64_t bytes_written = 0;

  uint64_t file_bytes = 0;
  uint64_t free_bytes = 0;    // Reusable now.
  uint64_t pinned_bytes = 0;  // Freed, but still visible to a snapshot or a checkpoint.

  // Commits are numbered in order. The oldest snapshot is that of any process.
  uint64_t latest_commit = 0;
  std::optional<uint64_t> oldest_snapshot;
  bool writer_active = false;
};

}  // namespace ortet
