#include "bench/files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "bench/check.h"

namespace ortet::bench {
namespace {

namespace fs = std::filesystem;

void CheckErrorNumber(int error, const std::string& subject) {
  if (error != 0) throw std::system_error(error, std::generic_category(), subject);
}

void CheckCall(bool ok, const std::string& subject) { CheckErrorNumber(ok ? 0 : errno, subject); }

bool Succeeds(pid_t child) {
  int status;
  CheckCall(waitpid(child, &status, 0) == child, "waitpid");
  return status == 0;
}

}  // namespace

File::File(const fs::path& path, int flags)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0600)) {
  CheckCall(descriptor_ >= 0, path);
}

File::~File() { close(descriptor_); }

void File::Flush() const { CheckCall(fdatasync(descriptor_) == 0, "fdatasync"); }

ScratchDirectory::ScratchDirectory(const fs::path& parent) {
  std::string name = parent / "ortet_bench.XXXXXX";
  CheckCall(mkdtemp(name.data()) != nullptr, parent);
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  // The next flush would otherwise pay for the removal.
  const int parent = open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  fsync(parent);
  close(parent);
}

uint64_t DirectoryBytes(const fs::path& directory) {
  uint64_t bytes = 0;
  for (const auto& file : fs::directory_iterator(directory)) bytes += file.file_size();
  return bytes;
}

void FlushDirectory(const fs::path& directory) {
  for (const auto& file : fs::directory_iterator(directory)) File(file, O_RDONLY).Flush();
  File(directory, O_RDONLY).Flush();
}

void EvictDirectory(const fs::path& directory) {
  FlushDirectory(directory);
  for (const auto& entry : fs::directory_iterator(directory)) {
    const File file(entry, O_RDONLY);
    CheckErrorNumber(posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_DONTNEED), entry.path());
  }
}

bool IsInMemory(const fs::path& directory) {
  struct statfs info;
  CheckCall(statfs(directory.c_str(), &info) == 0, directory);
  return info.f_type == TMPFS_MAGIC || info.f_type == RAMFS_MAGIC;
}

std::string ReadFile(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

uint64_t BytesWritten() {
  std::ifstream counters("/proc/self/io");
  std::string name;
  uint64_t count = 0;
  while (counters >> name >> count && name != "wchar:") continue;
  Require(name == "wchar:", "cannot read /proc/self/io");
  return count;
}

uint64_t BytesReadFromDisk() {
  uint64_t sectors = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage;
    CheckCall(getrusage(who, &usage) == 0, "getrusage");
    sectors += usage.ru_inblock;
  }
  return sectors * 512;
}

void RunInChild(const std::function<void()>& body) {
  const pid_t child = fork();
  CheckCall(child >= 0, "fork");
  if (child > 0) return Require(Succeeds(child), "a child process failed");
  try {
    body();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    _exit(1);
  }
  _exit(0);
}

void RunProgram(std::vector<std::string> arguments, const fs::path& output) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  const File file(output, O_WRONLY | O_CREAT | O_TRUNC);
  const fs::path messages = fs::path(output) += ".messages";
  const File messages_file(messages, O_WRONLY | O_CREAT | O_TRUNC);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, file.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages_file.descriptor(), STDERR_FILENO);
  pid_t child;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  CheckErrorNumber(error, arguments[0]);
  if (!Succeeds(child)) Fail(absl::StrCat(arguments[0], " failed: ", ReadFile(messages)));
}

}  // namespace ortet::bench
