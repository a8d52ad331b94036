#include "tools/formats/line_reader.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "tools/frame/failure.h"
#include "tools/frame/text.h"

namespace ortet::tools {
namespace {

constexpr size_t kReadSize = size_t{128} << 10;

// Reads into the buffer from `offset` on, growing it. Returns how many bytes; 0 at the end.
size_t ReadAt(int descriptor, std::string& buffer, size_t offset) {
  if (buffer.size() < offset + kReadSize) buffer.resize(offset + kReadSize);
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer.data() + offset, kReadSize));
  if (count < 0) throw SystemFailure("cannot read the input");
  return count;
}

}  // namespace

LineReader::LineReader(int descriptor, size_t max_line)
    : descriptor_(descriptor), max_line_(max_line) {}

void LineReader::ForEach(const std::function<void(std::string_view)>& take) {
  try {
    size_t searched = 0;
    for (bool more = true; more || begin_ < end_;) {
      const std::string_view rest(buffer_.data() + begin_, end_ - begin_);
      const std::string_view line = rest.substr(0, rest.find('\n', searched));
      if (line.size() == rest.size() && more && line.size() <= max_line_) {
        searched = rest.size();
        more = Fill();
        continue;
      }
      ++line_number_;
      if (line.size() > max_line_) {
        throw BadInput("the line is longer than the limit of " + ByteSize(max_line_));
      }
      take(line);
      begin_ += line.size() + 1;
      searched = 0;
    }
  } catch (const Failure& failure) {
    if (failure.status() != ExitStatus::kBadInput) throw;
    throw failure.At("line " + std::to_string(line_number_));
  }
}

bool LineReader::Fill() {
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  const size_t count = ReadAt(descriptor_, buffer_, end_);
  end_ += count;
  bytes_read_ += count;
  return count > 0;
}

std::string ReadAll(int descriptor, size_t limit) {
  std::string bytes;
  size_t size = 0;
  while (const size_t count = ReadAt(descriptor, bytes, size)) {
    size += count;
    if (size > limit) throw BadInput("the input is longer than the limit of " + ByteSize(limit));
  }
  bytes.resize(size);
  return bytes;
}

std::string_view WithoutEditorMarks(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
    throw BadInput("the input is UTF-16, not UTF-8; convert it with `iconv -f UTF-16 -t UTF-8`");
  }
  return line;
}

}  // namespace ortet::tools
