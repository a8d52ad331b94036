// Long runs of puts and adds in no order, which a transaction sorts before it applies them.
#include <array>
#include <fstream>
#include <random>

#include "tests/engine/file_content.h"
#include "tests/engine/fixture.h"
#include "tests/engine/model.h"

namespace ortet::test {
namespace {

class BacklogTest : public DatabaseTest {
 protected:
  static constexpr int kMany = 5000;

  // Returns the last key.
  std::string PutAtRandom(WriteTable table, int count = kMany) {
    std::string key;
    for (int i = 0; i < count; ++i)
      Must(table.Put(key = BigEndian(random_()), std::string(50, 'v')));
    return key;
  }

  std::mt19937_64 random_{1};
};

TEST_F(BacklogTest, TheLastPutWinsAmongKeysThatDifferInZerosAndLength) {
  const std::array<size_t, 6> sizes = {0, 9, 2000, 2001, 65'535, 65'536};
  std::map<std::string, std::string> expected;
  for (int round = 0; round < 3; ++round) {
    WriteTxn txn = BeginWrite();
    WriteTable table = Must(txn.OpenTable("rows"));
    for (int i = 0; i < 4 * kMany; ++i) {
      std::string key(random_() % 100 == 0 ? 475 : 0, 'k');
      for (uint64_t left = random_() % 12; left > 0; --left) key += random_() % 4 == 0 ? 'a' : '\0';
      std::string value = std::to_string(i);
      if (random_() % 300 == 0) value.resize(sizes[random_() % sizes.size()], 'v');
      Must(table.Put(key, value));
      expected[key] = value;
    }
    Must(txn.Commit());
    EXPECT_TRUE(ReadModel(BeginRead()).at("rows").entries ==
                std::set<Entry>(expected.begin(), expected.end()));
  }
}

TEST_F(BacklogTest, IdsJoinSetsOfEveryFormAndFillTheirGaps) {
  std::set<Entry> expected;
  for (const uint64_t spread : {uint64_t{1} << 40, uint64_t{3000}, uint64_t{1} << 20, UINT64_MAX}) {
    WriteTxn txn = BeginWrite();
    WriteIndex index = Must(txn.OpenIndex("ids"));
    for (int i = 0; i < 8 * kMany; ++i) {
      const std::string key(random_() % (uint64_t{1} << random_() % 9), '\0');
      const uint64_t id = random_() % spread;
      Must(index.Add(key, id));
      expected.emplace(key, BigEndian(id));
    }
    Must(txn.Commit());
    EXPECT_TRUE(ReadModel(BeginRead()).at("ids").entries == expected);
  }
}

TEST_F(BacklogTest, AddingPairsThatAreThereWritesNothing) {
  const auto add_all = [](WriteTxn& txn) {
    WriteIndex index = Must(txn.OpenIndex("ids"));
    for (uint64_t i = 0; i < kMany; ++i)
      Must(index.Add(BigEndian(i % 2 == 0 ? 0 : i % 99), i << 20));
    return absl::OkStatus();
  };
  Must(db().Write(add_all));
  const uint64_t written = Must(db().Stats()).bytes_written;
  Must(db().Write(add_all));
  EXPECT_EQ(Must(db().Stats()).bytes_written, written);
}

TEST_F(BacklogTest, KeysThatEachBeginTheNextAreSortedRight) {
  WriteTxn txn = BeginWrite();
  WriteTable table = Must(txn.OpenTable("rows"));
  for (const char* value : {"old", "new"}) {
    for (size_t i = 0; i < 1000; ++i) Must(table.Put(std::string(i * 377 % 1000, 'k'), value));
  }
  Must(txn.Commit());
  std::set<Entry> expected;
  for (size_t size = 0; size < 1000; ++size) expected.emplace(std::string(size, 'k'), "new");
  EXPECT_TRUE(ReadModel(BeginRead()).at("rows").entries == expected);
}

TEST_F(BacklogTest, EveryKindOfReadSeesAllEarlierPuts) {
  WriteTxn txn = BeginWrite();
  WriteTable table = Must(txn.OpenTable("rows"));
  EXPECT_TRUE(Must(table.Get(PutAtRandom(table))));
  EXPECT_TRUE(Must(table.Erase(PutAtRandom(table))));
  RowCursor rows = table.Scan();
  ASSERT_TRUE(rows.Next());
  const std::string key = PutAtRandom(table);
  rows.Seek(key);
  ASSERT_TRUE(rows.Next());
  EXPECT_EQ(rows.key(), key);
  PutAtRandom(table);
  EXPECT_EQ(Must(table.Count()), 4 * kMany - 1);
  PutAtRandom(table);
  EXPECT_EQ(Must(txn.Describe("rows")).rows, 5 * kMany - 1);
  PutAtRandom(table);
  EXPECT_EQ(Must(txn.List()).at(0).rows, 6 * kMany - 1);
  PutAtRandom(table);
  Must(table.Put("\xff\xff\xff\xff\xff\xff\xff\xff!!", ""));
  EXPECT_TRUE(absl::IsInvalidArgument(table.Append("\xff\xff\xff\xff\xff\xff\xff\xff!", "")));
  Must(txn.Commit());
}

TEST_F(BacklogTest, AReadThatAppliesOneTablesPutsLeavesViewsOfAnotherValid) {
  options_.memory_budget = 1 << 20;
  WriteTxn txn = BeginWrite();
  WriteTable busy = Must(txn.OpenTable("busy"));
  WriteTable quiet = Must(txn.OpenTable("quiet"));
  PutAtRandom(busy, 10 * kMany);
  Must(busy.Count());
  PutAtRandom(busy, 500);
  Must(quiet.Put("key", "a view"));
  const std::string_view view = Must(quiet.Get("key")).value();
  const uint64_t written = Must(db().Stats()).bytes_written;
  EXPECT_EQ(Must(busy.Count()), 10 * kMany + 500);
  EXPECT_GT(Must(db().Stats()).bytes_written, written) << "the read did not spill";
  EXPECT_EQ(view, "a view");
  Must(txn.Commit());
}

TEST_F(BacklogTest, ARollbackADropAndAnAbortForgetWaitingPuts) {
  WriteTxn aborted = BeginWrite();
  PutAtRandom(Must(aborted.OpenTable("rows")));
  aborted.Abort();

  WriteTxn txn = BeginWrite();
  PutAtRandom(Must(txn.OpenTable("dropped")));
  Must(txn.Drop("dropped"));
  EXPECT_EQ(Must(Must(txn.OpenTable("dropped")).Count()), 0);
  WriteTable table = Must(txn.OpenTable("rows"));
  PutAtRandom(table);
  const Savepoint savepoint = Must(txn.SetSavepoint());
  PutAtRandom(table);
  Must(txn.RollBackTo(savepoint));
  Must(txn.Commit());
  EXPECT_EQ(Must(BeginRead().Describe("rows")).rows, kMany);
}

TEST_F(BacklogTest, DamageThatOnlyAWaitingPutMeetsFailsTheTransaction) {
  const std::filesystem::path file = directory_ / "damaged.ortet";
  const std::string victim = "\xff\xff\xff\xff victim";
  Must(Must(Database::Open(file)).Write([&](WriteTxn& txn) {
    WriteTable table = Must(txn.OpenTable("rows"));
    PutAtRandom(table, 4 * kMany);
    return table.Put(victim, "about to be damaged");
  }));
  std::string bytes = FileContent(file);
  bytes.at(bytes.find("about to be damaged")) ^= 1;
  std::ofstream(file, std::ios::binary) << bytes;

  const auto write = [&](WriteTxn& txn) {
    WriteTable table = Must(txn.OpenTable("rows"));
    for (int i = 0; i < kMany; ++i) Must(table.Put(BigEndian(random_() / 2), ""));
    return table.Put(victim, "");
  };
  Database database = Must(Database::Open(file));
  EXPECT_TRUE(absl::IsDataLoss(database.Write(write)));
  WriteTxn txn = Must(database.BeginWrite());
  Must(write(txn));
  EXPECT_TRUE(absl::IsDataLoss(txn.Describe("rows").status()));
  EXPECT_TRUE(absl::IsDataLoss(txn.Commit()));
  EXPECT_EQ(Must(Must(database.BeginRead()).Describe("rows")).rows, 4 * kMany + 1);
}

// The later passes bring each leaf only a row or two.
TEST_F(BacklogTest, RowsPutInNoOrderFillTheirPagesHoweverManyPassesTheBudgetForces) {
  constexpr int kRows = 40 * kMany;
  constexpr uint64_t kStoredRowBytes = 8 + 4 + 50;
  for (const size_t budget : {256 << 10, 2 << 20, 256 << 20}) {
    const std::filesystem::path file = directory_ / std::to_string(budget);
    Must(Must(Database::Open(file, {.memory_budget = budget})).Write([&](WriteTxn& txn) {
      PutAtRandom(Must(txn.OpenTable("rows")), kRows);
      return absl::OkStatus();
    }));
    EXPECT_LT(std::filesystem::file_size(file), kStoredRowBytes * kRows * 13 / 10) << budget;
  }
}

}  // namespace
}  // namespace ortet::test
