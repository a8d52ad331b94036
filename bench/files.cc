#include "bench/files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <spawn.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "bench/check.h"

namespace ortet::bench {
namespace {

namespace fs = std::filesystem;

void CheckErrorNumber(int error, const std::string& subject) {
  if (error != 0) throw std::system_error(error, std::generic_category(), subject);
}

void CheckCall(bool ok, const std::string& subject) { CheckErrorNumber(ok ? 0 : errno, subject); }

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

void RunProgram(std::vector<std::string> arguments, const fs::path& output) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  const File file(output, O_WRONLY | O_CREAT | O_TRUNC);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, file.descriptor(), STDOUT_FILENO);
  pid_t child;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  CheckErrorNumber(error, arguments[0]);

  int status;
  CheckCall(waitpid(child, &status, 0) == child, "waitpid");
  if (status != 0) Fail(arguments[0] + " failed");
}

}  // namespace ortet::bench
