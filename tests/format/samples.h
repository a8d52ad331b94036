// Small files that each version of the format leaves for later releases to open. README.md says how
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

// That of the table "typed" in both.
TableSchema TypedSchema();

// Throws if either file exists.
void WriteSamples(const std::filesystem::path& directory);

}  // namespace ortet::test
