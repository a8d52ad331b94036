// What the fuzzers of both load formats check.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "tools/formats/line_reader.h"
#include "tools/formats/loader.h"
#include "tools/frame/output.h"

namespace ortet::tools {

struct Format {
  std::function<void(LineReader&, Loader&)> load;
  std::function<void(const ReadTxn&, std::span<const ObjectInfo>, Output&, Progress&)> dump;
};

// Loading `input` and dumping it either is refused as bad input, or gives text that loads and
// dumps to itself.
void RequireRoundTrip(const Format& format, std::string_view input);

}  // namespace ortet::tools
