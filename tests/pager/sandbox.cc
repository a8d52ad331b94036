#include "tests/pager/sandbox.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>

#include <cstddef>
#include <fstream>
#include <string>

#include "tests/pager/child_process.h"

namespace ortet::test {

bool EnterNamespaces() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  if (unshare(CLONE_NEWNS | CLONE_NEWPID | (user == 0 ? 0 : CLONE_NEWUSER)) != 0) return false;
  if (user != 0) {
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << "0 " + std::to_string(user) + " 1";
    std::ofstream("/proc/self/gid_map") << "0 " + std::to_string(group) + " 1";
  }
  return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

int InContainer(const std::function<int()>& run) {
  return EnterNamespaces() ? ChildProcess(run).Wait() : kNotPermitted;
}

bool DropRoot() {
  constexpr uid_t kNobody = 65534;
  return geteuid() != 0 || setuid(kNobody) == 0;
}

bool Deny(const std::vector<Denial>& denials) {
  constexpr uint16_t kLoad = BPF_LD | BPF_W | BPF_ABS;
  std::vector<sock_filter> program;
  for (const Denial& denial : denials) {
    const uint8_t to_next = denial.bits == 0 ? 1 : 3;
    program.push_back({kLoad, 0, 0, offsetof(seccomp_data, nr)});
    program.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, to_next, static_cast<uint32_t>(denial.call)});
    if (denial.bits != 0) {
      constexpr uint32_t kArguments = offsetof(seccomp_data, args);
      program.push_back({kLoad, 0, 0, kArguments + 8 * denial.argument});
      program.push_back({BPF_JMP | BPF_JSET | BPF_K, 0, 1, denial.bits});
    }
    program.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | denial.error});
  }
  program.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  const sock_fprog filter{static_cast<uint16_t>(program.size()), program.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

}  // namespace ortet::test
