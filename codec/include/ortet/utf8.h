#pragma once

#include <string_view>

namespace ortet {

// Whether a string column can hold these bytes. NUL is a character; a surrogate is not.
bool IsUtf8(std::string_view bytes);

}  // namespace ortet
