// LMDB with its durable defaults, and these shortcuts: integer keys, table
// handles opened once, read transactions and cursors renewed, and fixed-size duplicates.
#include <lmdb.h>

#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "bench/suite.h"

namespace ortet::bench {
namespace {

namespace fs = std::filesystem;

void CheckLmdb(int code) {
  if (code != 0) [[unlikely]]
    Fail(mdb_strerror(code));
}

bool Found(int code) {
  if (code == MDB_NOTFOUND) return false;
  CheckLmdb(code);
  return true;
}

template <auto kClose>
struct Closer {
  void operator()(auto* handle) const { kClose(handle); }
};

using Environment = std::unique_ptr<MDB_env, Closer<mdb_env_close>>;
using Transaction = std::unique_ptr<MDB_txn, Closer<mdb_txn_abort>>;
using Cursor = std::unique_ptr<MDB_cursor, Closer<mdb_cursor_close>>;

MDB_val Val(std::string_view bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }

std::string_view View(const MDB_val& val) {
  return {static_cast<const char*>(val.mv_data), val.mv_size};
}

// Inline duplicates are aligned to only 2 bytes.
uint64_t IdAt(const MDB_val& ids, size_t i) {
  uint64_t id;
  std::memcpy(&id, static_cast<const char*>(ids.mv_data) + i * sizeof id, sizeof id);
  return id;
}

size_t IdCount(const MDB_val& ids) { return ids.mv_size / sizeof(uint64_t); }

Cursor OpenCursor(MDB_txn* txn, MDB_dbi table) {
  MDB_cursor* cursor;
  CheckLmdb(mdb_cursor_open(txn, table, &cursor));
  return Cursor(cursor);
}

// One key's ids, a page at a time.
class IdPages {
 public:
  IdPages(MDB_cursor* cursor, std::string_view key) : cursor_(cursor), key_(Val(key)) {
    if (!Found(mdb_cursor_get(cursor_, &key_, &page_, MDB_SET))) return;
    CheckLmdb(mdb_cursor_count(cursor_, &count_));
    CheckLmdb(
        mdb_cursor_get(cursor_, &key_, &page_, MDB_GET_MULTIPLE));  // Leaves a lone id as it is.
  }

  size_t count() const { return count_; }
  const MDB_val& page() const { return page_; }  // Empty at the end.

  void Next() {
    if (!Found(mdb_cursor_get(cursor_, &key_, &page_, MDB_NEXT_MULTIPLE))) page_ = {};
  }

  template <typename Visit>
  void ForEach(Visit&& visit) {
    for (; IdCount(page_) > 0; Next()) {
      const MDB_val page = page_;
      for (size_t i = 0; i < IdCount(page); ++i) visit(IdAt(page, i));
    }
  }

 private:
  MDB_cursor* cursor_;
  MDB_val key_;
  MDB_val page_ = {};
  size_t count_ = 0;
};

// Merges without branches, which random ids would mispredict.
template <typename Visit>
void MergeIds(IdPages& left, IdPages& right, Visit& visit) {
  std::vector<uint64_t> common;
  size_t l = 0;
  size_t r = 0;
  while (IdCount(left.page()) > 0 && IdCount(right.page()) > 0) {
    const MDB_val left_page = left.page();
    const MDB_val right_page = right.page();
    common.resize(std::max(common.size(), IdCount(left_page)));
    size_t found = 0;
    while (l < IdCount(left_page) && r < IdCount(right_page)) {
      const uint64_t a = IdAt(left_page, l);
      const uint64_t b = IdAt(right_page, r);
      common[found] = a;
      found += a == b;
      l += a <= b;
      r += b <= a;
    }
    for (size_t i = 0; i < found; ++i) visit(common[i]);
    if (l == IdCount(left_page)) {
      left.Next();
      l = 0;
    }
    if (r == IdCount(right_page)) {
      right.Next();
      r = 0;
    }
  }
}

class LmdbStore {
 public:
  class Session;

  static constexpr bool kMayReadAhead = true;

  LmdbStore(const fs::path& directory, const StoreOptions& options)
      : directory_(directory), options_(options), small_tables_(options.small_tables) {
    const bool exists = fs::exists(directory / "data.mdb");
    MDB_env* env;
    CheckLmdb(mdb_env_create(&env));
    env_.reset(env);
    CheckLmdb(mdb_env_set_mapsize(env, size_t{64} << 30));
    CheckLmdb(mdb_env_set_maxdbs(env, 1 + options.small_tables));
    const unsigned flags =
        MDB_NOTLS | (options.deferred ? MDB_NOSYNC : 0) | (options.read_ahead ? 0 : MDB_NORDAHEAD);
    CheckLmdb(mdb_env_open(env, directory.c_str(), flags, 0600));

    Transaction txn = Begin(exists ? MDB_RDONLY : 0);
    table_ = OpenTable(txn.get(), "rows");
    for (size_t i = 0; exists && i < small_tables_.size(); ++i) OpenSmallTable(txn.get(), i);
    CheckLmdb(mdb_txn_commit(txn.release()));
  }

  void Settle() {}

  void Backup(const fs::path& directory) {
    CheckLmdb(mdb_env_copy2(env_.get(), directory.c_str(), MDB_CP_COMPACT));
  }

  // LMDB compacts only by copying, with no other process at work. This handle is then stale.
  void Compact() {
    const ScratchDirectory copy(directory_.parent_path());
    Backup(copy.path());
    FlushDirectory(copy.path());
    fs::rename(copy.path() / "data.mdb", directory_ / "data.mdb");
    FlushDirectory(directory_);
  }

  static std::vector<std::string> DumpCommand(const fs::path& directory, std::string_view) {
    return {"mdb_dump", "-s", "rows", directory};
  }

  static std::vector<std::string> LoadCommand(const fs::path& directory, const fs::path& text,
                                              std::string_view) {
    return {"mdb_load", "-s", "rows", "-f", text, directory};
  }

  static std::vector<std::string> StatCommand(const fs::path& directory) {
    return {"mdb_stat", "-a", directory};
  }

 private:
  Transaction Begin(unsigned flags) {
    MDB_txn* txn;
    CheckLmdb(mdb_txn_begin(env_.get(), nullptr, flags, &txn));
    return Transaction(txn);
  }

  MDB_dbi OpenTable(MDB_txn* txn, const std::string& name) const {
    const unsigned flags = (options_.integer_keys ? MDB_INTEGERKEY : 0) |
                           (options_.index ? MDB_DUPSORT | MDB_DUPFIXED | MDB_INTEGERDUP : 0);
    MDB_dbi table;
    CheckLmdb(mdb_dbi_open(txn, name.c_str(), MDB_CREATE | flags, &table));
    return table;
  }

  MDB_dbi OpenSmallTable(MDB_txn* txn, size_t number) {
    return small_tables_[number] = OpenTable(txn, SmallTableName(number));
  }

  fs::path directory_;
  StoreOptions options_;
  Environment env_;
  MDB_dbi table_ = 0;
  std::vector<MDB_dbi> small_tables_;
};

class LmdbStore::Session {
 public:
  explicit Session(LmdbStore& store)
      : store_(store),
        integer_keys_(store.options_.integer_keys),
        table_(store.table_),
        reader_(store.Begin(MDB_RDONLY)),
        cursor_(OpenCursor(reader_.get(), table_)) {
    EndRead();
  }

  void BeginRead(Calls) { CheckLmdb(mdb_txn_renew(reader_.get())); }

  void BeginSmallTableRead(size_t number) {
    BeginRead(Calls::kOne);
    table_ = store_.small_tables_[number];
  }

  void EndRead() {
    mdb_txn_reset(reader_.get());
    cursor_is_current_ = false;
  }

  std::optional<std::string_view> Get(std::string_view key) {
    MDB_val k = Key(key);
    MDB_val value;
    if (!Found(mdb_get(reader_.get(), table_, &k, &value))) return std::nullopt;
    return View(value);
  }

  template <typename Visit>
  void GetMany(std::span<const std::string_view> keys, Visit visit) {
    for (const std::string_view key : keys) visit(Get(key));
  }

  template <typename Visit>
  void Seek(std::string_view from, size_t count, Visit visit) {
    MDB_cursor* cursor = ReadCursor();
    MDB_val key = Key(from);
    MDB_val value;
    for (auto move = MDB_SET_RANGE; count-- > 0; move = MDB_NEXT) {
      if (!Found(mdb_cursor_get(cursor, &key, &value, move))) return;
      visit(View(key), View(value));
    }
  }

  template <bool kBackward, typename Visit>
  void Scan(Visit visit) {
    MDB_cursor* cursor = ReadCursor();
    MDB_val key;
    MDB_val value;
    for (auto move = kBackward ? MDB_LAST : MDB_FIRST;
         Found(mdb_cursor_get(cursor, &key, &value, move));
         move = kBackward ? MDB_PREV : MDB_NEXT) {
      visit(View(key), View(value));
    }
  }

  template <typename Visit>
  void Page(std::string_view from, size_t offset, size_t count, Visit visit) {
    size_t passed = 0;
    Seek(from, offset + count, [&](auto key, auto value) {
      if (passed++ >= offset) visit(key, value);
    });
  }

  uint64_t CountContaining(const std::string& word) {
    uint64_t count = 0;
    Scan<false>([&](std::string_view key, auto) { count += key.find(word) != key.npos; });
    return count;
  }

  // Finds where the range ends first, and so compares addresses and not keys.
  uint64_t Count(std::string_view low, std::string_view high) {
    MDB_cursor* cursor = ReadCursor();
    MDB_val end = Key(high);
    if (!Found(mdb_cursor_get(cursor, &end, nullptr, MDB_SET_RANGE))) end = {};
    MDB_val key = Key(low);
    uint64_t count = 0;
    for (auto move = MDB_SET_RANGE;
         Found(mdb_cursor_get(cursor, &key, nullptr, move)) && key.mv_data != end.mv_data;
         move = MDB_NEXT) {
      ++count;
    }
    return count;
  }

  template <typename Visit>
  void Ids(std::string_view key, Visit& visit) {
    MDB_cursor* cursor = ReadCursor();
    MDB_val k = Val(key);
    MDB_val id;
    for (auto move = MDB_SET; Found(mdb_cursor_get(cursor, &k, &id, move)); move = MDB_NEXT_DUP) {
      visit(IdAt(id, 0));
    }
  }

  template <typename Visit>
  void IdBatches(std::string_view key, Visit& visit) {
    IdPages(ReadCursor(), key).ForEach(visit);
  }

  template <typename Visit>
  void Intersect(std::string_view smaller, std::string_view larger, Visit& visit) {
    const Cursor second = OpenCursor(reader_.get(), table_);
    IdPages left(ReadCursor(), smaller);
    IdPages right(second.get(), larger);
    if (right.count() < 64 * left.count()) return MergeIds(left, right, visit);
    left.ForEach([&](uint64_t id) {
      MDB_val key = Val(larger);
      MDB_val nearest = Val(BytesOf(id));
      if (Found(mdb_cursor_get(second.get(), &key, &nearest, MDB_GET_BOTH_RANGE)) &&
          IdAt(nearest, 0) == id) {
        visit(id);
      }
    });
  }

  void BeginWrite() {
    writer_ = store_.Begin(0);
    CheckLmdb(mdb_cursor_open(writer_.get(), table_, &write_cursor_));
  }

  void WriteSmallTable(size_t number) {
    mdb_cursor_close(write_cursor_);
    const MDB_dbi table = store_.OpenSmallTable(writer_.get(), number);
    CheckLmdb(mdb_cursor_open(writer_.get(), table, &write_cursor_));
  }

  void Commit() { CheckLmdb(mdb_txn_commit(writer_.release())); }

  // Leaves the cursor where a Put of the key needs it.
  std::optional<std::string_view> GetInWrite(std::string_view key) {
    MDB_val k = Key(key);
    MDB_val value;
    if (!Found(mdb_cursor_get(write_cursor_, &k, &value, MDB_SET))) return std::nullopt;
    return View(value);
  }

  void Put(std::string_view key, std::string_view value) { Write(Key(key), Val(value), 0); }

  void Append(std::string_view key, std::string_view value) {
    Write(Key(key), Val(value), MDB_APPEND);
  }

  void AddId(std::string_view key, uint64_t id, bool ascending) {
    Write(Val(key), Val(BytesOf(id)), ascending ? MDB_APPENDDUP : 0);
  }

  void Erase(std::string_view key) {
    MDB_val k = Key(key);
    Found(mdb_del(writer_.get(), table_, &k, nullptr));
  }

  void EraseRange(std::string_view low, std::string_view high) {
    MDB_val key = Key(low);
    int code = mdb_cursor_get(write_cursor_, &key, nullptr, MDB_SET_RANGE);
    const MDB_val end = Key(high);
    while (Found(code) && mdb_cmp(writer_.get(), table_, &key, &end) < 0) {
      CheckLmdb(mdb_cursor_del(write_cursor_, 0));
      code = mdb_cursor_get(write_cursor_, &key, nullptr, MDB_NEXT);
    }
  }

  void PutAndCommit(std::string_view key, std::string_view value) {
    BeginWrite();
    Put(key, value);
    Commit();
  }

 private:
  // Valid until the next call.
  MDB_val Key(std::string_view key) {
    if (!integer_keys_) return Val(key);
    native_key_ = IntegerOf(key);
    return Val(BytesOf(native_key_));
  }

  MDB_cursor* ReadCursor() {
    if (!cursor_is_current_) CheckLmdb(mdb_cursor_renew(reader_.get(), cursor_.get()));
    cursor_is_current_ = true;
    return cursor_.get();
  }

  void Write(MDB_val key, MDB_val value, unsigned flags) {
    CheckLmdb(mdb_cursor_put(write_cursor_, &key, &value, flags));
  }

  LmdbStore& store_;
  bool integer_keys_;
  uint64_t native_key_ = 0;
  MDB_dbi table_;
  Transaction reader_;
  Cursor cursor_;
  bool cursor_is_current_ = false;
  Transaction writer_;
  MDB_cursor* write_cursor_ = nullptr;  // Owned by `writer_`.
};

}  // namespace

Suite LmdbSuite() { return MakeSuite<LmdbStore>(); }

}  // namespace ortet::bench
