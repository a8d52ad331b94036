#include "tools/commands/commands.h"

namespace ortet::tools {

// Each is defined in the file of its command.
using MakeCommand = std::unique_ptr<Command>();
MakeCommand NewGet, NewScan, NewQuery, NewPut, NewErase, NewDrop, NewDump, NewLoad, NewStat,
    NewTree, NewPage, NewTrace, NewReport, NewCheck, NewBackup, NewCompact, NewSalvage, NewKey;

std::vector<std::unique_ptr<Command>> AllCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {NewGet, NewScan, NewQuery, NewPut, NewErase, NewDrop, NewDump, NewLoad, NewStat, NewTree,
        NewPage, NewTrace, NewReport, NewCheck, NewBackup, NewCompact, NewSalvage, NewKey}) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace ortet::tools
