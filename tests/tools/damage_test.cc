// Whatever the damage, each command prints what it does for the sound file, or exits with status 3.
// The commands run in this process: starting one for each would take twenty times as long.
#include "tests/inspect/damage.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>

#include "absl/strings/str_split.h"
#include "engine/base/errors.h"
#include "tests/engine/fixture.h"
#include "tools/commands/commands.h"
#include "tools/formats/line_reader.h"
#include "tools/frame/command_line.h"

// Defined under a sanitizer, whose reports must not go where the commands' messages do.
extern "C" [[gnu::weak]] void __sanitizer_set_report_fd(void* descriptor);

namespace ortet::tools {
namespace {

// What a command may print before it exits with status 3.
enum class BeforeDamage { kStartOfOutput, kAnything };

struct Trial {
  const char* arguments;
  BeforeDamage before_damage = BeforeDamage::kAnything;
  const char* then = nullptr;  // Shows what a command that succeeded has written.
  ExitStatus sound_status = ExitStatus::kDone;
};

constexpr std::array kTrials = {
    Trial{"dump DB", BeforeDamage::kStartOfOutput},
    Trial{"dump DB deep ids --format lmdb", BeforeDamage::kStartOfOutput},
    Trial{"get DB ids hot", BeforeDamage::kStartOfOutput},
    Trial{"get DB rows --hex 726f7720313030206c6f6e672076616c7565", BeforeDamage::kStartOfOutput},
    Trial{"scan DB tags", BeforeDamage::kStartOfOutput},
    Trial{"scan DB deep --reverse --offset 3", BeforeDamage::kStartOfOutput},
    Trial{"scan DB scores --from 500 --count", BeforeDamage::kStartOfOutput},
    Trial{"query DB --where ids ge hot", BeforeDamage::kStartOfOutput},
    Trial{"check DB"},
    Trial{"stat DB"},
    Trial{"stat DB --deep"},
    Trial{"tree DB ids --json"},
    Trial{.arguments = "trace DB tags hot --id absent", .sound_status = ExitStatus::kNotFound},
    Trial{"report DB"},
    Trial{.arguments = "backup DB OUT", .then = "dump OUT"},
    Trial{.arguments = "salvage DB OUT", .then = "dump OUT"},
    Trial{"page DB PAGE --json"},
    // Those from here on write, so each gets the copy afresh.
    Trial{.arguments = "put DB rows key value", .then = "dump DB"},
    Trial{.arguments = "erase DB ids hot", .then = "dump DB"},
    Trial{.arguments = "drop DB deep", .then = "dump DB"},
    Trial{.arguments = "load DB ROWS", .then = "dump DB"},
    Trial{.arguments = "compact DB", .then = "dump DB"},
};
constexpr size_t kFirstWrite = 17;

struct Result {
  ExitStatus status = ExitStatus::kDone;
  std::string out;
  std::string written;  // As far as `then` could show it.
  ExitStatus then_status = ExitStatus::kDone;
};

// A stale header pins the pages of its commit, so the lines of free and pinned space rightly
// differ.
std::string WithoutFreeAndPinned(std::string out) {
  const size_t pinned = out.find("pinned");
  if (pinned == std::string::npos) return out;
  const size_t free = out.rfind("free", pinned);
  return out.erase(free, out.find('\n', pinned) - free);
}

void ReportTo(int descriptor) {
  if (&__sanitizer_set_report_fd == nullptr) return;
  __sanitizer_set_report_fd(std::bit_cast<void*>(intptr_t{descriptor}));
}

class CommandDamageTest : public testing::Test {
 protected:
  CommandDamageTest() {
    test::WriteFile(words_["ROWS"], R"({"index":"tags","key":"hot","id":"new"})");
    ReportTo(errors_);
    dup2(quiet_, STDERR_FILENO);
  }
  ~CommandDamageTest() override {
    dup2(errors_, STDERR_FILENO);
    ReportTo(STDERR_FILENO);
    close(quiet_);
    close(errors_);
    close(output_);
  }

  Result Run(const Trial& trial) {
    std::filesystem::remove(words_["OUT"]);
    Result result = Run(trial.arguments);
    if (trial.then == nullptr || result.status != ExitStatus::kDone) return result;
    Result then = Run(trial.then);
    result.written = std::move(then.out);
    result.then_status = then.status;
    return result;
  }

  Result Run(const char* line) {
    std::vector<std::string> arguments = absl::StrSplit(line, ' ');
    for (std::string& word : arguments) word = words_.contains(word) ? words_[word] : word;
    lseek(output_, 0, SEEK_SET);
    EXPECT_EQ(ftruncate(output_, 0), 0);

    Result result;
    Output out(output_);
    try {
      const auto commands = AllCommands();
      result.status = ParseCommandLine(arguments, commands, out)->Run(out);
    } catch (const Failure& failure) {
      result.status = failure.status();
    } catch (const internal::Error&) {
      result.status = CaughtFailure().status();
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
      EXPECT_TRUE(result.then_status == ExitStatus::kDamaged
                      ? sound.written.starts_with(result.written)
                      : sound.written == result.written);
    } else if (trial.before_damage == BeforeDamage::kStartOfOutput) {
      EXPECT_TRUE(sound.out.starts_with(result.out));
    }
  }

  test::TemporaryDirectory directory_;
  std::map<std::string, std::string> words_ = {
      {"DB", directory_ / "db"}, {"OUT", directory_ / "out"}, {"ROWS", directory_ / "rows"}};
  const int output_ = memfd_create("output", 0);
  const int errors_ = dup(STDERR_FILENO);
  const int quiet_ = open("/dev/null", O_WRONLY);
};

TEST_F(CommandDamageTest, EveryCommandGivesTheRightOutputOrExitsAsDamaged) {
  std::vector<Result> sound;
  test::ForEachDamagedCopy(
      words_["DB"], 500,
      [&](const test::Sample& sample) {
        words_["PAGE"] = std::to_string(sample.image.Pages(PageUse::kLeaf).back());
        sound.clear();
        for (const Trial& trial : kTrials) {
          test::WriteFile(words_["DB"], sample.image.bytes());
          sound.push_back(Run(trial));
          EXPECT_EQ(sound.back().status, trial.sound_status) << trial.arguments;
          EXPECT_EQ(sound.back().then_status, ExitStatus::kDone) << trial.arguments;
        }
      },
      [&](const test::Sample&, const test::DamagedCopy& copy) {
        SCOPED_TRACE(copy.description);
        for (size_t i = 0; i < kFirstWrite; ++i) Compare(kTrials[i], sound[i]);
        EXPECT_TRUE(test::FileContent(words_["DB"]) == copy.bytes);
        for (size_t i = kFirstWrite; i < kTrials.size(); ++i) {
          test::WriteFile(words_["DB"], copy.bytes);
          Compare(kTrials[i], sound[i]);
        }
        return !HasFailure();
      });
}

}  // namespace
}  // namespace ortet::tools
