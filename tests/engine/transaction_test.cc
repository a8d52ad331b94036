#include <string>
#include <thread>

#include "tests/engine/fixture.h"
#include "tests/engine/model.h"

namespace ortet::test {
namespace {

using TransactionTest = DatabaseTest;

TEST_F(TransactionTest, UseAfterCommitOrAbortIsAnError) {
  for (const bool commit : {true, false}) {
    WriteTxn txn = BeginWrite();
    WriteTable table = Must(txn.OpenTable("table"));
    WriteIndex index = Must(txn.OpenIndex("index"));
    Must(table.PutMany(std::vector<Row>{{"a", "1"}, {"b", "2"}}));
    RowCursor rows = table.Scan();
    ASSERT_TRUE(rows.Next());
    commit ? Must(txn.Commit()) : txn.Abort();

    // The next transaction reuses the last one's memory, and must not revive its handles.
    WriteTxn next = BeginWrite();
    Must(next.OpenTable("table"));
    EXPECT_FALSE(rows.Next());
    for (const absl::Status& status :
         {rows.status(), table.Get("a").status(), table.Put("c", "3"), index.Add("a", 1),
          index.Count("a").status(), txn.OpenTable("table").status(), txn.Commit()}) {
      EXPECT_TRUE(absl::IsFailedPrecondition(status)) << status;
    }
  }
}

TEST_F(TransactionTest, AHandleThatOutlivesItsTransactionAndDatabaseIsAnError) {
  const WriteTable table = Must(db().BeginWrite()->OpenTable("table"));
  Close();
  EXPECT_TRUE(absl::IsFailedPrecondition(table.Get("key").status()));
}

TEST_F(TransactionTest, ATransactionOutlivesItsDatabaseAndMovesBetweenThreads) {
  WriteTxn txn = BeginWrite();
  WriteTable table = Must(txn.OpenTable("table"));
  Close();
  std::thread([&table, moved = std::move(txn)]() mutable {
    EXPECT_TRUE(table.Put("key", "value").ok());
    EXPECT_TRUE(moved.Commit().ok());
  }).join();
  EXPECT_EQ(Must(BeginRead().Describe("table")).rows, 1);
}

TEST_F(TransactionTest, TablesIndexesAndSequencesShareOneNamespace) {
  WriteTxn txn = BeginWrite();
  Must(txn.OpenTable("name"));
  EXPECT_EQ(txn.OpenIndex("name").status(),
            absl::InvalidArgumentError("\"name\" is a table, not an index"));
  EXPECT_TRUE(absl::IsInvalidArgument(txn.NextInSequence("name").status()));
  Must(txn.Commit());
  EXPECT_TRUE(absl::IsNotFound(db().BeginRead()->OpenTable("other").status()));
}

TEST_F(TransactionTest, ANameIsShortNonEmptyUtf8) {
  WriteTxn txn = BeginWrite();
  for (const std::string& name : {std::string(), std::string("\xff"), std::string(256, 'n')}) {
    EXPECT_TRUE(absl::IsInvalidArgument(txn.OpenTable(name).status()));
  }
  Must(txn.OpenTable(std::string(255, 'n')));
  EXPECT_EQ(Must(txn.List()).size(), 1);
}

TEST_F(TransactionTest, AMessageShowsANameWithItsControlCharactersEscaped) {
  const auto message = [&](const char* name) {
    return std::string(BeginRead().Describe(name).status().message());
  };
  EXPECT_EQ(message("é\x1b"), R"(nothing is named "é\x1b")");
  EXPECT_EQ(message("\u009b"), R"(nothing is named "\xc2\x9b")");
  EXPECT_EQ(message("\x9b"), R"(nothing is named "\x9b")");
}

TEST_F(TransactionTest, OneTransactionCoversThousandsOfTables) {
  WriteTxn txn = BeginWrite();
  for (int i = 0; i < 3000; ++i)
    Must(Must(txn.OpenTable(std::to_string(i))).Put("key", std::to_string(i)));
  Must(txn.Commit());
  const Model model = ReadModel(BeginRead());
  ASSERT_EQ(model.size(), 3000);
  for (const auto& [name, table] : model)
    EXPECT_EQ(table.entries, (std::set<Entry>{{"key", name}}));
}

TEST_F(TransactionTest, HandlesFollowARenameAndEndWithADrop) {
  WriteTxn txn = BeginWrite();
  WriteTable table = Must(txn.OpenTable("old"));
  Must(txn.OpenTable("taken"));
  EXPECT_TRUE(absl::IsAlreadyExists(txn.Rename("old", "taken")));
  EXPECT_TRUE(absl::IsNotFound(txn.Rename("absent", "new")));
  Must(txn.Rename("old", "new"));
  Must(table.Put("key", "value"));
  EXPECT_EQ(Must(txn.Describe("new")).rows, 1);

  EXPECT_TRUE(Must(txn.Drop("new")));
  Must(txn.OpenTable("new"));
  EXPECT_TRUE(absl::IsFailedPrecondition(table.Put("key", "value")));
  Must(txn.Commit());
}

TEST_F(TransactionTest, ASequenceRollsBackWithItsTransactionOrSavepoint) {
  EXPECT_EQ(Must(BeginWrite().NextInSequence("ids")), 1);
  WriteTxn txn = BeginWrite();
  EXPECT_EQ(Must(txn.NextInSequence("ids")), 1);
  const Savepoint savepoint = Must(txn.SetSavepoint());
  EXPECT_EQ(Must(txn.NextInSequence("ids")), 2);
  Must(txn.RollBackTo(savepoint));
  Must(txn.Commit());
  Close();
  EXPECT_EQ(Must(BeginWrite().NextInSequence("ids")), 2);
}

TEST_F(TransactionTest, ASequenceNeverWrapsAround) {
  WriteTxn txn = BeginWrite();
  Must(txn.SetSequence("ids", UINT64_MAX - 1));
  EXPECT_EQ(Must(txn.NextInSequence("ids")), UINT64_MAX - 1);
  EXPECT_TRUE(absl::IsInvalidArgument(txn.NextInSequence("ids").status()));
}

TEST_F(TransactionTest, AnEndedOrForeignSavepointIsRefused) {
  const Savepoint foreign = Must(BeginWrite().SetSavepoint());
  WriteTxn txn = BeginWrite();
  const Savepoint outer = Must(txn.SetSavepoint());
  const Savepoint inner = Must(txn.SetSavepoint());
  const WriteTable table = Must(txn.OpenTable("table"));
  Must(txn.RollBackTo(outer));
  EXPECT_TRUE(absl::IsInvalidArgument(txn.RollBackTo(inner)));
  EXPECT_TRUE(absl::IsInvalidArgument(txn.Release(foreign)));
  EXPECT_TRUE(absl::IsFailedPrecondition(table.Count().status()));
  Must(txn.Commit());
}

TEST_F(TransactionTest, AnInMemoryDatabaseHasSnapshotsToo) {
  Database memory = Must(Database::OpenInMemory());
  const ReadTxn before = Must(memory.BeginRead());
  Must(
      memory.Write([](WriteTxn& txn) { return Must(txn.OpenTable("table")).Put("key", "value"); }));
  EXPECT_TRUE(Must(before.List()).empty());
  EXPECT_EQ(Must(Must(memory.BeginRead()).Describe("table")).rows, 1);
  ExpectSound(memory);
}

}  // namespace
}  // namespace ortet::test
