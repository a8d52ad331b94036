// Reads the lines of a dump in JSON Lines. docs/command.md defines the format.
#pragma once

#include "tools/formats/line_reader.h"
#include "tools/formats/loader.h"

namespace ortet::tools {

// Throws Failure on bad input.
void LoadJsonl(LineReader& lines, Loader& loader);

}  // namespace ortet::tools
