#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/inspect/source.h"

namespace ortet::internal {

// The best start that a damaged file offers for reading it.
struct Origin {
  std::unique_ptr<Source> pages;
  std::optional<btree::Subtree> catalog;
  std::string records;               // Of the commits after the catalog's.
  std::vector<bool> freed;           // By page; empty if that is not known.
  std::optional<std::string> doubt;  // Why all this may not be the latest commit.
};

// In order of preference: a snapshot, a header and the log, the tip, or nothing.
Origin FindOrigin(const std::filesystem::path& path, const ProgressCallback& progress);

}  // namespace ortet::internal
