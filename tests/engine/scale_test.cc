// The memory and threads that large transactions, large values and many databases take.
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "tests/engine/model.h"
#include "tests/engine/sizing.h"

namespace ortet::test {
namespace {

uint64_t ProcessStatus(std::string_view field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) continue;
  uint64_t number = 0;
  Agree(!(status >> number).fail());
  return number;
}

uint64_t AnonymousBytes() { return ProcessStatus("RssAnon:") << 10; }

// The most anonymous memory that `action` adds to the process's, sampled every millisecond.
template <typename Action>
uint64_t PeakMemoryOf(Action action) {
  malloc_trim(0);  // Or what earlier tests have freed would be used unseen.
  const uint64_t before = AnonymousBytes();
  uint64_t peak = before;
  {
    const std::jthread sampler([&](const std::stop_token& stop) {
      do {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        peak = std::max(peak, AnonymousBytes());
      } while (!stop.stop_requested());
    });
    action();
  }
  return peak - before;
}

// A sanitizer holds on to freed memory, so under one only the content is tested.
extern "C" [[gnu::weak]] void __sanitizer_print_stack_trace();

class ScaleTest : public SpaceTest {
 protected:
  ScaleTest() { options_.memory_budget = Scaled(4 << 20, options_.memory_budget); }

  template <typename Action>
  void ExpectWithinTwoBudgets(std::string_view what, Action action) {
    const uint64_t peak = PeakMemoryOf(action);
    if (&__sanitizer_print_stack_trace != nullptr) return;
    ExpectRatio(what, peak, 2 * options_.memory_budget, 1);
  }

  uint64_t large() const { return 16 * options_.memory_budget; }
};

TEST_F(ScaleTest, ATransactionOfSixteenBudgetsAndItsUpkeepTakeTwo) {
  constexpr size_t kRowSize = 512;
  const uint64_t rows = large() / kRowSize;
  ExpectWithinTwoBudgets("load / two budgets", [&] {
    WriteTxn txn = BeginWrite();
    WriteTable table = Must(txn.OpenTable("rows"));
    // Ascending runs side by side, so that spilled pages are changed again.
    for (uint64_t i = 0; i < rows; ++i) {
      Must(table.Put(BigEndian(i % 64 << 32 | i), ValueOf(i, kRowSize - 8)));
    }
    Must(txn.Commit());
  });
  EXPECT_EQ(Must(Must(db().BeginRead()->OpenTable("rows")).Count()), rows);
  ExpectWithinTwoBudgets("backup / two budgets", [&] { Must(db().Backup(directory_ / "copy")); });
  ExpectWithinTwoBudgets("compact / two budgets", [&] { Must(db().Compact()); });
  ExpectWithinTwoBudgets("drop / two budgets", [&] {
    Must(db().Write([](WriteTxn& txn) { return txn.Drop("rows").status(); }));
  });
}

TEST_F(ScaleTest, ScatteredPutsToManyTablesShareOneBudget) {
  const uint64_t tables = Scaled(64, 1000);
  for (uint64_t i = 0; i < tables; ++i) LoadEven(std::to_string(i), 8000, 100);
  ExpectWithinTwoBudgets("puts / two budgets", [&] {
    WriteTxn txn = BeginWrite();
    for (uint64_t row = 0; row < 400; ++row) {
      for (uint64_t i = 0; i < tables; ++i)
        Must(Must(txn.OpenTable(std::to_string(i))).Put(KeyOf(row), "new"));
    }
    Must(txn.Commit());
  });
}

TEST_F(ScaleTest, UpkeepOfManySmallTreesTakesNoMoreMemory) {
  WriteTxn txn = BeginWrite();
  WriteIndex index = Must(txn.OpenIndex("sets", {.id = IdType::kBytes}));
  for (uint64_t i = 0; i < large() / 8192; ++i) {
    for (const char fill : {'a', 'b', 'c'}) Must(index.Add(BigEndian(i), std::string(400, fill)));
  }
  Must(txn.Commit());
  ExpectWithinTwoBudgets("backup / two budgets", [&] { Must(db().Backup(directory_ / "copy")); });
  ExpectWithinTwoBudgets("compact / two budgets", [&] { Must(db().Compact()); });
}

TEST_F(ScaleTest, TheLargestValueIsWrittenAndReadWithoutACopy) {
  // Zeros that take no memory, with a mark at each end.
  const size_t size = large();
  void* const memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  const absl::Cleanup unmap = [&] { munmap(memory, size); };
  char* const bytes = static_cast<char*>(memory);
  bytes[0] = bytes[size - 1] = 'x';
  const std::string_view value(bytes, size);

  ExpectWithinTwoBudgets("put, get and backup / two budgets", [&] {
    Must(db().Write([&](WriteTxn& txn) { return Must(txn.OpenTable("rows")).Put("key", value); }));
    Close();
    const ReadTxn txn = BeginRead();
    EXPECT_TRUE(Must(Must(txn.OpenTable("rows")).Get("key")) == value);
    Must(db().Backup(directory_ / "copy"));
  });
  ExpectRatio("file / value", FileBytes(), size, 1.01);
}

TEST_F(ScaleTest, ManyOpenDatabasesShareAFewThreads) {
  const uint64_t count = 1000;
  rlimit descriptors{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &descriptors), 0);
  if (descriptors.rlim_max < 2 * count + 100) GTEST_SKIP() << "too few descriptors are permitted";
  descriptors.rlim_cur = descriptors.rlim_max;
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &descriptors), 0);

  const uint64_t memory_before = AnonymousBytes();
  std::vector<Database> databases;
  uint64_t threads = 0;
  for (uint64_t i = 0; i < count; ++i) {
    Database& database =
        databases.emplace_back(Must(Database::Open(directory_ / std::to_string(i), options_)));
    for (const std::string_view key : {"first", "second", "third"}) {
      Must(database.Write(
          [&](WriteTxn& txn) { return Must(txn.OpenTable("rows")).Put(key, KeyOf(i)); }));
    }
    threads = std::max(threads, ProcessStatus("Threads:"));
  }
  for (uint64_t i = 0; i < count; ++i) {
    const ReadTxn txn = Must(databases[i].BeginRead());
    EXPECT_EQ(Must(Must(txn.OpenTable("rows")).Get("third")), KeyOf(i));
    threads = std::max(threads, ProcessStatus("Threads:"));
  }
  ExpectRatio("threads / databases", threads, count, 0.1);
  if (&__sanitizer_print_stack_trace != nullptr) return;
  ExpectRatio("memory / 256 KiB each", std::max(AnonymousBytes(), memory_before) - memory_before,
              count << 18, 1);
}

}  // namespace
}  // namespace ortet::test
