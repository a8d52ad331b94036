#include "tools/formats/line_reader.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <format>

#include "tools/formats/file_kind.h"
#include "tools/frame/output.h"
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

// /tmp is often memory.
std::string TemporaryFolder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

Failure CannotCopy() {
  return SystemFailure(std::format(
      "some rows must be read again, as their types were not known at first; put their \"create\" "
      "lines first, or load from a file, since no copy of the input could be kept in {}",
      Escaped(TemporaryFolder())));
}

}  // namespace

LineReader::LineReader(int descriptor, size_t max_line, std::function<void(uint64_t)> on_read)
    : descriptor_(descriptor), max_line_(max_line), on_read_(std::move(on_read)) {}

LineReader::~LineReader() {
  if (kept_ && kept_->copy >= 0) close(kept_->copy);
}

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

void LineReader::KeepRest() {
  if (kept_) return;
  Kept& kept = kept_.emplace(Kept{.lines_before = line_number_ - 1});
  const std::string_view rest(buffer_.data() + begin_, end_ - begin_);
  if (struct stat status{}; fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) {
    kept.offset = lseek(descriptor_, 0, SEEK_CUR) - std::ssize(rest);
    return;
  }
  std::string path = TemporaryFolder() + "/ortet-load-XXXXXX";
  kept.copy = mkstemp(path.data());
  if (kept.copy < 0) {
    kept.failure = CannotCopy();
    return;
  }
  unlink(path.c_str());
  Copy(rest);
}

void LineReader::Copy(std::string_view bytes) {
  if (!kept_ || kept_->copy < 0 || WriteAll(kept_->copy, bytes)) return;
  kept_->failure = CannotCopy();
  close(std::exchange(kept_->copy, -1));
}

void LineReader::ForEachAgain(const std::function<void(std::string_view)>& take) const {
  if (!kept_) return;
  if (kept_->failure) throw Failure(*kept_->failure);
  const int descriptor = kept_->copy >= 0 ? kept_->copy : descriptor_;
  if (lseek(descriptor, kept_->offset, SEEK_SET) < 0) throw SystemFailure("cannot read the input");
  LineReader again(descriptor, max_line_);
  again.line_number_ = kept_->lines_before;
  again.ForEach([&](std::string_view line) {
    if (again.line_number_ <= line_number_) take(line);  // The file may have grown.
  });
}

Failure LineReader::CutShort(std::string_view last_line) const {
  return BadInput(
      std::format("after line {}: the input is cut short: {} is missing", line_number_, last_line));
}

bool LineReader::Fill() {
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  const size_t count = ReadAt(descriptor_, buffer_, end_);
  const std::string_view bytes(buffer_.data() + end_, count);
  start_.append(bytes.substr(0, kTellingBytes - start_.size()));
  Copy(bytes);
  end_ += count;
  bytes_read_ += count;
  if (on_read_) on_read_(bytes_read_);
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
