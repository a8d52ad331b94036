#include "tools/formats/json_writer.h"

#include <array>
#include <cstdint>
#include <cstring>

#include "ortet/column.h"

namespace ortet::tools {
namespace {

// What stands for one byte in a string. All are copied at full width, which needs no branch.
struct Spelling {
  std::array<char, 7> text;
  uint8_t size;
};

constexpr Spelling UnicodeEscape(uint8_t code) {
  constexpr char kDigits[] = "0123456789abcdef";
  return {{'\\', 'u', '0', '0', kDigits[code >> 4], kDigits[code & 15]}, 6};
}

constexpr auto kSpellings = [] {
  std::array<Spelling, 256> spellings{};
  for (size_t byte = 0; byte < spellings.size(); ++byte) {
    const bool control = byte < ' ' || byte == 0x7f;
    spellings[byte] = control ? UnicodeEscape(byte) : Spelling{{static_cast<char>(byte)}, 1};
  }
  constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
  for (size_t i = 0; i < kNamed.size(); ++i) spellings[kNamed[i]] = {{'\\', R"("\bfnrt)"[i]}, 2};
  return spellings;
}();

// U+0080 to U+009F are this byte and then their own number.
constexpr uint8_t kC1Lead = 0xc2;
constexpr uint8_t kC1End = 0xa0;

void WriteEscaped(Text& out, std::string_view text) {
  for (size_t i = 0; i < text.size();) {
    const size_t end = std::min(text.size(), i + Text::kPiece);
    char* at = out.Reserve((end - i) * sizeof(Spelling));
    for (; i < end; ++i) {
      const auto byte = static_cast<uint8_t>(text[i]);
      if (byte == kC1Lead && static_cast<uint8_t>(text[i + 1]) < kC1End) [[unlikely]] {
        const Spelling escape = UnicodeEscape(text[++i]);
        at = std::copy_n(escape.text.begin(), escape.size, at);
      } else {
        std::memcpy(at, &kSpellings[byte], sizeof(Spelling));
        at += kSpellings[byte].size;
      }
    }
    out.KeepUpTo(at);
  }
}

// Whether the bytes are ASCII that stands in a JSON string as it is.
bool IsPlainJson(std::string_view bytes) {
  // Without an early exit the compiler checks 16 bytes at a time.
  uint8_t special = 0;
  for (const uint8_t byte : bytes) {
    special |= static_cast<uint8_t>(byte < ' ') | static_cast<uint8_t>(byte > '~') |
               static_cast<uint8_t>(byte == '"') | static_cast<uint8_t>(byte == '\\');
  }
  return special == 0;
}

}  // namespace

void WriteJsonString(Text& out, std::string_view text) {
  out.Write('"');
  if (IsPlainJson(text)) {
    out.Write(text);
  } else {
    WriteEscaped(out, text);
  }
  out.Write('"');
}

JsonWriter& JsonWriter::Key(std::string_view name) {
  Value(name);
  out_.Write(':');
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::Value(std::string_view text) {
  WriteJsonString(NextValue(), IsUtf8(text) ? text : Escaped(text));
  return *this;
}

Text& JsonWriter::NextValue() {
  if (needs_comma_) out_.Write(',');
  needs_comma_ = true;
  return out_;
}

JsonWriter& JsonWriter::Open(char bracket) {
  NextValue().Write(bracket);
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  out_.Write(bracket);
  needs_comma_ = true;
  return *this;
}

}  // namespace ortet::tools
