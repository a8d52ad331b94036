#pragma once

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <functional>
#include <iostream>
#include <system_error>
#include <utility>

namespace ortet::test {

// A forked process that runs one function. Destroying this kills it.
class ChildProcess {
 public:
  // The function's result is the exit status; an exception makes it 1.
  explicit ChildProcess(const std::function<int()>& run) : id_(fork()) {
    if (id_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (id_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
      _exit(run());
    } catch (const std::exception& error) {
      std::cerr << "in a child: " << error.what() << "\n";
      _exit(1);
    }
  }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() {
    if (id_ != 0) Kill();
  }

  // These return the exit status, or minus the signal that ended it.
  int Wait() {
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  int Kill() {
    kill(id_, SIGKILL);
    return Wait();
  }

 private:
  pid_t id_;
};

// Lets one process wait until another has got somewhere.
class Signal {
 public:
  Signal() {
    if (pipe(ends_) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  }
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  ~Signal() {
    for (const int end : ends_) close(end);
  }

  bool Send(char message = 1) const { return write(ends_[1], &message, 1) == 1; }

  // Returns the message, or 0 after a minute.
  char Await() const {
    pollfd readable{ends_[0], POLLIN, 0};
    char message = 0;
    return poll(&readable, 1, 60'000) == 1 && read(ends_[0], &message, 1) == 1 ? message : '\0';
  }

 private:
  int ends_[2];
};

}  // namespace ortet::test
