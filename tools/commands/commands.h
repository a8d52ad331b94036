#pragma once

#include <memory>
#include <vector>

#include "tools/frame/command.h"

namespace ortet::tools {

// In the order of the help.
std::vector<std::unique_ptr<Command>> AllCommands();

std::unique_ptr<Command> NewBackup();
std::unique_ptr<Command> NewCheck();
std::unique_ptr<Command> NewCompact();
std::unique_ptr<Command> NewDrop();
std::unique_ptr<Command> NewDump();
std::unique_ptr<Command> NewErase();
std::unique_ptr<Command> NewGet();
std::unique_ptr<Command> NewKey();
std::unique_ptr<Command> NewLoad();
std::unique_ptr<Command> NewPage();
std::unique_ptr<Command> NewPut();
std::unique_ptr<Command> NewQuery();
std::unique_ptr<Command> NewReport();
std::unique_ptr<Command> NewSalvage();
std::unique_ptr<Command> NewScan();
std::unique_ptr<Command> NewStat();
std::unique_ptr<Command> NewTrace();
std::unique_ptr<Command> NewTree();

}  // namespace ortet::tools
