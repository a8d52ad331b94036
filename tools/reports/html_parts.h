// The drawings of the HTML report.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "ortet/inspect.h"
#include "tools/frame/output.h"

namespace ortet::tools {

// For an element's content or a quoted attribute. The text must be free of control characters.
std::string Html(std::string_view text);

// One kind of page on a map.
struct Shade {
  std::string label;
  const char* color;
  bool prevails = false;  // One such page colors its whole cell.
};

// Pages in file order, several to a cell if there are many, and a legend.
void WritePageMap(Output& out, uint64_t pages, std::span<const Shade> shades,
                  const std::function<size_t(uint64_t page)>& shade_of);

void WriteFillHistogram(Output& out, std::string_view title, const PageCensus& census);

}  // namespace ortet::tools
