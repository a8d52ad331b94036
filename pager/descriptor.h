#pragma once

#include <filesystem>

namespace ortet::pager {

// An open file description that no child inherits, so its locks end with this process.
class Descriptor {
 public:
  // Check valid(), and then errno.
  Descriptor(const std::filesystem::path& path, int flags, unsigned mode = 0);
  explicit Descriptor(int adopted);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  bool valid() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  friend class Process;

  void LeaveStandardStreams();

  int number_;
};

}  // namespace ortet::pager
