#include "tools/reports/grid.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace ortet::tools {
namespace {

size_t Characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void Grid::Write(Output& out) const {
  std::vector<size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Characters(row[i]));
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Characters(row[i]), ' ');
      line.append(alignment[i] == 'r' ? padding + row[i] : row[i] + padding).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out.Line(line);
  }
}

std::string Percent(double fraction) { return absl::StrFormat("%.0f%%", 100 * fraction); }

}  // namespace ortet::tools
