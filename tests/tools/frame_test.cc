// What every subcommand shares: usage, exit statuses, output and terminals.
#include "tests/tools/command_test.h"

namespace ortet::tools {
namespace {

using FrameTest = CommandTest;

// Sets $commands to the names that the overview lists.
const std::string kListCommands =
    "commands=$(ortet --help | sed -n '/^Subcommands/I,/^$/s/^  \\([a-z]\\+\\) .*/\\1/p')\n";

const std::string kLoadManyRows =
    R"(seq 30000 | sed 's/.*/{"table":"t","key":"&","value":"&"}/' | ortet load db)";

TEST_F(FrameTest, EveryCommandHasHelpWithAnExample) {
  EXPECT_EQ(Ok(kListCommands + "echo $commands | tr ' ' '\\n' | sort | xargs"),
            "backup check compact drop dump erase get key load page put query report salvage scan "
            "stat trace tree\n");
  EXPECT_EQ(Ok(kListCommands + R"(for command in $commands; do
      ortet $command --help | sed '1,/^Example:/d' | grep -c "ortet $command" >count || echo $command
    done)"),
            "");
}

TEST_F(FrameTest, TheManPageNamesEveryCommandAndOption) {
  Ok("groff -man -ww -Tascii -P-cbou -rLL=500n " ORTET_MAN_PAGE " >page 2>warnings");
  EXPECT_EQ(Read("warnings"), "");
  EXPECT_EQ(Ok(kListCommands + R"(for command in $commands; do
      grep -q "^ *ortet $command " page || echo $command
      for option in $(ortet $command --help | grep -o '^  --[a-z-]*'); do
        grep -q -e $option page || echo $command $option
      done
    done)"),
            "");
}

TEST_F(FrameTest, PrintsItsVersion) { EXPECT_TRUE(Ok("ortet --version").starts_with("ortet 0.")); }

TEST_F(FrameTest, BadUsageIsStatus2) {
  EXPECT_TRUE(Fails(2, "no subcommand", "ortet"));
  EXPECT_TRUE(Fails(2, "\"frob\" is not a subcommand", "ortet frob db"));
  EXPECT_TRUE(Fails(2, "KEY is required", "ortet get db users"));
  EXPECT_TRUE(Fails(2, "--frob", "ortet dump db --frob"));
  EXPECT_TRUE(Fails(2, "whole number", "ortet scan db t --limit -1"));
  EXPECT_TRUE(Fails(2, "--timeout takes seconds", "ortet drop db t --timeout soon"));
}

TEST_F(FrameTest, OnlyLoadAndPutCreateAFile) {
  for (const char* command :
       {"get db t k", "scan db t", "dump db", "erase db t k", "drop db t", "compact db",
        "backup db copy", "query db --where t eq 1", "stat db", "tree db", "page db 0",
        "trace db t k", "report db", "check db", "salvage db out"}) {
    EXPECT_TRUE(Fails(4, "db", std::string("ortet ") + command)) << command;
  }
  EXPECT_EQ(Ok("ls"), "");
}

TEST_F(FrameTest, AForeignFileIsStatus3AndIsLeftAlone) {
  const std::string text(20000, 'x');
  Write("notes", text);
  EXPECT_TRUE(Fails(3, "not an Ortet", "ortet dump notes"));
  EXPECT_TRUE(Fails(3, "not an Ortet", "ortet put notes t k v"));
  EXPECT_TRUE(Fails(3, "not an Ortet", "ortet load notes", kSample));
  EXPECT_EQ(Read("notes"), text);
}

TEST_F(FrameTest, ReadingLeavesTheFileAsItWas) {
  LoadSample();
  const std::string before = Read("db");
  Ok("chmod 400 db && ortet dump db && ortet scan db blobs && ortet get db blobs ada && "
     "ortet query db --where by_city eq Oslo && ortet backup db copy");
  EXPECT_TRUE(Read("db") == before);
}

TEST_F(FrameTest, AWriterMakesWritersWaitButNotReaders) {
  LoadSample();
  // Once the pipe has taken more than it holds, load is reading, and so has the writer's turn.
  const Outcome outcome = Run(R"(mkfifo rows; ortet load db rows & exec 3>rows
    head -c 200000 /dev/zero | tr '\0' '\n' >&3
    ortet get db blobs ada
    ortet put db blobs k v --timeout 0.05; echo " $?"
    exec 3>&-; wait $!)");
  EXPECT_EQ(outcome.out, "Lovelace 4\n") << outcome.err;
  EXPECT_EQ(outcome.status, 0);
}

TEST_F(FrameTest, AStalledReaderDoesNotBlockAWriter) {
  Ok(kLoadManyRows);
  EXPECT_EQ(Ok("ortet dump db | { read -r; ortet put db t new row --timeout 20 && wc -l; }"),
            "30002\n");
}

TEST_F(FrameTest, AClosedPipeEndsQuietly) {
  Ok(kLoadManyRows);
  for (const char* command : {"dump db", "dump db --format lmdb", "scan db t"}) {
    const Outcome outcome = Run(std::string("ortet ") + command + " | head -c 1");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
  }
}

TEST_F(FrameTest, AFailedWriteToTheOutputIsAnError) {
  LoadSample();
  EXPECT_TRUE(Fails(4, "No space left", "ortet dump db >/dev/full"));
  EXPECT_TRUE(Fails(4, "No space left", "ortet get db blobs ada >/dev/full"));
  EXPECT_TRUE(Fails(4, "No space left", "ortet --help >/dev/full"));
  EXPECT_TRUE(Fails(4, "cannot write", "ortet dump db >&-"));
  Ok(kLoadManyRows);
  EXPECT_TRUE(Fails(4, "No space left", "ortet dump db >/dev/full"));
}

TEST_F(FrameTest, AMessageForAClosedStreamDoesNotLandInTheFile) {
  LoadSample();
  EXPECT_EQ(Run("ortet erase db blobs absent <&- >&- 2>&-").status, 1);
  EXPECT_EQ(Ok("ortet dump db"), kSample);
}

TEST_F(FrameTest, NoControlCharacterReachesATerminal) {
  Ok(R"(ortet put db $'\e[1m' $'\e]0;\a' $'\r\x7f\xc2\x9b\x9b')");
  const Outcome outcome = RunOnTerminal(R"(ortet get db $'\e[1m' $'\e]0;\a'
    ortet dump db; ortet dump db --format lmdb; ortet get db $'\e[2J' k; ortet dump $'\e[2J'
    ortet $'\e[2J'; ortet get $'--\e[2J')");
  EXPECT_TRUE(outcome.out.starts_with(R"(\x0d\x7f\xc2\x9b\x9b)"));
  for (const char c : outcome.out) ASSERT_TRUE(c == '\n' || (c >= ' ' && c <= '~')) << outcome.out;
}

TEST_F(FrameTest, LongWorkShowsProgressOnlyOnATerminal) {
  // The input ends when the progress has been seen.
  EXPECT_TRUE(Contains(Ok(R"(mkfifo rows; touch screen
    script -qfec 'ortet load db rows' screen &
    { for _ in {1..600}; do grep -q loading: screen && break; sleep 0.05; done; } >rows; wait $!)"),
                       "loading: "));
  EXPECT_EQ(Run("sleep 0.7 | ortet load db").err, "ortet: loaded 0 rows\n");
}

}  // namespace
}  // namespace ortet::tools
