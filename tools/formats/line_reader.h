#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tools/frame/failure.h"

namespace ortet::tools {

inline constexpr size_t kDefaultMaxLine = size_t{256} << 20;

// Reads a file or pipe a line at a time, in memory that grows only with the longest line.
class LineReader {
 public:
  // `max_line` is in bytes. The descriptor stays the caller's. `on_read` gets the bytes read so
  // far.
  explicit LineReader(int descriptor, size_t max_line = kDefaultMaxLine,
                      std::function<void(uint64_t)> on_read = {});
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader();

  // Calls `take` with each line, without its "\n"; the last needs none. A Failure from `take`
  // that blames the input gets the line's number.
  void ForEach(const std::function<void(std::string_view)>& take);

  // After a call from within ForEach, ForEachAgain goes over the lines from that one on. What a
  // pipe gives is copied to a temporary file; if that fails, only ForEachAgain does.
  void KeepRest();
  void ForEachAgain(const std::function<void(std::string_view)>& take) const;

  // Of the latest line, from 1.
  uint64_t line_number() const { return line_number_; }

  // The input's first bytes, enough to tell what kind of file it is.
  std::string_view start() const { return start_; }

  // For input that has ended without `last_line`.
  Failure CutShort(std::string_view last_line) const;

 private:
  struct Kept {
    uint64_t lines_before = 0;
    int64_t offset = 0;
    int copy = -1;  // Only for a pipe.
    std::optional<Failure> failure = {};
  };

  // Reads more behind the unfinished line. False at the end of the input.
  bool Fill();
  void Copy(std::string_view bytes);

  int descriptor_;
  size_t max_line_;
  std::function<void(uint64_t)> on_read_;
  std::optional<Kept> kept_;
  std::string start_;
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
