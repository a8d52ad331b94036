#pragma once

#include <memory>

#include "tools/frame/command.h"

namespace ortet::tools {

std::unique_ptr<Command> NewBackup();
std::unique_ptr<Command> NewCompact();
std::unique_ptr<Command> NewDrop();
std::unique_ptr<Command> NewDump();
std::unique_ptr<Command> NewErase();
std::unique_ptr<Command> NewGet();
std::unique_ptr<Command> NewKey();
std::unique_ptr<Command> NewLoad();
std::unique_ptr<Command> NewPut();
std::unique_ptr<Command> NewQuery();
std::unique_ptr<Command> NewScan();

}  // namespace ortet::tools
