#include "engine/query/case_fold.h"

#include <utf8proc.h>

#include <array>
#include <cstdint>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"

namespace ortet::query {
namespace {

// Each spelling costs a descent of the tree.
constexpr size_t kMaxSpellings = 64;
// A longer prefix would hardly narrow a scan further, and each character copies every spelling.
constexpr size_t kMaxSpelledCharacters = 256;
// Unicode keeps its cased letters in the first two planes.
constexpr utf8proc_int32_t kCasedEnd = 0x20000;

utf8proc_ssize_t ReadCodePoint(std::string_view text, utf8proc_int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
}

void AppendCodePoint(utf8proc_int32_t code, std::string& out) {
  std::array<uint8_t, 4> bytes;
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

// From each folding to the other characters that have it.
const std::multimap<std::string, std::string, std::less<>>& Unfoldings() {
  static const auto* const unfoldings = [] {
    auto* const found = new std::multimap<std::string, std::string, std::less<>>;
    for (utf8proc_int32_t code = 0; code < kCasedEnd; ++code) {
      if (utf8proc_get_property(code)->casefold_seqindex == UINT16_MAX) continue;
      std::string character, folded;
      AppendCodePoint(code, character);
      AppendFolded(character, folded);
      if (folded != character) found->emplace(folded, character);
    }
    return found;
  }();
  return *unfoldings;
}

struct Spelling {
  std::string text;
  std::string_view rest;  // What is still to be spelled.
};

void AppendLonger(const Spelling& spelling, std::vector<Spelling>& out) {
  const std::string_view rest = spelling.rest;
  const std::string_view first = rest.substr(0, CharacterSize(rest));
  out.push_back({std::string(spelling.text).append(first), rest.substr(first.size())});
  for (auto entry = Unfoldings().lower_bound(first);
       entry != Unfoldings().end() && entry->first.starts_with(first); ++entry) {
    const auto& [folded, character] = *entry;
    const size_t covered = std::min(folded.size(), rest.size());
    if (folded.starts_with(rest.substr(0, covered))) {
      out.push_back({spelling.text + character, rest.substr(covered)});
    }
  }
}

}  // namespace

size_t CharacterSize(std::string_view text) {
  if (absl::ascii_isascii(text[0])) return 1;
  utf8proc_int32_t code;
  return std::max<utf8proc_ssize_t>(ReadCodePoint(text, code), 1);
}

void AppendFolded(std::string_view character, std::string& out) {
  if (character.size() == 1) return out.push_back(absl::ascii_tolower(character[0]));
  utf8proc_int32_t code;
  ReadCodePoint(character, code);
  std::array<utf8proc_int32_t, 4> folded;
  const auto size =
      utf8proc_decompose_char(code, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
  for (utf8proc_ssize_t i = 0; i < size; ++i) AppendCodePoint(folded.at(i), out);
}

std::vector<std::string> Spellings(std::string_view folded) {
  std::vector<Spelling> spellings = {{"", folded}};
  bool grew = true;
  for (size_t spelled = 0; grew && spelled < kMaxSpelledCharacters; ++spelled) {
    grew = false;
    std::vector<Spelling> longer;
    for (const Spelling& spelling : spellings) {
      // A stray byte might be the start of any character.
      const std::string_view rest = spelling.rest;
      if (rest.empty() || (CharacterSize(rest) == 1 && !absl::ascii_isascii(rest[0]))) {
        longer.push_back(spelling);
      } else {
        AppendLonger(spelling, longer);
        grew = true;
      }
    }
    if (longer.size() > kMaxSpellings) break;
    spellings = std::move(longer);
  }
  std::vector<std::string> texts;
  texts.reserve(spellings.size());
  for (Spelling& spelling : spellings) texts.push_back(std::move(spelling.text));
  return texts;
}

}  // namespace ortet::query
