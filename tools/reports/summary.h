// The parts of a FileSummary that `stat` and `report` share.
#pragma once

#include "ortet/inspect.h"
#include "tools/formats/json_writer.h"
#include "tools/reports/grid.h"

namespace ortet::tools {

// Shows progress on a terminal.
FileSummary ReadSummary(const Database& database, Detail detail);

// "leaf", "free list". Short of a deep look, all that is in use is "data".
std::string UseText(PageUse use, Detail detail);

Grid FileGrid(const FileSummary& summary);  // It has no headings.
Grid SpaceGrid(const FileSummary& summary, Detail detail);
Grid ObjectGrid(const FileSummary& summary, Detail detail);
Grid HeavyKeyGrid(const FileSummary& summary);

// The fields of an object that the caller begins and ends.
void WriteSummaryFields(JsonWriter& json, const FileSummary& summary, Detail detail);

}  // namespace ortet::tools
