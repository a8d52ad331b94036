// Databases in a process whose address space is limited.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <fstream>
#include <vector>

#include "ortet/check.h"
#include "tests/engine/fixture.h"
#include "tests/engine/model.h"
#include "tests/pager/child_process.h"
#include "tests/pager/rows.h"

extern "C" [[gnu::weak]] void __sanitizer_print_stack_trace();

namespace ortet::test {
namespace {

class AddressSpaceTest : public testing::Test {
 protected:
  static constexpr uint64_t kMiB = 1 << 20;

  void SetUp() override {
    if (&__sanitizer_print_stack_trace != nullptr) GTEST_SKIP() << "a sanitizer needs terabytes";
  }

  // Runs `step` in a child that may take so many more bytes, and returns its exit status.
  static int WithRoom(uint64_t bytes, const std::function<void()>& step) {
    return ChildProcess([&] {
             uint64_t pages = 0;
             std::ifstream("/proc/self/statm") >> pages;
             const rlim_t most = pages * getpagesize() + bytes;
             const rlimit limit{most, most};
             Agree(pages != 0 && setrlimit(RLIMIT_AS, &limit) == 0);
             step();
             return 0;
           })
        .Wait();
  }

  void Fill(uint64_t bytes) const {
    Database database = Must(Database::Open(path_));
    Must(Put(database, "large", std::string(bytes, 'v')));
  }

  TemporaryDirectory directory_;
  const std::filesystem::path path_ = directory_ / "database";
};

TEST_F(AddressSpaceTest, ManySmallDatabasesFitInLittle) {
  const auto use_many = [&] {
    std::vector<Database> databases;
    for (int i = 0; i < 20; ++i) {
      databases.push_back(Must(Database::Open(directory_ / std::to_string(i))));
      Must(Put(databases.back(), "key", "value"));
    }
    for (const Database& database : databases) Agree(Get(database, "key") == "value");
  };
  EXPECT_EQ(WithRoom(60 * kMiB, use_many), 0);
}

TEST_F(AddressSpaceTest, ALargeDatabaseNeedsLittleMoreThanItsSize) {
  Fill(48 * kMiB);
  const auto use = [&] {
    Database database = Must(Database::Open(path_));
    Must(Put(database, "key", "value"));
    Agree(Get(database, "key") == "value");
    Must(Verify(database));
  };
  EXPECT_EQ(WithRoom(60 * kMiB, use), 0);
}

TEST_F(AddressSpaceTest, ARealLackIsResourceExhausted) {
  Fill(48 * kMiB);
  const auto open = [&] { Agree(absl::IsResourceExhausted(Database::Open(path_).status())); };
  EXPECT_EQ(WithRoom(30 * kMiB, open), 0);
}

}  // namespace
}  // namespace ortet::test
