#pragma once

#include <filesystem>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "engine/write_queue.h"
#include "ortet/database.h"
#include "pager/pager.h"

namespace ortet::internal {

// What a Database is.
class Engine {
 public:
  Engine(std::shared_ptr<pager::Pager> pager, Durability durability)
      : pager_(std::move(pager)),
        durability_(durability == Durability::kSync ? pager::Durability::kSync
                                                    : pager::Durability::kDeferred),
        writes_(*this, durability) {}

  // Throws FailedPrecondition if the Database has been moved from.
  static Engine& Of(const Database& database);

  pager::Pager& pager() const { return *pager_; }

  WriteQueue& writes() { return writes_; }

  WriteTxn BeginWrite(pager::Placement placement = pager::Placement::kAdjacent,
                      std::chrono::milliseconds already_waited = {}) const;

 private:
  std::shared_ptr<pager::Pager> pager_;
  pager::Durability durability_;
  WriteQueue writes_;
};

// Database::Open, with the I/O seam in reach.
absl::StatusOr<Database> OpenDatabase(const std::filesystem::path& path, const Options& options,
                                      pager::FileSystem& file_system);

}  // namespace ortet::internal
