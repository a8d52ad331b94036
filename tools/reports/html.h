#pragma once

#include <string_view>

#include "ortet/inspect.h"
#include "tools/frame/output.h"

namespace ortet::tools {

// One page that needs no script and loads nothing. The summary is one of Detail::kMap.
void WriteHtmlReport(Output& out, std::string_view path, const FileSummary& summary);

}  // namespace ortet::tools
