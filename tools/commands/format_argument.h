#pragma once

#include <optional>
#include <string>

#include "tools/frame/command.h"

namespace ortet::tools {

// The --format of dump and load.
class FormatArgument {
 public:
  void Declare(Syntax& syntax) {
    syntax.Add("--format FORMAT", "jsonl (the default), or lmdb for mdb_dump's text", format_);
  }

  // Throws Failure if the format is unknown.
  bool IsLmdb() const {
    if (!format_ || format_ == "jsonl") return false;
    if (format_ == "lmdb") return true;
    throw BadInput("--format is jsonl or lmdb, not " + Quoted(*format_));
  }

 private:
  std::optional<std::string> format_;
};

}  // namespace ortet::tools
