// Under AddressSanitizer, the memory of a view is freed as soon as the view expires.
#include <array>
#include <optional>
#include <string_view>

#include "tests/engine/fixture.h"

extern "C" [[gnu::weak]] int __asan_address_is_poisoned(const volatile void* address);

namespace ortet::test {
namespace {

class ViewTest : public DatabaseTest {
 protected:
  void SetUp() override {
    if (&__asan_address_is_poisoned == nullptr) GTEST_SKIP() << "needs AddressSanitizer";
    WriteTxn txn = BeginWrite();
    Must(Must(txn.OpenTable("table")).Put("key", "value"));
    Must(Must(txn.OpenIndex("index", {.id = IdType::kBytes})).Add("key", "id"));
    Must(txn.Commit());
  }

  static bool IsReported(std::string_view view) { return __asan_address_is_poisoned(view.data()); }

  // The one value, read in each way that there is.
  static std::array<std::string_view, 3> ValuesIn(const ReadTable& table) {
    std::array<std::optional<std::string_view>, 1> many;
    Must(table.GetMany(std::array<std::string_view, 1>{"key"}, many));
    RowCursor rows = table.Scan();
    EXPECT_TRUE(rows.Next());
    return {*Must(table.Get("key")), *many[0], rows.value()};
  }
};

TEST_F(ViewTest, AValueLastsUntilItsReadTransactionEnds) {
  ReadTxn txn = BeginRead();
  const auto values = ValuesIn(Must(txn.OpenTable("table")));
  for (const std::string_view value : values) EXPECT_EQ(value, "value");
  EXPECT_EQ(values[0].data(), values[2].data()) << "reading again takes more memory";
  txn.Abort();
  for (const std::string_view value : values) EXPECT_TRUE(IsReported(value));
}

TEST_F(ViewTest, AValueLastsUntilTheNextWrite) {
  WriteTxn txn = BeginWrite();
  WriteTable table = Must(txn.OpenTable("table"));
  const auto values = ValuesIn(table);
  Must(table.Put("other", values[0]));
  for (const std::string_view value : values) EXPECT_TRUE(IsReported(value));
}

TEST_F(ViewTest, AKeyOrIdDoesNotOutlastItsCursor) {
  const ReadTxn txn = BeginRead();
  PairCursor pairs = Must(txn.OpenIndex("index")).Scan();
  ASSERT_TRUE(pairs.Next());
  const std::string_view key = pairs.key();
  const std::string_view id = pairs.id_bytes();
  EXPECT_EQ(key, "key");
  pairs = {};
  EXPECT_TRUE(IsReported(key));
  EXPECT_TRUE(IsReported(id));
}

}  // namespace
}  // namespace ortet::test
