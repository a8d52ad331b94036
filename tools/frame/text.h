// A buffer that text is formatted into, and the ways in which stored bytes become text.
#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace ortet::tools {

// Unlike std::string, it appends inline, which a dump needs several times a row.
class Text {
 public:
  // Long text is formatted in pieces of this many bytes, so that Output needs little memory.
  static constexpr size_t kPiece = size_t{16} << 10;

  Text() = default;
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
  virtual ~Text() = default;

  void Write(char c) {
    *Reserve(1) = c;
    ++next_;
  }
  void Write(std::string_view text) {
    if (text.size() < room()) [[likely]] {
      next_ = std::copy(text.begin(), text.end(), next_);
    } else {
      WriteInPieces(text);
    }
  }

  // A floating-point number gets the fewest digits that read back to it.
  template <typename Number>
    requires std::integral<Number> || std::floating_point<Number>
  void WriteNumber(Number number) {
    constexpr size_t kLongest = 32;
    char* at = Reserve(kLongest);
    next_ = std::to_chars(at, at + kLongest, number).ptr;
  }

  void WriteHex(std::string_view bytes);

  // Returns room for `size` bytes; KeepUpTo then says where the written ones end.
  char* Reserve(size_t size) {
    if (size > room()) [[unlikely]]
      MakeRoom(size);
    return next_;
  }
  void KeepUpTo(char* end) { next_ = end; }

  std::string_view view() const { return {buffer_.data(), next_}; }
  void Clear() { next_ = buffer_.data(); }

 protected:
  virtual void MakeRoom(size_t size);

  // Returns the text, which now lies in `other`, and starts again in what `other` was.
  std::string_view SwapBuffer(std::string& other);

 private:
  size_t room() const { return end_ - next_; }
  void WriteInPieces(std::string_view text);

  std::string buffer_;
  char* next_ = buffer_.data();
  char* end_ = buffer_.data();
};

// Appends the bytes that `hex` spells, in either case. Throws Failure if it is not hex.
void AppendFromHex(std::string_view hex, std::string& bytes);

// Writes control characters, bytes that are not UTF-8, and backslashes as C escapes.
std::string Escaped(std::string_view bytes);

// As Escaped, but for text that is already laid out: newlines and backslashes stay.
std::string SafeForTerminal(std::string_view text);

// For messages: escaped, in quotes, and cut if it is long.
std::string Quoted(std::string_view bytes);

// As one word of a shell command. PathWord also keeps it from being read as an option.
std::string ShellWord(std::string_view text);
std::string PathWord(std::string_view path);

// "1 row", "2 rows".
std::string Counted(uint64_t count, std::string_view noun);

// "512 B", "1.5 MiB".
std::string ByteSize(uint64_t bytes);

// Reads a number in any notation, such as an id. Throws Failure unless 64 bits hold it exactly.
uint64_t ParseUint64(std::string_view text);

}  // namespace ortet::tools
