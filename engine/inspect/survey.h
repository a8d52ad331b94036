#pragma once

#include "engine/inspect/source.h"
#include "ortet/inspect.h"

namespace ortet::internal {

// Reads, checks and measures all of a snapshot. Leaves `stats` unset, and `owners` unless asked.
FileSummary Survey(const SnapshotSource& source, bool with_owners);

}  // namespace ortet::internal
