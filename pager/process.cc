#include "pager/process.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <forward_list>
#include <unordered_set>
#include <utility>

#include "pager/descriptor.h"
#include "pager/error.h"

namespace ortet::pager {

class Process {
 public:
  // Never destroyed: background threads may outlive main.
  static Process& Get() {
    static Process& process = *new Process;
    return process;
  }

  std::mutex mutex;
  std::unordered_set<Descriptor*> descriptors;

 private:
  Process() {
    pthread_atfork([] { Get().mutex.lock(); }, [] { Get().mutex.unlock(); },
                   [] { Get().StartChild(); });
  }

  void StartChild() {
    for (Descriptor* descriptor : descriptors) {
      if (descriptor->valid()) close(std::exchange(descriptor->number_, -1));
    }
    descriptors.clear();  // Some lie on the stacks of threads that are gone.
    ++ForkWatch::forks_;
    mutex.unlock();
  }
};

std::mutex& ProcessMutex() { return Process::Get().mutex; }

void Abandon(std::shared_ptr<void> inherited) noexcept {
  const std::scoped_lock lock(ProcessMutex());
  static auto& abandoned = *new std::forward_list<std::shared_ptr<void>>;
  abandoned.push_front(std::move(inherited));
}

ForkWatch::ForkWatch() : generation_(forks_) { Process::Get(); }

void ForkWatch::ThrowInherited() {
  throw Error(absl::StatusCode::kFailedPrecondition,
              "the database belongs to the process that forked this one; open it again");
}

Descriptor::Descriptor(const std::filesystem::path& path, int flags, unsigned mode)
    : Descriptor(-1) {
  // A fork between the open and the assignment would leave the child a copy.
  const std::scoped_lock lock(ProcessMutex());
  number_ = TEMP_FAILURE_RETRY(open(path.c_str(), flags | O_CLOEXEC, mode));
  LeaveStandardStreams();
}

Descriptor::Descriptor(int adopted) : number_(adopted) {
  const std::scoped_lock lock(ProcessMutex());
  Process::Get().descriptors.insert(this);
  LeaveStandardStreams();
}

// In the place of a closed standard stream, the file would receive the program's output.
void Descriptor::LeaveStandardStreams() {
  if (number_ < 0 || number_ > STDERR_FILENO) return;
  const int low = std::exchange(number_, fcntl(number_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  close(low);
}

Descriptor::~Descriptor() {
  const std::scoped_lock lock(ProcessMutex());
  Process::Get().descriptors.erase(this);
  if (valid()) close(number_);
}

}  // namespace ortet::pager
