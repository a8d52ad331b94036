#pragma once

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>

namespace ortet::tools {

// Removes a file when it is destroyed or the process is told to stop, unless it is kept.
class ProvisionalFile {
 public:
  explicit ProvisionalFile(const std::filesystem::path& path)
      : real_path_(std::filesystem::canonical(path)) {
    path_ = real_path_.c_str();
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
      if (std::signal(signal, RemoveAndStop) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }
  ProvisionalFile(const ProvisionalFile&) = delete;
  ProvisionalFile& operator=(const ProvisionalFile&) = delete;
  ~ProvisionalFile() { Remove(); }

  static void Keep() { path_ = nullptr; }

 private:
  static void Remove() {
    if (const char* path = path_.exchange(nullptr)) unlink(path);
  }
  static void RemoveAndStop(int signal) {
    Remove();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  const std::filesystem::path real_path_;  // A link that led here is not ours to remove.
  static inline std::atomic<const char*> path_ = nullptr;
};

}  // namespace ortet::tools
