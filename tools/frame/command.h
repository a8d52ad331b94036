// A subcommand is a Command in a file of its own under tools/commands/, listed in commands.h.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/frame/failure.h"
#include "tools/frame/output.h"

namespace ortet::tools {

// Binds a command's arguments to variables, which are set before it runs. A name is "NAME" for a
// positional argument, "--name" for a flag and "--name VALUE" for an option.
class Syntax {
 public:
  // Required.
  virtual void Add(const char* name, const char* help, std::string& text) = 0;
  virtual void Add(const char* name, const char* help, uint64_t& number) = 0;

  virtual void Add(const char* name, const char* help, bool& flag) = 0;
  virtual void Add(const char* name, const char* help, std::optional<std::string>& text) = 0;
  virtual void Add(const char* name, const char* help, std::optional<uint64_t>& number) = 0;

  // All the remaining positional arguments; or an option that may be repeated, and that takes as
  // many values each time as its name shows.
  virtual void Add(const char* name, const char* help, std::vector<std::string>& texts) = 0;

 protected:
  ~Syntax() = default;
};

class Command {
 public:
  struct Help {
    const char* name;
    const char* summary;
    const char* example;  // One or more command lines.
  };

  virtual ~Command() = default;

  virtual Help help() const = 0;
  virtual void Declare(Syntax& syntax) = 0;

  // Writes data to `out`, and messages with Note. Throws Failure if it cannot go on.
  virtual ExitStatus Run(Output& out) = 0;
};

}  // namespace ortet::tools
