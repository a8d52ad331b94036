// What is fetched from the disk when none of the file is in memory. A page that was not read ahead
// costs a major fault, which the kernel counts.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "tests/engine/model.h"
#include "tests/engine/sizing.h"

namespace ortet::test {
namespace {

constexpr uint64_t kPageSize = 4096;

uint64_t MajorFaults() {
  rusage usage{};
  Agree(getrusage(RUSAGE_THREAD, &usage) == 0);
  return usage.ru_majflt;
}

// The parameter is the size of each value: in the leaf, or in an extent of one page or several.
class ColdTest : public SpaceTest, public testing::WithParamInterface<size_t> {
 protected:
  void SetUp() override { LoadCold(rows_); }

  void LoadCold(uint64_t rows) {
    LoadEven("rows", rows, GetParam());
    Close();
    Evict();
    if (PagesInMemory() != 0 || getpagesize() != kPageSize) {
      GTEST_SKIP() << "the temporary directory's files cannot be dropped from memory page by page";
    }
    options_.read_only = true;
    txn_ = BeginRead();
    table_ = Must(txn_->OpenTable("rows"));
  }

  // As a shortage of memory would. The kernel keeps a page for as long as it is mapped.
  void Evict() const {
    std::ifstream mappings("/proc/self/maps");
    for (std::string line; std::getline(mappings, line);) {
      char* begin = nullptr;
      char* end = nullptr;
      if (!line.ends_with(std::filesystem::canonical(path()).string())) continue;
      Agree(std::sscanf(line.c_str(), "%p-%p", reinterpret_cast<void**>(&begin),
                        reinterpret_cast<void**>(&end)) == 2);
      Agree(madvise(begin, end - begin, MADV_DONTNEED) == 0);
    }
    const int file = open(path().c_str(), O_RDONLY | O_CLOEXEC);
    const absl::Cleanup close_file = [&] { close(file); };
    Agree(fdatasync(file) == 0 && posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0);
  }

  // Touches every page of the values, as their user would.
  void ScanAll() const {
    RowCursor rows = table_->Scan();
    uint64_t seen = 0;
    while (rows.Next()) seen += std::ranges::count(rows.value(), rows.value().back()) > 0 ? 1 : 0;
    Must(rows.status());
    EXPECT_EQ(seen, rows_);
  }

  uint64_t PagesInMemory() const {
    const int file = open(path().c_str(), O_RDONLY | O_CLOEXEC);
    const size_t size = FileBytes();
    void* const mapping = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
    std::vector<unsigned char> resident(size / kPageSize + 1);
    Agree(mincore(mapping, size, resident.data()) == 0);
    munmap(mapping, size);
    close(file);
    return std::ranges::count_if(resident, [](unsigned char flags) { return flags & 1; });
  }

  // Few of the pages that `action` fetches are fetched one at a time.
  template <typename Action>
  void ExpectReadsAhead(Action action) {
    const uint64_t pages = PagesInMemory();
    const uint64_t faults = MajorFaults();
    action();
    ExpectRatio("faults / pages fetched", MajorFaults() - faults, PagesInMemory() - pages, 0.1);
  }

  const uint64_t rows_ = Scaled(8 << 20, 1 << 30) / GetParam();
  std::optional<ReadTxn> txn_;
  std::optional<ReadTable> table_;
};

TEST_P(ColdTest, APointReadFetchesOnlyItsOwnPages) {
  const uint64_t opened = PagesInMemory();
  EXPECT_LE(opened, 32);
  EXPECT_EQ(Must(table_->Get(KeyOf(77))), ValueOf(77, GetParam()));
  const uint64_t own_pages = Scaled(3, 4) + (GetParam() > 2000 ? GetParam() / kPageSize + 1 : 0);
  ExpectRatio("fetched / path and value", PagesInMemory() - opened, own_pages, 1);
}

TEST_P(ColdTest, AScanReadsAheadInBothDirections) {
  for (const Direction direction : {Direction::kForward, Direction::kBackward}) {
    ExpectReadsAhead([&] {
      RowCursor rows = table_->Scan({}, direction);
      for (uint64_t i = 0; i < rows_ / 3; ++i) ASSERT_TRUE(rows.Next());
    });
  }
}

TEST_P(ColdTest, AShortScanReadsLittleAhead) {
  const uint64_t opened = PagesInMemory();
  RowCursor rows = table_->Scan(KeyRange::From(KeyOf(77)));
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(rows.Next());
  EXPECT_LE(PagesInMemory() - opened, 40);
}

TEST_P(ColdTest, GetManyOverlapsItsReads) {
  std::vector<std::string> keys(128);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = KeyOf(i);
  const std::vector<std::string_view> views(keys.begin(), keys.end());
  std::vector<std::optional<std::string_view>> values(keys.size());
  ExpectReadsAhead([&] { Must(table_->GetMany(views, values)); });
  for (size_t i = 0; i < keys.size(); ++i) EXPECT_EQ(values[i], ValueOf(i, GetParam()));
}

TEST_P(ColdTest, PagesThatHaveLeftMemoryAreReadAheadAgain) {
  ScanAll();
  Evict();
  ExpectReadsAhead([&] { ScanAll(); });

  Evict();
  ExpectReadsAhead([&] {
    std::vector<std::string> keys(rows_ / 2);
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = KeyOf(i);
    const std::vector<std::string_view> views(keys.begin(), keys.end());
    std::vector<std::optional<std::string_view>> values(keys.size());
    Must(table_->GetMany(views, values));
    for (size_t i = 0; i < keys.size(); ++i) ASSERT_EQ(values[i], ValueOf(i, GetParam()));
  });
}

TEST_P(ColdTest, ABackupReadsAhead) {
  ExpectReadsAhead([&] { Must(db().Backup(directory_ / "copy")); });
}

INSTANTIATE_TEST_SUITE_P(ValueSizes, ColdTest, testing::Values(100, 3000, 20'000));

class SmallColdTest : public ColdTest {
 protected:
  static constexpr uint64_t kRows = 20'000;

  void SetUp() override { LoadCold(kRows); }
};

TEST_P(SmallColdTest, ManyPointReadsSoonFetchTheWholeFile) {
  ExpectReadsAhead([&] {
    for (uint64_t i = 0; i < kRows; i += 10) ASSERT_TRUE(Must(table_->Get(KeyOf(i))));
  });
}

INSTANTIATE_TEST_SUITE_P(ValueSizes, SmallColdTest, testing::Values(100));

}  // namespace
}  // namespace ortet::test
