#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/frame/output.h"

namespace ortet::tools {

// Rows of cells, under a first row of headings, for a report to lay out as text or as HTML.
struct Grid {
  std::string_view alignment;  // 'l' or 'r' for each column.
  std::vector<std::vector<std::string>> rows;

  void Write(Output& out) const;
};

// "87%".
std::string Percent(double fraction);

}  // namespace ortet::tools
