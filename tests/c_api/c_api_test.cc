// Links the shared library, as other languages do.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "ortet/ortet_c.h"

namespace {

#define EXPECT_OK(call) EXPECT_EQ(call, ORTET_OK) << ortet_last_error()

// Calls `make` with these arguments and a place for the new handle, and owns that.
template <typename T, typename Make, typename... Arguments>
auto Own(void (*free)(T*), Make make, Arguments... arguments) {
  T* handle = nullptr;
  EXPECT_OK(make(arguments..., &handle));
  return std::unique_ptr<T, void (*)(T*)>(handle, free);
}

std::string StringOf(ortet_bytes bytes) { return {bytes.data, bytes.data + bytes.size}; }

bool Says(const char* words) {
  return std::string(ortet_last_error()).find(words) != std::string::npos;
}

// "key=value:number " for each item that is left.
std::string Rest(ortet_cursor* cursor) {
  std::string text;
  ortet_item item;
  int code;
  while ((code = ortet_cursor_next(cursor, &item)) == ORTET_OK) {
    text +=
        StringOf(item.key) + "=" + StringOf(item.value) + ":" + std::to_string(item.number) + " ";
  }
  EXPECT_EQ(code, ORTET_ABSENT);
  return text;
}

class CApiTest : public testing::Test {
 protected:
  template <typename T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  auto BeginRead() { return Own(ortet_txn_free, ortet_db_begin_read, db_.get()); }

  static auto Table(ortet_txn* txn, const char* key_types = nullptr) {
    return Own(ortet_table_free, ortet_txn_open_table, txn, "t", key_types, nullptr);
  }
  auto Index(bool byte_ids) {
    return Own(ortet_index_free, ortet_txn_open_index, txn_.get(), "i", nullptr, byte_ids);
  }
  auto TableOfLetters() {
    auto table = Table(txn_.get());
    for (const char* key : {"a", "b", "bc", "d"}) {
      EXPECT_OK(ortet_table_put(table.get(), ortet_text(key), ortet_text(key + 1)));
    }
    return table;
  }

  Owned<ortet_db> db_ = Own(ortet_db_free, ortet_db_open_in_memory, nullptr);
  Owned<ortet_txn> txn_ = Own(ortet_txn_free, ortet_db_begin_write, db_.get());
  ortet_bytes value_ = {};
  uint64_t number_ = 0;
};

TEST_F(CApiTest, AnAbsentKeyDiffersFromAnEmptyValue) {
  auto table = TableOfLetters();
  EXPECT_OK(ortet_table_put(table.get(), {nullptr, 0}, {"\0x", 2}));
  EXPECT_OK(ortet_table_get(table.get(), ortet_text(""), &value_));
  EXPECT_EQ(StringOf(value_), std::string("\0x", 2));
  EXPECT_OK(ortet_table_erase(table.get(), ortet_text("d")));
  EXPECT_EQ(ortet_table_erase(table.get(), ortet_text("d")), ORTET_ABSENT);
  EXPECT_EQ(ortet_table_get(table.get(), ortet_text("d"), &value_), ORTET_ABSENT);

  std::vector<ortet_bytes> keys(150, ortet_text("d"));
  keys[70] = ortet_text("a");
  keys[149] = ortet_text("bc");
  std::vector<ortet_bytes> values(keys.size());
  EXPECT_OK(ortet_table_get_many(table.get(), keys.data(), keys.size(), values.data()));
  EXPECT_EQ(values[0].data, nullptr);
  EXPECT_NE(values[70].data, nullptr);
  EXPECT_EQ(StringOf(values[149]), "c");
}

TEST_F(CApiTest, ScansAndCountsEachKindOfRange) {
  auto table = TableOfLetters();
  const auto scan = [&](int kind, bool backward) {
    const ortet_range range = {kind, ortet_text("b"), ortet_text("d")};
    EXPECT_OK(ortet_table_count(table.get(), &range, &number_));
    return std::to_string(number_) + " " +
           Rest(Own(ortet_cursor_free, ortet_table_scan, table.get(), &range, backward).get());
  };
  EXPECT_EQ(scan(ORTET_RANGE_FROM, true), "3 d=:0 bc=c:0 b=:0 ");
  EXPECT_EQ(scan(ORTET_RANGE_ONLY, false), "1 b=:0 ");
  for (const int kind : {ORTET_RANGE_BETWEEN, ORTET_RANGE_PREFIX, ORTET_RANGE_TUPLE_PREFIX}) {
    EXPECT_EQ(scan(kind, false), "2 b=:0 bc=c:0 ");
  }
  auto cursor = Own(ortet_cursor_free, ortet_table_scan, table.get(), nullptr, false);
  EXPECT_OK(ortet_cursor_seek(cursor.get(), ortet_text("aa")));
  EXPECT_OK(ortet_cursor_skip(cursor.get(), 1));
  EXPECT_EQ(Rest(cursor.get()), "bc=c:0 d=:0 ");
}

TEST_F(CApiTest, AnIndexHoldsIntegerIds) {
  auto index = Index(false);
  for (const uint64_t id : {9, 7, 8}) EXPECT_OK(ortet_index_add(index.get(), ortet_text("k"), id));
  EXPECT_OK(ortet_index_add(index.get(), ortet_text("l"), 1));
  EXPECT_OK(ortet_index_remove(index.get(), ortet_text("k"), 8));
  EXPECT_OK(ortet_index_contains(index.get(), ortet_text("k"), 7));
  EXPECT_EQ(ortet_index_contains(index.get(), ortet_text("k"), 8), ORTET_ABSENT);
  EXPECT_OK(ortet_index_count(index.get(), nullptr, &number_));
  EXPECT_EQ(number_, 3U);
  EXPECT_EQ(Rest(Own(ortet_cursor_free, ortet_index_keys, index.get(), nullptr, false).get()),
            "k=:2 l=:1 ");
  auto cursor = Own(ortet_cursor_free, ortet_index_scan, index.get(), nullptr, true);
  EXPECT_OK(ortet_cursor_seek(cursor.get(), ortet_text("k")));
  EXPECT_EQ(Rest(cursor.get()), "k=:9 k=:7 ");
}

TEST_F(CApiTest, AnIndexHoldsByteStringIds) {
  auto index = Index(true);
  for (const char* id : {"y", "x", "z"}) {
    EXPECT_OK(ortet_index_add_bytes(index.get(), ortet_text("k"), ortet_text(id)));
  }
  EXPECT_OK(ortet_index_remove_bytes(index.get(), ortet_text("k"), ortet_text("y")));
  EXPECT_OK(ortet_index_contains_bytes(index.get(), ortet_text("k"), ortet_text("z")));
  EXPECT_EQ(ortet_index_add(index.get(), ortet_text("k"), 1), ORTET_INVALID_ARGUMENT);
  for (const char* key : {"k", "l"}) {
    auto cursor = Own(ortet_cursor_free, ortet_index_scan, index.get(), nullptr, true);
    EXPECT_OK(ortet_cursor_seek(cursor.get(), ortet_text(key)));
    EXPECT_EQ(Rest(cursor.get()), "k=z:0 k=x:0 ");
  }
}

TEST_F(CApiTest, MisuseIsAnErrorWithAMessage) {
  auto table = TableOfLetters();
  auto cursor = Own(ortet_cursor_free, ortet_table_scan, table.get(), nullptr, false);
  EXPECT_EQ(ortet_table_get(nullptr, ortet_text("a"), &value_), ORTET_INVALID_ARGUMENT);
  EXPECT_EQ(ortet_table_put(table.get(), {nullptr, 1}, {}), ORTET_INVALID_ARGUMENT);
  EXPECT_TRUE(Says("NULL"));
  EXPECT_OK(ortet_txn_commit(txn_.get()));
  EXPECT_EQ(ortet_txn_commit(txn_.get()), ORTET_FAILED_PRECONDITION);

  auto reader = BeginRead();
  EXPECT_EQ(ortet_table_erase(Table(reader.get()).get(), {}), ORTET_FAILED_PRECONDITION);
  EXPECT_EQ(ortet_txn_drop(reader.get(), "t"), ORTET_FAILED_PRECONDITION);
  ortet_table* other = table.get();
  EXPECT_EQ(ortet_txn_open_table(reader.get(), "u", nullptr, nullptr, &other), ORTET_NOT_FOUND);
  EXPECT_EQ(other, nullptr);
  EXPECT_EQ(ortet_txn_open_table(reader.get(), "t", "int", "", &other), ORTET_INVALID_ARGUMENT);
  EXPECT_TRUE(Says("int"));

  db_.reset();
  txn_.reset();
  ortet_item item;
  EXPECT_EQ(ortet_table_get(table.get(), ortet_text("a"), &value_), ORTET_FAILED_PRECONDITION);
  EXPECT_EQ(ortet_cursor_next(cursor.get(), &item), ORTET_FAILED_PRECONDITION);
}

TEST_F(CApiTest, ACallbackCommitsOnlyIfItReturnsOkAndNoExceptionEscapes) {
  txn_.reset();
  static constexpr auto kNext = [](void* number, ortet_txn* txn) {
    return ortet_txn_next_in_sequence(txn, "s", static_cast<uint64_t*>(number));
  };
  const auto gives_up = [](void* number, ortet_txn* txn) { return kNext(number, txn) + 42; };
  const auto throws = [](void* number, ortet_txn* txn) -> int {
    kNext(number, txn);
    throw std::runtime_error("thrown");
  };
  EXPECT_OK(ortet_db_write(db_.get(), kNext, &number_));
  EXPECT_EQ(ortet_db_write(db_.get(), gives_up, &number_), 42);
  EXPECT_EQ(ortet_db_write(db_.get(), throws, &number_), ORTET_SYSTEM_ERROR);
  EXPECT_TRUE(Says("thrown"));
  EXPECT_OK(ortet_db_write(db_.get(), kNext, &number_));
  EXPECT_EQ(number_, 2U);
}

TEST_F(CApiTest, AFileKeepsItsRowsAndObeysItsOptions) {
  const std::string path = testing::TempDir() + "ortet-c-api-" + std::to_string(getpid());
  ortet_options options = {};
  options.must_exist = true;
  options.write_timeout_ms = 1;
  ortet_db* absent = nullptr;
  EXPECT_EQ(ortet_db_open(path.c_str(), &options, &absent), ORTET_NOT_FOUND);

  TableOfLetters();
  EXPECT_OK(ortet_txn_commit(txn_.get()));
  EXPECT_OK(ortet_db_backup(db_.get(), path.c_str(), false));
  EXPECT_EQ(ortet_db_backup(db_.get(), path.c_str(), false), ORTET_ALREADY_EXISTS);
  db_ = Own(ortet_db_free, ortet_db_open, path.c_str(), &options);
  EXPECT_OK(ortet_db_compact(db_.get()));
  EXPECT_OK(ortet_db_sync(db_.get()));
  ortet_stats stats;
  EXPECT_OK(ortet_db_stats(db_.get(), &stats));
  EXPECT_EQ(stats.file_bytes, std::filesystem::file_size(path));
  EXPECT_OK(ortet_table_get(Table(BeginRead().get()).get(), ortet_text("bc"), &value_));
  std::filesystem::remove(path);
}

TEST_F(CApiTest, TuplesOfEveryKindComeBackAsTheyWentIn) {
  const std::vector<ortet_element> given = {
      {ORTET_INT, INT64_MIN, 0, {}},
      {ORTET_BEGIN_TUPLE, 0, 0, {}},
      {ORTET_NULL, 0, 0, {}},
      {ORTET_BOOL, 1, 0, {}},
      {ORTET_FLOAT, 0, 0.1F, {}},
      {ORTET_DOUBLE, 0, 5e-324, {}},
      {ORTET_DOUBLE, 0, -HUGE_VAL, {}},
      {ORTET_STRING, 0, 0, {"a\0b", 3}},
      {ORTET_BYTES, 0, 0, ortet_text("\xff")},
      {ORTET_BIG_INT, 0, 0, ortet_text("9223372036854775808")},
      {ORTET_DECIMAL, 0, 0, ortet_text("-1.5")},
      {ORTET_UUID, 0, 0, ortet_text("123e4567-e89b-12d3-a456-426614174000")},
      {ORTET_END_TUPLE, 0, 0, {}},
  };
  for (const auto make : {ortet_codec_for_keys, ortet_codec_for_values}) {
    auto codec = Own(ortet_codec_free, make, "int, tuple");
    const ortet_element* taken = nullptr;
    size_t count = 0;
    EXPECT_EQ(ortet_codec_encode(codec.get(), given.data(), 3, &value_), ORTET_INVALID_ARGUMENT);
    EXPECT_OK(ortet_codec_encode(codec.get(), given.data(), given.size(), &value_));
    EXPECT_OK(ortet_codec_decode(codec.get(), value_, &taken, &count));
    ASSERT_EQ(count, given.size());
    for (size_t i = 0; i < count; ++i) {
      const auto parts = [](const ortet_element& element) {
        return std::tuple(element.kind, element.integer, element.real, StringOf(element.bytes));
      };
      EXPECT_TRUE(parts(taken[i]) == parts(given[i])) << i;
    }
    --value_.size;
    EXPECT_EQ(ortet_codec_decode(codec.get(), value_, &taken, &count), ORTET_INVALID_ARGUMENT);
  }
}

TEST(CApiExitTest, ACallFromAnExitHandlerCanFailAndSayWhy) {
  constexpr auto kFail = [] {
    ortet_db_open(nullptr, nullptr, nullptr);
    std::fputs(ortet_last_error(), stderr);
  };
  EXPECT_EXIT((kFail(), std::atexit(kFail), std::exit(0)), testing::ExitedWithCode(0),
              "is NULL.*is NULL");
}

TEST_F(CApiTest, AKeysLeadingColumnsAreABoundButNotAKey) {
  auto codec = Own(ortet_codec_free, ortet_codec_for_keys, "int desc,string");
  auto table = Table(txn_.get(), "int desc,string");
  const ortet_element key[] = {{ORTET_INT, 38, 0, {}}, {ORTET_STRING, 0, 0, ortet_text("a")}};
  EXPECT_OK(ortet_codec_encode(codec.get(), key, 2, &value_));
  EXPECT_OK(ortet_table_put(table.get(), value_, {}));
  EXPECT_OK(ortet_codec_encode(codec.get(), key, 1, &value_));
  EXPECT_EQ(StringOf(value_), "\x40\xea\xd9");
  EXPECT_EQ(ortet_table_put(table.get(), value_, {}), ORTET_INVALID_ARGUMENT);
  EXPECT_EQ(ortet_codec_encode(codec.get(), key + 1, 1, &value_), ORTET_INVALID_ARGUMENT);
  EXPECT_TRUE(Says("expected int, found string"));
}

TEST(CApiCloseTest, ClosingGivesAStatusAndLeavesAHandleToFree) {
  const auto db = Own(ortet_db_free, ortet_db_open_in_memory, nullptr);
  EXPECT_OK(ortet_db_close(db.get()));
  EXPECT_OK(ortet_db_close(db.get()));
  EXPECT_EQ(ortet_db_sync(db.get()), ORTET_FAILED_PRECONDITION);
  EXPECT_EQ(ortet_db_close(nullptr), ORTET_INVALID_ARGUMENT);
}

}  // namespace
