#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace ortet::tools {

inline constexpr size_t kDefaultMaxLine = size_t{256} << 20;

// Reads a file or pipe a line at a time, in memory that grows only with the longest line.
class LineReader {
 public:
  // `max_line` is in bytes. The descriptor stays the caller's.
  explicit LineReader(int descriptor, size_t max_line = kDefaultMaxLine);

  // Calls `take` with each line, without its "\n"; the last needs none. A Failure from `take`
  // that blames the input gets the line's number.
  void ForEach(const std::function<void(std::string_view)>& take);

  // Of the latest line, from 1.
  uint64_t line_number() const { return line_number_; }
  uint64_t bytes_read() const { return bytes_read_; }

 private:
  // Reads more behind the unfinished line. False at the end of the input.
  bool Fill();

  int descriptor_;
  size_t max_line_;
  std::string buffer_;
  size_t begin_ = 0;  // The bytes not yet taken are [begin_, end_).
  size_t end_ = 0;
  uint64_t line_number_ = 0;
  uint64_t bytes_read_ = 0;
};

// Reads to the end. Throws Failure as soon as that is more than `limit` bytes.
std::string ReadAll(int descriptor, size_t limit);

// The line without the byte-order mark and carriage return that an editor may have added. Throws
// Failure if it is UTF-16.
std::string_view WithoutEditorMarks(std::string_view line);

}  // namespace ortet::tools
