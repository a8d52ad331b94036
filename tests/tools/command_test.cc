#include "tests/tools/command_test.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>

#include "tests/engine/file_content.h"

namespace ortet::tools {

void CommandTest::TearDown() {
  if (std::filesystem::exists(Path("db"))) Ok("ortet check db");
}

Outcome CommandTest::Run(const std::string& script, std::string_view input) const {
  Write(".script", script);
  Write(".in", input);
  setenv("TEST_DIRECTORY", directory_.path().c_str(), 1);
  setenv("COMMAND_DIRECTORY", ORTET_COMMAND_DIRECTORY, 1);
  const int status = std::system(R"(cd "$TEST_DIRECTORY" && PATH="$COMMAND_DIRECTORY:$PATH" )"
                                 "bash -o pipefail .script <.in >.out 2>.err");
  return {WEXITSTATUS(status), Read(".out"), Read(".err")};
}

Outcome CommandTest::RunOnTerminal(const std::string& script) const {
  Write(".on_terminal", "stty -onlcr\n" + script);
  return Run("script -qec 'bash -o pipefail .on_terminal' /dev/null");
}

std::string CommandTest::Ok(const std::string& script, std::string_view input) const {
  const Outcome outcome = Run(script, input);
  EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.err << outcome.out.substr(0, 1000);
  return outcome.out;
}

testing::AssertionResult CommandTest::Fails(int status, std::string_view words,
                                            const std::string& script,
                                            std::string_view input) const {
  const Outcome outcome = Run(script, input);
  if (outcome.status == status) return Contains(outcome.err, words);
  return testing::AssertionFailure() << "the status is " << outcome.status << ": " << outcome.err;
}

void CommandTest::LoadSample() const { Ok("ortet load db", kSample); }

std::string CommandTest::Read(std::string_view name) const { return test::FileContent(Path(name)); }

void CommandTest::Write(std::string_view name, std::string_view bytes) const {
  EXPECT_TRUE((std::ofstream(Path(name), std::ios::binary) << bytes).flush());
}

}  // namespace ortet::tools
