#pragma once

#include <string_view>

#include "ortet/schema.h"

namespace ortet::tools {

inline std::string_view KindName(ObjectKind kind) {
  if (kind == ObjectKind::kSequence) return "sequence";
  return kind == ObjectKind::kTable ? "table" : "index";
}

}  // namespace ortet::tools
