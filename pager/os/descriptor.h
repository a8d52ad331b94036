#pragma once

#include <cstdint>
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

  // Whether the process forked during the open, when the child could not yet know to close it.
  bool may_be_inherited() const { return may_be_inherited_; }

 private:
  friend class Process;

  Descriptor();
  void Adopt(int number);

  int number_ = -1;
  uint64_t forks_before_ = 0;
  bool may_be_inherited_ = false;
};

}  // namespace ortet::pager
