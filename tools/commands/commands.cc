#include "tools/commands/commands.h"

namespace ortet::tools {

std::vector<std::unique_ptr<Command>> AllCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make : {
           NewGet,
           NewScan,
           NewQuery,  // Reading.
           NewPut,
           NewErase,
           NewDrop,  // Writing.
           NewDump,
           NewLoad,  // Moving rows.
           NewStat,
           NewTree,
           NewPage,
           NewTrace,
           NewReport,  // Inspecting.
           NewCheck,
           NewBackup,
           NewCompact,
           NewSalvage,  // Upkeep.
           NewKey,
       }) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace ortet::tools
