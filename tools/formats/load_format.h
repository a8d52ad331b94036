#pragma once

#include <string_view>

namespace ortet::tools {

// Reads one format into a Loader. Both calls throw Failure on bad input.
class LoadFormat {
 public:
  virtual ~LoadFormat() = default;

  virtual void TakeLine(std::string_view line) = 0;

  // At the end of the input.
  virtual void Finish() = 0;
};

}  // namespace ortet::tools
