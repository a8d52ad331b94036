// The `ortet` command. Each subcommand has a file in commands/, on the frame in frame/; formats/
// turns rows into text and back.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "tools/commands/commands.h"
#include "tools/frame/command_line.h"

namespace ortet::tools {
namespace {

void PrepareProcess() {
  // A closed pipe and a file size limit become errors from write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  // A database opened in the place of a closed stream would be overwritten by what we print.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_PATH);
  }
}

// Runs `step`, and reports what it throws.
template <typename Step>
ExitStatus Reporting(const Step& step) {
  try {
    return step();
  } catch (const OutputClosed&) {
    return ExitStatus::kDone;
  } catch (...) {
    const Failure failure = CaughtFailure();
    Note(failure.message());
    return failure.status();
  }
}

ExitStatus Main(const std::vector<std::string>& arguments) {
  PrepareProcess();
  Output out(STDOUT_FILENO);
  const ExitStatus ran = Reporting([&] {
    const auto commands = AllCommands();
    Command* command = ParseCommandLine(arguments, commands, out);
    return command == nullptr ? ExitStatus::kDone : command->Run(out);
  });
  const ExitStatus flushed = Reporting([&] {
    out.Flush();
    return ExitStatus::kDone;
  });
  return flushed == ExitStatus::kDone ? ran : flushed;
}

}  // namespace
}  // namespace ortet::tools

int main(int argc, char** argv) {
  return static_cast<int>(ortet::tools::Main({argv + 1, argv + argc}));
}
