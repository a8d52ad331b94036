#include "tools/formats/lmdb_print.h"

#include <algorithm>
#include <format>

#include "absl/strings/ascii.h"
#include "tools/frame/failure.h"
#include "tools/frame/text.h"

namespace ortet::tools {
namespace {

constexpr size_t kEscapeSize = 3;

// Whether `text`, which starts with a backslash, starts as mdb_dump writes an unprintable byte.
bool StartsWithEscape(std::string_view text) {
  const std::string_view digits = text.substr(1, 2);
  if (digits.size() < 2 || digits.find_first_not_of("0123456789abcdef") != digits.npos) {
    return false;
  }
  std::string byte;
  AppendFromHex(digits, byte);
  return !absl::ascii_isprint(byte[0]);
}

Failure TwoMeanings(std::string_view text, std::string_view other_meaning) {
  return BadInput(std::format(
      "in format=print, {} may be those characters or {}, since LMDB doubles a backslash only from "
      "0.9.25 on. Run mdb_dump without -p; or say --backslashes doubled for 0.9.25 and later, or "
      "--backslashes single for earlier text in which all that looks like an escape is one",
      text, other_meaning));
}

}  // namespace

void PrintDecoder::Append(std::string_view text, uint64_t line_number, std::string& bytes) {
  if (!backslashes_) {
    CheckLiteral(text, line_number);
    bytes.append(text);
    return;
  }
  const bool doubled = backslashes_ == Backslashes::kDoubled;
  for (size_t at = text.find('\\'); at != text.npos; at = text.find('\\')) {
    bytes.append(text.substr(0, at));
    text.remove_prefix(at);
    if (StartsWithEscape(text)) {
      AppendFromHex(text.substr(1, 2), bytes);
      text.remove_prefix(kEscapeSize);
    } else if (!doubled || text.starts_with(R"(\\)")) {
      bytes.push_back('\\');
      text.remove_prefix(doubled ? 2 : 1);
    } else {
      throw BadInput("a backslash is neither doubled nor an escape; see --backslashes");
    }
  }
  bytes.append(text);
}

void PrintDecoder::CheckLiteral(std::string_view text, uint64_t line_number) {
  for (size_t at = text.find('\\'); at != text.npos; at = text.find('\\')) {
    text.remove_prefix(at);
    const size_t run = std::min(text.find_first_not_of('\\'), text.size());
    const std::string_view last = text.substr(run - 1, kEscapeSize);
    if (StartsWithEscape(last)) throw TwoMeanings(last, "an escaped byte");
    if (run % 2 != 0) {
      met_single_ = true;
    } else if (!first_line_with_pair_) {
      first_line_with_pair_ = line_number;
    }
    text.remove_prefix(run);
  }
}

void PrintDecoder::Finish() const {
  if (!first_line_with_pair_ || met_single_) return;
  throw TwoMeanings(R"(\\)", "one backslash").At(std::format("line {}", *first_line_with_pair_));
}

}  // namespace ortet::tools
