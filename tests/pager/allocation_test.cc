// A program of its own, because it replaces operator new.
#include <cstdlib>
#include <new>

#include "tests/engine/fixture.h"
#include "tests/pager/rows.h"

namespace {

// This thread's allocations fail once it reaches zero.
thread_local int64_t allocations_left = -1;

}  // namespace

[[gnu::noinline]] void* operator new(size_t size) {
  if (allocations_left == 0) throw std::bad_alloc();
  if (allocations_left > 0) --allocations_left;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(size_t size, const std::nothrow_t&) noexcept {
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace ortet::test {
namespace {

using AllocationTest = DatabaseTest;

// The first callback starts the shortage, on whichever thread leads, and the last's end ends it.
TEST_F(AllocationTest, EveryCallerOfAGroupIsAnsweredTrulyWhenMemoryRunsOut) {
  bool any_failed = true;
  int64_t allowance = 0;
  for (; any_failed; ++allowance) {
    const std::string prefix = std::to_string(allowance) + "/";
    std::vector<std::future<absl::Status>> results;
    WriteTxn holder = BeginWrite();
    for (int i = 0; i < 4; ++i) {
      const std::shared_ptr<void> relief(nullptr, [](void*) { allocations_left = -1; });
      results.push_back(
          db().WriteAsync([=, key = prefix + std::to_string(i), kept = relief](WriteTxn& txn) {
            if (i == 0) allocations_left = allowance;
            absl::StatusOr<WriteTable> table = txn.OpenTable("t");
            return table.ok() ? table->Put(key, "value") : table.status();
          }));
    }
    holder.Abort();
    any_failed = false;
    for (int i = 0; i < 4; ++i) {
      bool succeeded = false;
      try {
        succeeded = results[i].get().ok();
      } catch (const std::bad_alloc&) {
        succeeded = false;
      }
      any_failed |= !succeeded;
      EXPECT_EQ(Get(db(), prefix + std::to_string(i)), succeeded ? "value" : "absent");
    }
  }
  EXPECT_GT(allowance, 4);
}

}  // namespace
}  // namespace ortet::test
