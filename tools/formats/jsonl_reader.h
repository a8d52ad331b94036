// Reads the lines of a dump in JSON Lines. docs/command.md defines the format.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "tools/formats/load_format.h"
#include "tools/formats/loader.h"

namespace ortet::tools {

std::unique_ptr<LoadFormat> NewJsonlReader(Loader& loader);

// Reads a number in any notation, such as an id. Throws Failure unless 64 bits hold it exactly.
uint64_t ParseUint64(std::string_view text);

}  // namespace ortet::tools
