#pragma once

#include <memory>
#include <vector>

#include "tools/frame/command.h"

namespace ortet::tools {

// In the order of the help.
std::vector<std::unique_ptr<Command>> AllCommands();

}  // namespace ortet::tools
