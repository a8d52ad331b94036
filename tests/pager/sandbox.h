// Ways for a child process to live as daemons and containers do.
#pragma once

#include <functional>
#include <vector>

namespace ortet::test {

// A child's exit status if it may not set its test up.
inline constexpr int kNotPermitted = 77;

// Gives this process mounts of its own, and its children process ids of their own.
bool EnterNamespaces();

// Runs as process 1 of a new namespace.
int InContainer(const std::function<int()>& run);

// Becomes a user that owns nothing, unless this is not root.
bool DropRoot();

// A system call that fails; if `bits` are given, only when the argument has one of them.
struct Denial {
  long call;
  int error;
  unsigned argument = 0;
  unsigned bits = 0;
};

// For the rest of the thread's life, and that of threads that it starts.
bool Deny(const std::vector<Denial>& denials);

}  // namespace ortet::test
