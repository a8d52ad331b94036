#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tools/frame/command.h"

namespace ortet::tools {

// Returns the command that `arguments` name, with its variables set; or null after answering
// --help or --version. Throws Failure on bad usage.
Command* ParseCommandLine(std::vector<std::string> arguments,
                          std::span<const std::unique_ptr<Command>> commands, Output& out);

}  // namespace ortet::tools
