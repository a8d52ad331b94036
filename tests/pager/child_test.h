#pragma once

#include <cstdio>
#include <functional>

#include "tests/engine/fixture.h"
#include "tests/pager/child_process.h"
#include "tests/pager/sandbox.h"

namespace ortet::test {

// Thrown in a child that may not set its test up.
struct NotPermitted {};

inline void Require(bool permitted) {
  if (!permitted) throw NotPermitted();
}

// Tests whose body runs in a child, where it may use EXPECT.
class ChildTest : public DatabaseTest {
 protected:
  Database Open(const Options& options = {}) const { return Must(Database::Open(path(), options)); }

  static void RunInChild(const std::function<void()>& body) {
    Judge([&] { return StatusOf(body); });
  }

  static void RunInContainer(const std::function<void()>& body) {
    Judge([&] { return InContainer([&] { return StatusOf(body); }); });
  }

 private:
  static int StatusOf(const std::function<void()>& body) {
    alarm(60);
    try {
      body();
    } catch (const NotPermitted&) {
      return kNotPermitted;
    }
    std::fflush(stdout);
    return HasFailure() ? 1 : 0;
  }

  static void Judge(const std::function<int()>& run) {
    std::fflush(stdout);
    const int status = ChildProcess(run).Wait();
    if (status == kNotPermitted) GTEST_SKIP() << "this user may not set the test up";
    EXPECT_EQ(status, 0);
  }
};

}  // namespace ortet::test
