#include "pager/os/process.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <forward_list>
#include <optional>
#include <unordered_set>
#include <utility>

#include "pager/base/error.h"
#include "pager/os/descriptor.h"

namespace ortet::pager {

class Process {
 public:
  static void BeforeFork() {
    mutex.value.lock();
    ++forks;
  }

  static void InParent() { mutex.value.unlock(); }

  static void InChild() {
    for (Descriptor* descriptor : Descriptors()) {
      if (descriptor->valid()) close(std::exchange(descriptor->number_, -1));
    }
    Descriptors().clear();  // Some lie on the stacks of threads that are gone.
    ++ForkWatch::forks_;
    mutex.value.unlock();
  }

  static inline constinit Immortal<std::mutex> mutex;

  // These need the mutex.
  static inline constinit uint64_t forks = 0;
  static std::unordered_set<Descriptor*>& Descriptors() {
    static constinit Immortal<std::optional<std::unordered_set<Descriptor*>>> descriptors;
    if (!descriptors.value) descriptors.value.emplace();
    return *descriptors.value;
  }
};

namespace {

// As the library loads, and before the program's own statics: on first use, it would race with
// fork.
[[gnu::constructor(101)]] void WatchForForks() {
  pthread_atfork(Process::BeforeFork, Process::InParent, Process::InChild);
}

}  // namespace

std::mutex& ProcessMutex() { return Process::mutex.value; }

void Abandon(std::shared_ptr<void> inherited) noexcept {
  const std::scoped_lock lock(ProcessMutex());
  static constinit Immortal<std::optional<std::forward_list<std::shared_ptr<void>>>> abandoned;
  if (!abandoned.value) abandoned.value.emplace();
  abandoned.value->push_front(std::move(inherited));
}

void ForkWatch::ThrowInherited() {
  throw Error(absl::StatusCode::kFailedPrecondition,
              "the database belongs to the process that forked this one; open it again");
}

Descriptor::Descriptor() {
  const std::scoped_lock lock(ProcessMutex());
  Process::Descriptors().insert(this);
  forks_before_ = Process::forks;
}

Descriptor::Descriptor(const std::filesystem::path& path, int flags, unsigned mode) : Descriptor() {
  Adopt(TEMP_FAILURE_RETRY(open(path.c_str(), flags | O_CLOEXEC, mode)));
}

Descriptor::Descriptor(int adopted) : Descriptor() { Adopt(adopted); }

void Descriptor::Adopt(int number) {
  // In the place of a closed standard stream, the file would receive the program's output.
  if (number >= 0 && number <= STDERR_FILENO) {
    close(std::exchange(number, fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  }
  const std::scoped_lock lock(ProcessMutex());
  number_ = number;
  may_be_inherited_ = Process::forks != forks_before_;
}

Descriptor::~Descriptor() {
  {
    const std::scoped_lock lock(ProcessMutex());
    Process::Descriptors().erase(this);
  }
  if (valid()) close(number_);
}

}  // namespace ortet::pager
