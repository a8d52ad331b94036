#include "tools/frame/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "ortet/column.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

// Abseil's hex functions allocate, and its decoder accepts any character.
constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr auto kHexPairs = [] {
  std::array<std::array<char, 2>, 256> pairs{};
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = {kHexDigits[i >> 4], kHexDigits[i & 15]};
  return pairs;
}();

constexpr uint8_t kNotHex = 0xff;
constexpr auto kHexValues = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNotHex);
  for (uint8_t i = 0; i < 16; ++i) values[kHexDigits[i]] = values["0123456789ABCDEF"[i]] = i;
  return values;
}();

// The length of the character that `bytes` start with; 0 if it is a control or not UTF-8.
size_t PrintableLength(std::string_view bytes) {
  utf8proc_int32_t code = 0;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), &code);
  return length < 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC ? 0 : length;
}

std::string Escape(std::string_view bytes, bool keep_layout) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = PrintableLength(bytes);
    if (bytes[0] == '\n') {
      text += keep_layout ? "\n" : "\\n";
    } else if (bytes[0] == '\\') {
      text += keep_layout ? "\\" : "\\\\";
    } else if (length > 0) {
      text += bytes.substr(0, length);
    } else {
      text.append("\\x").append(kHexPairs[static_cast<uint8_t>(bytes[0])].data(), 2);
    }
    bytes.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

std::optional<uint64_t> ParseDigits(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

void Text::WriteHex(std::string_view bytes) {
  for (size_t done = 0; done < bytes.size(); done += kPiece) {
    const std::string_view piece = bytes.substr(done, kPiece);
    char* at = Reserve(2 * piece.size());
#pragma GCC unroll 8
    for (const uint8_t byte : piece) {
      std::memcpy(at, kHexPairs[byte].data(), 2);
      at += 2;
    }
    KeepUpTo(at);
  }
}

void Text::MakeRoom(size_t size) {
  const size_t used = view().size();
  if (used + size <= buffer_.size()) return;
  buffer_.resize(std::max(used + size, 2 * buffer_.size()));
  next_ = buffer_.data() + used;
  end_ = buffer_.data() + buffer_.size();
}

std::string_view Text::SwapBuffer(std::string& other) {
  const size_t used = view().size();
  buffer_.swap(other);
  next_ = buffer_.data();
  end_ = next_ + buffer_.size();
  return {other.data(), used};
}

void Text::WriteInPieces(std::string_view text) {
  for (size_t done = 0; done < text.size(); done += kPiece) {
    const std::string_view piece = text.substr(done, kPiece);
    KeepUpTo(std::ranges::copy(piece, Reserve(piece.size())).out);
  }
}

void AppendFromHex(std::string_view hex, std::string& bytes) {
  const size_t start = bytes.size();
  bytes.resize(start + hex.size() / 2);
  char* at = bytes.data() + start;
  uint8_t seen = 0;
  for (size_t i = 0; i + 1 < hex.size(); i += 2) {
    const uint8_t high = kHexValues[static_cast<uint8_t>(hex[i])];
    const uint8_t low = kHexValues[static_cast<uint8_t>(hex[i + 1])];
    seen |= high | low;
    *at++ = static_cast<char>(high << 4 | low);
  }
  if (seen == kNotHex || hex.size() % 2 != 0) {
    throw BadInput(Quoted(hex) + " is not hex, which has two digits for each byte");
  }
}

uint64_t ParseUint64(std::string_view text) {
  if (const auto number = ParseDigits(text)) return *number;
  if (const auto whole = BigInt::Parse(text); whole.ok()) {
    if (const auto number = ParseDigits(whole->ToString())) return *number;
  }
  throw BadInput(Quoted(text) + " is not a whole number from 0 to " + std::to_string(UINT64_MAX));
}

std::string Escaped(std::string_view bytes) { return Escape(bytes, false); }

std::string SafeForTerminal(std::string_view text) { return Escape(text, true); }

std::string Quoted(std::string_view bytes) {
  constexpr size_t kLongest = 80;
  return '"' + Escaped(bytes.substr(0, kLongest)) + (bytes.size() > kLongest ? "\"..." : "\"");
}

std::string ShellWord(std::string_view text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("/._-+,:@").contains(c);
  });
  const std::string word(text);
  return plain ? word : "$'" + absl::CEscape(word) + "'";
}

std::string PathWord(std::string_view path) {
  return ShellWord(std::string(path.starts_with('-') ? "./" : "").append(path));
}

std::string Counted(uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string ByteSize(uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  const int power = (std::bit_width(bytes) - 1) / 10;
  return absl::StrFormat("%.1f %ciB", std::ldexp(bytes, -10 * power), " KMGTPE"[power]);
}

}  // namespace ortet::tools
