// The benchmark's own use of files and of other processes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace ortet::bench {

// An open file descriptor.
class File {
 public:
  File(const std::filesystem::path& path, int flags);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  void Flush() const;

 private:
  int descriptor_;
};

// A new directory inside `parent`, removed with all that it holds.
class ScratchDirectory {
 public:
  explicit ScratchDirectory(const std::filesystem::path& parent);
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

uint64_t DirectoryBytes(const std::filesystem::path& directory);

// Makes a directory and its files durable, so that a later sample does not pay for them.
void FlushDirectory(const std::filesystem::path& directory);

// Drops a directory's files from the page cache. They must not be mapped.
void EvictDirectory(const std::filesystem::path& directory);

// Whether flushes here cost nothing, as on tmpfs.
bool IsInMemory(const std::filesystem::path& directory);

std::string ReadFile(const std::filesystem::path& path);

// By this process and by its children that have ended.
uint64_t BytesReadFromDisk();

// By this process's calls, whether or not they have reached the disk.
uint64_t BytesWritten();

// Runs `body` in a child process, which then exits and destroys nothing.
void RunInChild(const std::function<void()>& body);

// Runs a program with its standard output in a file, and fails unless it exits with 0.
void RunProgram(std::vector<std::string> arguments, const std::filesystem::path& output);

}  // namespace ortet::bench
