// Characters of text that need not be valid UTF-8, and Unicode's full case folding of them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ortet::query {

// Of the first character of text that is not empty. A byte that starts no valid one stands alone.
size_t CharacterSize(std::string_view text);

// Appends the folding of one character, which may be several: that of "ß" is "ss".
void AppendFolded(std::string_view character, std::string& out);

// A few prefixes, one of which starts any text whose folding starts with `folded`.
std::vector<std::string> Spellings(std::string_view folded);

}  // namespace ortet::query
