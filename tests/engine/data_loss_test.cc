// A write transaction that has met damage, in any call, cannot commit.
#include <array>
#include <format>
#include <fstream>
#include <functional>
#include <map>
#include <string>

#include "ortet/ortet.h"
#include "tests/engine/file_content.h"
#include "tests/engine/fixture.h"

namespace ortet::test {
namespace {

// One leaf is damaged in the table, in the index and in the catalog: the one that holds `kLost`.
class DataLossTest : public testing::Test {
 protected:
  static constexpr std::string_view kLost = "m0500-lost-in-damage";

  DataLossTest() {
    const std::filesystem::path path = directory_ / "damaged";
    Must(Must(Database::Open(path)).Write([](WriteTxn& txn) {
      WriteTable table = Must(txn.OpenTable("a table"));
      WriteIndex index = Must(txn.OpenIndex("an index"));
      for (uint64_t i = 0; i < 1000; ++i) {
        const std::string key = i == 500 ? std::string(kLost) : std::format("m{:04}-whole", i);
        Must(table.Put(key, "value"));
        Must(index.Add(key, i));
        Must(txn.OpenTable(key));
      }
      return absl::OkStatus();
    }));
    std::string bytes = FileContent(path);
    for (size_t at = 0; (at = bytes.find("in-damage", at)) != std::string::npos;) bytes[at] = 'X';
    std::ofstream(path) << bytes;
    database_ = Must(Database::Open(path));
  }

  TemporaryDirectory directory_;
  std::optional<Database> database_;
};

absl::Status ReadToTheEnd(auto cursor) {
  while (cursor.Next()) {
  }
  return cursor.status();
}

TEST_F(DataLossTest, EveryReadThatMeetsItKeepsTheTransactionFromCommitting) {
  using Read = std::function<absl::Status(WriteTxn&, WriteTable, WriteIndex)>;
  const std::map<std::string, Read> reads = {
      {"Get", [](auto&, auto table, auto) { return table.Get(kLost).status(); }},
      {"GetMany",
       [](auto&, auto table, auto) {
         std::array<std::optional<std::string_view>, 1> values;
         return table.GetMany(std::array{kLost}, values);
       }},
      {"Rank", [](auto&, auto table, auto) { return table.Rank(kLost).status(); }},
      {"Scan", [](auto&, auto table, auto) { return ReadToTheEnd(table.Scan()); }},
      {"Select",
       [](auto&, auto table, auto) { return Select(table).Where(Like("%x")).Count().status(); }},
      {"EraseWhere",
       [](auto&, auto table, auto) { return EraseWhere(table, {Like("%0-whole")}).status(); }},
      {"Contains", [](auto&, auto, auto index) { return index.Contains(kLost, 500).status(); }},
      {"Count", [](auto&, auto, auto index) { return index.Count(kLost).status(); }},
      {"Ids", [](auto&, auto, auto index) { return ReadToTheEnd(index.Ids(kLost)); }},
      {"Keys", [](auto&, auto, auto index) { return ReadToTheEnd(index.Keys()); }},
      {"Pairs", [](auto&, auto, auto index) { return ReadToTheEnd(index.Scan()); }},
      {"IdSet", [](auto&, auto, auto index) { return IdSet<>(index).Count().status(); }},
      {"OpenTable", [](auto& txn, auto, auto) { return txn.OpenTable(kLost).status(); }},
      {"OpenToRead", [](const ReadTxn& txn, auto, auto) { return txn.OpenTable(kLost).status(); }},
      {"Describe", [](auto& txn, auto, auto) { return txn.Describe(kLost).status(); }},
      {"List", [](auto& txn, auto, auto) { return txn.List().status(); }},
  };
  for (const auto& [name, read] : reads) {
    SCOPED_TRACE(name);
    WriteTxn txn = Must(database_->BeginWrite());
    WriteTable table = Must(txn.OpenTable("a table"));
    Must(table.Put("a", "written"));
    EXPECT_TRUE(absl::IsDataLoss(read(txn, table, Must(txn.OpenIndex("an index")))));
    EXPECT_TRUE(absl::IsDataLoss(txn.Commit()));
  }
  const ReadTxn after = Must(database_->BeginRead());
  EXPECT_EQ(Must(after.Describe("a table")).rows, 1000);
}

TEST_F(DataLossTest, AWriteCallbackThatIgnoresItFails) {
  EXPECT_TRUE(absl::IsDataLoss(database_->Write([](WriteTxn& txn) {
    WriteTable table = Must(txn.OpenTable("a table"));
    Must(table.Put("a", "written"));
    table.Get(kLost).IgnoreError();
    return absl::OkStatus();
  })));
}

TEST_F(DataLossTest, RollingBackToBeforeItLetsTheTransactionGoOn) {
  WriteTxn txn = Must(database_->BeginWrite());
  WriteTable table = Must(txn.OpenTable("a table"));
  Must(table.Put("a", "written"));
  const Savepoint before = Must(txn.SetSavepoint());
  EXPECT_TRUE(absl::IsDataLoss(table.Get(kLost).status()));
  EXPECT_TRUE(absl::IsDataLoss(txn.SetSavepoint().status()));
  Must(txn.RollBackTo(before));
  Must(txn.Commit());
}

TEST_F(DataLossTest, AReadTransactionGoesOnWithWhatIsWhole) {
  const ReadTxn txn = Must(database_->BeginRead());
  const ReadTable table = Must(txn.OpenTable("a table"));
  const absl::Status damage = table.Get(kLost).status();
  EXPECT_TRUE(absl::IsDataLoss(damage));
  EXPECT_TRUE(Contains(std::string(damage.message()), "\"a table\": page "));
  EXPECT_EQ(Must(table.Get("m0000-whole")), "value");
}

}  // namespace
}  // namespace ortet::test
