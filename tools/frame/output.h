// Standard output, for data, and standard error, for messages and progress.
#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <string>
#include <string_view>
#include <thread>

#include "tools/frame/text.h"

namespace ortet::tools {

// False, with errno set, on failure.
bool WriteAll(int descriptor, std::string_view bytes);

// Thrown by any write once nobody reads the output. The command then ends quietly, with status 0.
struct OutputClosed {};

// Buffered. A failed write throws Failure. On a terminal, every control character but the newline
// is escaped, whatever the command wrote.
class Output : public Text {
 public:
  explicit Output(int descriptor);

  bool is_terminal() const { return is_terminal_; }

  void EndLine() {
    Write('\n');
    if (is_terminal_) Flush();
  }
  void Line(std::string_view text) {
    Write(text);
    EndLine();
  }
  void Flush();

  // For a command whose exit status is a verdict: once nobody reads, its output is dropped.
  void GoOnIfClosed() { go_on_if_closed_ = true; }

 private:
  void MakeRoom(size_t size) override;
  void AwaitWrite();
  void CheckWrite(int error) const;

  int descriptor_;
  bool is_terminal_;
  bool go_on_if_closed_ = false;

  // A full buffer is written on another thread, since that takes as long as filling the next.
  std::string full_buffer_;
  std::future<int> write_error_;
};

// Writes "ortet: <message>" to standard error, with control characters escaped.
void Note(std::string_view message);

// While it lives, a terminal on standard error shows "<activity>: 42%, 3 s", from half a second on.
// Without a total it shows the count in `unit`s, if there is one.
class Progress {
 public:
  explicit Progress(std::string activity, uint64_t total = 0, std::string unit = "row");

  void Set(uint64_t done) { done_.store(done, std::memory_order_relaxed); }
  void Add(uint64_t count) { Set(done_.load(std::memory_order_relaxed) + count); }

 private:
  void Show(const std::stop_token& stop) const;

  std::string activity_;
  uint64_t total_;
  std::string unit_;
  std::atomic<uint64_t> done_ = 0;
  std::jthread thread_;
};

}  // namespace ortet::tools
