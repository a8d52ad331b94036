// Files that each version of the format leaves for later releases to open. README.md says how
// to write them. Files once released are never written again, so what they hold must not change.
#pragma once

#include <filesystem>
#include <string_view>

#include "tests/engine/model.h"

namespace ortet::test {

// Closed cleanly, with every kind of page.
inline constexpr std::string_view kClosedSample = "closed.ortet";
Model ClosedContent();

// As a power cut leaves it: a checkpoint, and a log with every kind of change.
inline constexpr std::string_view kUnreplayedSample = "unreplayed.ortet";
Model UnreplayedContent();

// Mostly one hole of zeros, so long that the map of free pages has an inner node. It is kept
// packed.
inline constexpr std::string_view kLargeSample = "large.ortet";
Model LargeContent();

// That of the table "typed" in all.
TableSchema TypedSchema();

// The first writes the two small files, and throws if either exists.
void WriteSamples(const std::filesystem::path& directory);
void WriteLargeSample(const std::filesystem::path& directory);

}  // namespace ortet::test
