#include <string>

#include "absl/strings/str_cat.h"
#include "tests/engine/model.h"
#include "tests/engine/sizing.h"

namespace ortet::test {
namespace {

class CompactTest : public SpaceTest {
 protected:
  // Scaled down, the steps are too, so that every kind of sweep is cut short and resumed.
  void ReopenWithShortSteps(size_t budget = 512 << 10) {
    Close();
    options_.memory_budget = Scaled(budget, options_.memory_budget);
  }

  // Both a backup and the compacted file hold the same content, as tightly as a bulk load does.
  void ExpectCompacts() {
    ReopenWithShortSteps();
    const uint64_t digest = Digest(BeginRead());
    const uint64_t fresh = BulkLoadedBytes(BeginRead());
    const std::filesystem::path copy = directory_ / "copy.ortet";
    Must(db().Backup(copy));
    ExpectRatio("backup / bulk load", std::filesystem::file_size(copy), fresh, 1.1);
    EXPECT_EQ(Digest(Must(Must(Database::Open(copy)).BeginRead())), digest);

    EXPECT_GT(FileBytes(), fresh * 11 / 10) << "there is nothing to compact";
    Must(db().Compact());
    Close();
    ExpectRatio("compacted / bulk load", FileBytes(), fresh, 1.1);
    EXPECT_EQ(Digest(BeginRead()), digest);
  }

  // A read before each put keeps the rows from being sorted, which would fill the pages.
  void LoadLoosely(uint64_t count, size_t size) {
    WriteTxn txn = BeginWrite();
    WriteTable table = Must(txn.OpenTable("rows"));
    for (uint64_t i = 0; i < count; ++i) {
      Agree(!Must(table.Get(KeyOf(i))));
      Must(table.Put(KeyOf(i), ValueOf(i, size)));
    }
    Must(txn.Commit());
  }

  // Adds pairs [0, count), and then removes all but each tenth.
  template <typename MakePair>
  void LoadAndThinIndex(uint64_t count, IdType id_type, MakePair make_pair) {
    for (const bool adding : {true, false}) {
      WriteTxn txn = BeginWrite();
      WriteIndex index = Must(txn.OpenIndex("index", {.id = id_type}));
      for (uint64_t i = 0; i < count; ++i) {
        const auto [key, id] = make_pair(i);
        if (adding) {
          Must(index.Add(key, id));
        } else if (Scramble(i) % 10 != 0) {
          Agree(Must(index.Remove(key, id)));
        }
      }
      Must(txn.Commit());
    }
  }

  uint64_t BytesWritten() { return Must(db().Stats()).bytes_written; }
};

TEST_F(CompactTest, SmallRowsErasedAtRandomLeaveNoRoomBehind) {
  const uint64_t rows = Scaled(100'000, 2'000'000);
  LoadEven("rows", rows, 100);
  Thin("rows", rows, 10);
  ExpectCompacts();
}

TEST_F(CompactTest, FillsThePagesOfRandomInserts) {
  LoadLoosely(Scaled(200'000, 5'000'000), 8);
  ExpectCompacts();
}

TEST_F(CompactTest, ValuesOfAllSizesErasedAtRandomLeaveNoRoomBehind) {
  const uint64_t rows = Scaled(2000, 20'000);
  const uint64_t doublings = Scaled(13, 17);
  Load("rows", rows, [&](uint64_t i) { return (10 + i % 7) << (Scramble(i) % doublings); });
  Thin("rows", rows, 10);
  ExpectCompacts();
}

TEST_F(CompactTest, JoinsHolesThatAreSmallerThanEveryValue) {
  const uint64_t rows = Scaled(400, 20'000);
  Load("rows", rows, [](uint64_t i) { return i % 2 == 0 ? 64 << 10 : 60 << 10; });
  Thin("rows", rows, 2);
  ExpectCompacts();
}

TEST_F(CompactTest, MovesAValueThatIsLargerThanAllTheFreeSpace) {
  const size_t size = Scaled(4 << 20, 1 << 30);
  LoadEven("below", 1, size * 9 / 10);
  LoadEven("above", 1, size);
  Must(db().Write([](WriteTxn& txn) { return txn.Drop("below").status(); }));
  ExpectCompacts();
}

TEST_F(CompactTest, MovesLongKeysAndTheirSeparators) {
  const uint64_t rows = Scaled(4000, 100'000);
  const auto key_of = [](uint64_t i) {
    return std::string(i % 3 == 0 ? 5000 : 600, 'k') + KeyOf(i);
  };
  for (const bool adding : {true, false}) {
    WriteTxn txn = BeginWrite();
    WriteTable table = Must(txn.OpenTable("rows"));
    for (uint64_t i = 0; i < rows; ++i) {
      if (adding) Must(table.Put(key_of(i), ValueOf(i, 900)));
      if (!adding && i % 10 != 0) Agree(Must(table.Erase(key_of(i))));
    }
    Must(txn.Commit());
  }
  ExpectCompacts();
}

TEST_F(CompactTest, RepacksTheBlocksOfOneKeyInManySteps) {
  LoadAndThinIndex(Scaled(1'500'000, 100'000'000), IdType::kInteger,
                   [](uint64_t i) { return std::pair(std::string_view("key"), i * 1000); });
  const uint64_t before = Must(db().Stats()).latest_commit;
  ExpectCompacts();
  EXPECT_GT(Must(db().Stats()).latest_commit, before + 5);
}

TEST_F(CompactTest, MovesShrunkenSetsOfIntegersBackInline) {
  LoadAndThinIndex(Scaled(400, 4000) * 1500, IdType::kInteger,
                   [](uint64_t i) { return std::pair(KeyOf(i / 1500), i * 1000); });
  ExpectCompacts();
}

TEST_F(CompactTest, RepacksSetsOfByteStringsAndMovesSmallOnesBackInline) {
  LoadAndThinIndex(Scaled(300'000, 2'000'000), IdType::kBytes, [](uint64_t i) {
    return std::pair(KeyOf(i % 2 == 0 ? 0 : 1 + i / 1600), KeyOf(i));
  });
  ExpectCompacts();
}

TEST_F(CompactTest, RepacksTheCatalogAndMovesEveryTable) {
  const uint64_t tables = Scaled(4000, 50'000);
  for (const bool adding : {true, false}) {
    WriteTxn txn = BeginWrite();
    for (uint64_t i = 0; i < tables; ++i) {
      const std::string name = absl::StrCat(Scramble(i), std::string(200, 'n'));
      if (adding) Must(Must(txn.OpenTable(name)).Put("key", name));
      if (!adding && i % 10 != 0) Agree(Must(txn.Drop(name)));
    }
    Must(txn.Commit());
  }
  ExpectCompacts();
}

TEST_F(CompactTest, LeavesACompactFileAlone) {
  LoadEven("rows", 60'000, 100);
  Must(db().Compact());
  const uint64_t before = BytesWritten();
  Must(db().Compact());
  EXPECT_LT(BytesWritten() - before, FileBytes() / 20);
}

TEST_F(CompactTest, AnEmptiedDatabaseBecomesAsSmallAsANewOne) {
  LoadEven("rows", 20'000, 100);
  Must(db().Write([](WriteTxn& txn) { return txn.Drop("rows").status(); }));
  Must(db().Compact());
  EXPECT_LE(FileBytes(), 64 << 10);
}

TEST_F(CompactTest, ALongReaderKeepsItsSnapshotAndTheFileHardlyGrows) {
  LoadLoosely(Scaled(80'000, 1'000'000), 500);
  ReopenWithShortSteps(2 << 20);  // Long enough that each step leaves holes behind.
  const uint64_t before = FileBytes();
  ReadTxn reader = BeginRead();
  const uint64_t digest = Digest(reader);
  Must(db().Compact());
  EXPECT_EQ(Digest(reader), digest);
  ExpectRatio("held / before", FileBytes(), before, 1.25);
  reader.Abort();
  ExpectCompacts();
}

TEST_F(CompactTest, WorksInMemory) {
  Database memory = Must(Database::OpenInMemory());
  for (const std::string_view name : {"below", "above"}) {
    Must(memory.Write(
        [&](WriteTxn& txn) { return Must(txn.OpenTable(name)).Put("key", ValueOf(0, 1 << 20)); }));
  }
  Must(memory.Write([](WriteTxn& txn) { return txn.Drop("below").status(); }));
  Must(memory.Compact());
  EXPECT_LT(Must(memory.Stats()).file_bytes, 1'200'000);
  EXPECT_TRUE(Must(Must(memory.BeginRead()->OpenTable("above")).Get("key")) == ValueOf(0, 1 << 20));
  ExpectSound(memory);
}

TEST_F(CompactTest, IsRefusedWhereAWriteWouldBe) {
  {
    const WriteTxn txn = BeginWrite();
    EXPECT_EQ(db().Compact().code(), absl::StatusCode::kFailedPrecondition);
  }
  Database reader = Must(Database::Open(path(), {.read_only = true}));
  EXPECT_FALSE(reader.Compact().ok());
  EXPECT_EQ(reader.Compact().code(), reader.BeginWrite().status().code());
}

}  // namespace
}  // namespace ortet::test
