#include "tools/frame/output.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

constexpr size_t kBufferSize = size_t{512} << 10;
constexpr auto kProgressInterval = std::chrono::milliseconds(500);

// Guards the terminal's last line, which progress takes and other text takes back.
std::mutex terminal_mutex;
size_t progress_width = 0;

void EraseProgress() {
  if (progress_width == 0) return;
  WriteAll(STDERR_FILENO, absl::StrCat("\r", std::string(progress_width, ' '), "\r"));
  progress_width = 0;
}

bool WriteSafely(int descriptor, std::string_view text) {
  const std::scoped_lock lock(terminal_mutex);
  EraseProgress();
  return WriteAll(descriptor, SafeForTerminal(text));
}

}  // namespace

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

Output::Output(int descriptor) : descriptor_(descriptor), is_terminal_(isatty(descriptor) != 0) {
  Text::MakeRoom(kBufferSize);
}

void Output::Flush() {
  const std::string_view text = view();
  Clear();
  AwaitWrite();
  const bool written = is_terminal_ ? WriteSafely(descriptor_, text) : WriteAll(descriptor_, text);
  CheckWrite(written ? 0 : errno);
}

void Output::MakeRoom(size_t size) {
  // A terminal gets whole lines, so that no character is cut in two before it is judged.
  if (is_terminal_) return Text::MakeRoom(size);
  AwaitWrite();
  write_error_ = std::async(std::launch::async | std::launch::deferred,
                            [descriptor = descriptor_, text = SwapBuffer(full_buffer_)] {
                              return WriteAll(descriptor, text) ? 0 : errno;
                            });
  Text::MakeRoom(std::max(size, kBufferSize));
}

void Output::AwaitWrite() {
  if (!write_error_.valid()) return;
  const int error = write_error_.get();
  if (error != 0) Clear();  // What follows a gap must not be written.
  CheckWrite(error);
}

void Output::CheckWrite(int error) const {
  if (error == EPIPE) {
    if (!go_on_if_closed_) throw OutputClosed{};
  } else if (error != 0) {
    errno = error;
    throw SystemFailure("cannot write the output");
  }
}

void Note(std::string_view message) {
  WriteSafely(STDERR_FILENO, std::string("ortet: ").append(message).append("\n"));
}

Progress::Progress(std::string activity, uint64_t total, std::string unit)
    : activity_(std::move(activity)), total_(total), unit_(std::move(unit)) {
  if (isatty(STDERR_FILENO) != 0) {
    thread_ = std::jthread([this](const std::stop_token& stop) { Show(stop); });
  }
}

void Progress::Show(const std::stop_token& stop) const {
  std::condition_variable_any timer;
  std::unique_lock lock(terminal_mutex);
  const auto start = std::chrono::steady_clock::now();
  while (!timer.wait_for(lock, stop, kProgressInterval, [&] { return stop.stop_requested(); })) {
    const uint64_t done = done_.load(std::memory_order_relaxed);
    std::string line = activity_ + ": ";
    if (total_ > 0) {
      absl::StrAppend(&line, std::min(done, total_) * 100 / total_, "%, ");
    } else if (done > 0) {
      absl::StrAppend(&line, Counted(done, unit_), ", ");
    }
    absl::StrAppend(&line, (std::chrono::steady_clock::now() - start) / std::chrono::seconds(1),
                    " s");
    EraseProgress();
    WriteAll(STDERR_FILENO, line);
    progress_width = line.size();
  }
  EraseProgress();
}

}  // namespace ortet::tools
