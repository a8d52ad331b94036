// The only file that includes CLI11, which is slow to compile.
#include "tools/frame/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <format>
#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace ortet::tools {
namespace {

constexpr char kAbout[] = "Reads, writes, checks and rescues Ortet database files.";
constexpr char kOverviewFooter[] =
    "Run `ortet SUBCOMMAND --help` for its arguments and an example.\n\n"
    "Exit status: 0 done; 1 key or name not found; 2 bad usage or input; 3 damaged or not an\n"
    "Ortet file; 4 missing file, I/O error, or busy past --timeout.";

uint64_t ParseCount(const char* name, const std::string& text) {
  uint64_t count = 0;
  if (!absl::SimpleAtoi(text, &count)) {
    throw BadInput(std::string(name) + " takes a whole number from 0 up, not " + Quoted(text));
  }
  return count;
}

// CLI11 gives a meaning to "{}", "[a,b]", "[[1]]", "%%", "++" and the empty string, which differs
// between its versions. So it sees only letters, digits, "-" and "=", and escapes for the rest.
constexpr char kEscape = '_';
constexpr std::string_view kNothing = "_.";

bool IsNegativeNumber(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         (absl::ascii_isdigit(word[1]) || word[1] == '.' || word == "-Infinity" || word == "-inf");
}

std::string Shield(std::string_view word) {
  const bool may_be_option = word.starts_with('-') && !IsNegativeNumber(word);
  std::string shielded;
  for (const char c : word) {
    if (absl::ascii_isalnum(c) || (may_be_option && (c == '-' || c == '='))) {
      shielded.push_back(c);
    } else {
      shielded += std::format("{}{:02x}", kEscape, static_cast<uint8_t>(c));
    }
  }
  if (shielded.empty() || shielded.ends_with('=')) shielded += kNothing;
  return shielded;
}

// Also for CLI11's messages, which quote the words.
std::string Unshield(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    if (text.starts_with(kNothing)) {
      text.remove_prefix(kNothing.size());
    } else if (text.size() > 2 && text[0] == kEscape && absl::ascii_isxdigit(text[1]) &&
               absl::ascii_isxdigit(text[2])) {
      AppendFromHex(text.substr(1, 2), bytes);
      text.remove_prefix(3);
    } else {
      bytes.push_back(text[0]);
      text.remove_prefix(1);
    }
  }
  return bytes;
}

// Each command is parsed as a program of its own, not as a CLI11 subcommand, so that no key is
// ever taken for a command's name.
class CommandParser final : public Syntax {
 public:
  explicit CommandParser(const Command::Help& help)
      : app_(help.summary, std::string("ortet ") + help.name) {
    app_.footer("Example:\n  " + absl::StrReplaceAll(help.example, {{"\n", "\n  "}}));
  }

  void Add(const char* name, const char* help, std::string& text) override {
    AddValue(name, help, [&text](const std::string& given) { text = given; })->required();
  }
  void Add(const char* name, const char* help, uint64_t& number) override {
    AddValue(name, help, [&number, name](const std::string& given) {
      number = ParseCount(name, given);
    })->required();
  }
  void Add(const char* name, const char* help, bool& flag) override {
    app_.add_flag_callback(name, [&flag] { flag = true; }, help);
  }
  void Add(const char* name, const char* help, std::optional<std::string>& text) override {
    AddValue(name, help, [&text](const std::string& given) { text = given; });
  }
  void Add(const char* name, const char* help, std::optional<uint64_t>& number) override {
    AddValue(name, help,
             [&number, name](const std::string& given) { number = ParseCount(name, given); });
  }
  void Add(const char* name, const char* help, std::vector<std::string>& texts) override {
    CLI::Option* option =
        AddValue(name, help, [&texts](const std::string& given) { texts.push_back(given); });
    option->take_all();
    if (option->get_positional()) option->expected(0, -1)->allow_extra_args();
  }

  // False if it only gave help.
  bool Parse(std::vector<std::string> arguments, Output& out) {
    std::ranges::reverse(arguments);
    std::ranges::transform(arguments, arguments.begin(), Shield);
    try {
      app_.parse(arguments);
    } catch (const CLI::CallForHelp&) {
      out.Write(app_.help());
      return false;
    } catch (const CLI::ParseError& error) {
      throw BadInput(Unshield(error.what()) + "; see `" + app_.get_name() + " --help`");
    }
    return true;
  }

 private:
  CLI::Option* AddValue(const char* name, const char* help,
                        const std::function<void(const std::string&)>& take) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(name, absl::MaxSplits(' ', 1));
    const CLI::callback_t take_each = [take](const CLI::results_t& results) {
      std::ranges::for_each(results, take, Unshield);
      return true;
    };
    return app_.add_option(parts.first, take_each, help)
        ->type_name(parts.second)
        ->type_size(1 + static_cast<int>(std::ranges::count(parts.second, ' ')));
  }

  CLI::App app_;
};

std::string Overview(std::span<const std::unique_ptr<Command>> commands) {
  CLI::App app(kAbout, "ortet");
  app.add_flag("--version")->description("Print the version and exit");
  app.require_subcommand(1);
  app.footer(kOverviewFooter);
  app.get_formatter()->column_width(16);
  for (const auto& command : commands) {
    app.add_subcommand(command->help().name, command->help().summary);
  }
  return app.help();
}

}  // namespace

Command* ParseCommandLine(std::vector<std::string> arguments,
                          std::span<const std::unique_ptr<Command>> commands, Output& out) {
  if (arguments.empty()) throw BadInput("no subcommand given; see `ortet --help`");
  if (arguments[0] == "help") arguments[0] = "--help";
  const std::string first = arguments[0];
  if (first == "--version") {
    out.Line("ortet " ORTET_VERSION);
    return nullptr;
  }

  // A command's options may also come before its name.
  const auto end = first.starts_with('-') ? arguments.end() : arguments.begin() + 1;
  for (auto word = arguments.begin(); word != end; ++word) {
    for (const auto& command : commands) {
      if (*word != command->help().name) continue;
      arguments.erase(word);
      CommandParser parser(command->help());
      command->Declare(parser);
      return parser.Parse(std::move(arguments), out) ? command.get() : nullptr;
    }
  }
  if (first != "--help" && first != "-h") {
    throw BadInput(Quoted(first) + " is not a subcommand; see `ortet --help`");
  }
  out.Write(Overview(commands));
  return nullptr;
}

}  // namespace ortet::tools
