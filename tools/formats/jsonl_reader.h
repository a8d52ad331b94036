// Reads the lines of a dump in JSON Lines. docs/command.md defines the format.
#pragma once

#include <memory>

#include "tools/formats/load_format.h"
#include "tools/formats/loader.h"

namespace ortet::tools {

std::unique_ptr<LoadFormat> NewJsonlReader(Loader& loader);

}  // namespace ortet::tools
