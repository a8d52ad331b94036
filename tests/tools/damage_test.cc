// Whatever the damage, each command prints what it does for the sound file, or exits with status 3.
// The commands run in this process: starting one for each would take twenty times as long.
#include "tests/inspect/damage.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "absl/strings/str_split.h"
#include "tests/engine/fixture.h"
#include "tools/commands/commands.h"
#include "tools/formats/line_reader.h"
#include "tools/frame/command_line.h"

namespace ortet::tools {
namespace {

// What a command may print before it exits with status 3.
enum class BeforeDamage { kStartOfOutput, kAnything };

struct Trial {
  const char* arguments;
  BeforeDamage before_damage = BeforeDamage::kAnything;
};

constexpr std::array kTrials = {
    Trial{"dump DB", BeforeDamage::kStartOfOutput},
    Trial{"dump DB deep ids --format lmdb", BeforeDamage::kStartOfOutput},
    Trial{"get DB ids hot", BeforeDamage::kStartOfOutput},
    Trial{"scan DB deep --reverse --offset 3", BeforeDamage::kStartOfOutput},
    Trial{"scan DB scores --from 500 --count", BeforeDamage::kStartOfOutput},
    Trial{"query DB --where ids ge hot", BeforeDamage::kStartOfOutput},
    Trial{"check DB"},
    Trial{"stat DB"},
    Trial{"tree DB ids --json"},
    Trial{"trace DB tags hot --id absent"},
    Trial{"report DB"},
    Trial{"backup DB OUT"},
    Trial{"salvage DB OUT"},
    Trial{"page DB PAGE --json"},
    // Those from here on write, and one of them is run on each copy.
    Trial{"put DB rows key value"},
    Trial{"erase DB ids hot"},
    Trial{"drop DB deep"},
    Trial{"load DB ROWS"},
    Trial{"compact DB"},
};
constexpr size_t kFirstWrite = 14;

struct Result {
  ExitStatus status = ExitStatus::kDone;
  std::string out;
};

// A stale header pins the pages of its commit, so the lines of free and pinned space rightly
// differ.
std::string WithoutFreeAndPinned(std::string out) {
  const size_t pinned = out.find("pinned");
  if (pinned == std::string::npos) return out;
  const size_t free = out.rfind("free", pinned);
  return out.erase(free, out.find('\n', pinned) - free);
}

class CommandDamageTest : public testing::Test {
 protected:
  CommandDamageTest() {
    test::WriteFile(words_["ROWS"], R"({"index":"tags","key":"hot","id":"new"})");
    const int null = open("/dev/null", O_WRONLY);
    dup2(null, STDERR_FILENO);
    close(null);
  }
  ~CommandDamageTest() override {
    dup2(errors_, STDERR_FILENO);
    close(errors_);
    close(output_);
  }

  Result Run(const Trial& trial) {
    std::vector<std::string> arguments = absl::StrSplit(trial.arguments, ' ');
    for (std::string& word : arguments) word = words_.contains(word) ? words_[word] : word;
    std::filesystem::remove(words_["OUT"]);
    lseek(output_, 0, SEEK_SET);
    EXPECT_EQ(ftruncate(output_, 0), 0);

    Result result;
    Output out(output_);
    try {
      const auto commands = AllCommands();
      result.status = ParseCommandLine(arguments, commands, out)->Run(out);
    } catch (const Failure& failure) {
      result.status = failure.status();
    }
    out.Flush();
    lseek(output_, 0, SEEK_SET);
    result.out = WithoutFreeAndPinned(ReadAll(output_, SIZE_MAX / 2));
    return result;
  }

  void Compare(const Trial& trial, const Result& sound) {
    SCOPED_TRACE(trial.arguments);
    const Result result = Run(trial);
    if (result.status != ExitStatus::kDamaged) {
      EXPECT_EQ(result.status, sound.status);
      EXPECT_TRUE(result.out == sound.out) << result.out.substr(0, 2000);
    } else if (trial.before_damage == BeforeDamage::kStartOfOutput) {
      EXPECT_TRUE(sound.out.starts_with(result.out));
    }
  }

  test::TemporaryDirectory directory_;
  std::map<std::string, std::string> words_ = {
      {"DB", directory_ / "db"}, {"OUT", directory_ / "out"}, {"ROWS", directory_ / "rows"}};
  const int output_ = memfd_create("output", 0);
  const int errors_ = dup(STDERR_FILENO);
};

TEST_F(CommandDamageTest, EveryCommandGivesTheRightOutputOrExitsAsDamaged) {
  std::vector<Result> sound;
  test::ForEachDamagedCopy(
      words_["DB"], 1000,
      [&](const test::Sample& sample) {
        words_["PAGE"] = std::to_string(sample.image.Pages(PageUse::kLeaf).back());
        sound.clear();
        for (const Trial& trial : kTrials) {
          test::WriteFile(words_["DB"], sample.image.bytes());
          sound.push_back(Run(trial));
          EXPECT_LE(sound.back().status, ExitStatus::kNotFound) << trial.arguments;
        }
      },
      [&](const test::Sample&, const test::DamagedCopy& copy) {
        SCOPED_TRACE(copy.description);
        for (size_t i = 0; i < kFirstWrite; ++i) Compare(kTrials[i], sound[i]);
        EXPECT_TRUE(test::FileContent(words_["DB"]) == copy.bytes);
        const size_t write = kFirstWrite + copy.seed % (kTrials.size() - kFirstWrite);
        Compare(kTrials[write], sound[write]);
        return !HasFailure();
      });
}

}  // namespace
}  // namespace ortet::tools
