#include "tools/reports/grid.h"

#include <utf8proc.h>

#include <algorithm>

#include "absl/strings/str_format.h"

namespace ortet::tools {
namespace {

// In a terminal's columns, of which a Chinese character takes two and an accent none.
size_t Width(std::string_view utf8) {
  size_t width = 0;
  while (!utf8.empty()) {
    utf8proc_int32_t code = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const uint8_t*>(utf8.data()), std::ssize(utf8), &code);
    width += size > 0 ? utf8proc_charwidth(code) : 1;
    utf8.remove_prefix(size > 0 ? size : 1);
  }
  return width;
}

}  // namespace

void Grid::Write(Output& out) const {
  std::vector<size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(row[i]));
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Width(row[i]), ' ');
      line.append(alignment[i] == 'r' ? padding + row[i] : row[i] + padding).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out.Line(line);
  }
}

std::string Percent(double fraction) { return absl::StrFormat("%.0f%%", 100 * fraction); }

}  // namespace ortet::tools
