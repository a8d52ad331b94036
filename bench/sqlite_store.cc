// SQLite in WAL mode with full syncs, a mapped file, prepared statements, and the table layout
// that its manual advises for the key and the value.
#include <sqlite3.h>

#include <memory>
#include <mutex>
#include <span>

#include "absl/strings/str_cat.h"
#include "bench/suite.h"

namespace ortet::bench {
namespace {

namespace fs = std::filesystem;

void CheckSqlite(int code) {
  if (code != SQLITE_OK) [[unlikely]]
    Fail(sqlite3_errstr(code));
}

// Prepared on first use.
class Statement {
 public:
  Statement(sqlite3* connection, const char* sql) : connection_(connection), sql_(sql) {}
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() { sqlite3_finalize(statement_); }

  // Starts again with these parameters, which must outlive the steps.
  template <typename... Parameters>
  Statement& With(Parameters... parameters) {
    if (statement_ == nullptr) {
      CheckSqlite(sqlite3_prepare_v3(connection_, sql_, -1, SQLITE_PREPARE_PERSISTENT, &statement_,
                                     nullptr));
    }
    Reset();
    [[maybe_unused]] int position = 0;
    (Bind(++position, parameters), ...);
    return *this;
  }

  // Whether there is another row.
  bool Step() {
    const int code = sqlite3_step(statement_);
    if (code != SQLITE_ROW && code != SQLITE_DONE) Fail(sqlite3_errmsg(connection_));
    return code == SQLITE_ROW;
  }

  void Reset() { sqlite3_reset(statement_); }

  uint64_t Integer(int column) { return sqlite3_column_int64(statement_, column); }

  std::string_view Bytes(int column) {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

  struct Key {
    std::string_view bytes;
    bool integer;
  };

 private:
  void Bind(int position, uint64_t number) {
    CheckSqlite(sqlite3_bind_int64(statement_, position, number));
  }

  void Bind(int position, std::string_view bytes) {
    CheckSqlite(sqlite3_bind_blob(statement_, position, bytes.data(), bytes.size(), SQLITE_STATIC));
  }

  void Bind(int position, Key key) {
    key.integer ? Bind(position, IntegerOf(key.bytes)) : Bind(position, key.bytes);
  }

  sqlite3* connection_;
  const char* sql_;
  sqlite3_stmt* statement_ = nullptr;
};

class Connection {
 public:
  Connection(const fs::path& file, bool deferred) {
    // Memory statistics take a global lock. This call has no effect after the first connection.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3* handle;
    const int code =
        sqlite3_open_v2(file.c_str(), &handle,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    CheckSqlite(code);
    CheckSqlite(sqlite3_busy_timeout(handle, 60'000));
    Execute(
        "PRAGMA journal_mode = WAL; PRAGMA mmap_size = 2147418112; PRAGMA cache_size = -1048576;"
        "PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY");
    Execute(deferred ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = FULL");
  }

  void Execute(const char* sql) {
    CheckSqlite(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
  }

  Statement Prepare(const char* sql) { return {handle_.get(), sql}; }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

const char* Schema(const StoreOptions& options) {
  if (options.index) return "CREATE TABLE t (k BLOB, v INTEGER, PRIMARY KEY (k, v)) WITHOUT ROWID";
  if (options.integer_keys) return "CREATE TABLE t (k INTEGER PRIMARY KEY, v BLOB)";
  // WITHOUT ROWID suits rows up to a twentieth of a page.
  if (options.value_size > 200) return "CREATE TABLE t (k BLOB PRIMARY KEY, v BLOB)";
  return "CREATE TABLE t (k BLOB PRIMARY KEY, v BLOB) WITHOUT ROWID";
}

class SqliteStore {
 public:
  class Session;

  SqliteStore(const fs::path& directory, const StoreOptions& options)
      : file_(directory / kFileName), options_(options) {
    if (!fs::exists(file_)) Connect().Execute(Schema(options));
  }

  void Settle() {}

  void Compact() { Connect().Execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"); }

  void Backup(const fs::path& directory) {
    const std::string target = directory / kFileName;
    Connect().Prepare("VACUUM INTO CAST(? AS TEXT)").With(std::string_view(target)).Step();
  }

 private:
  static constexpr char kFileName[] = "data.sqlite";

  Connection Connect() const { return {file_, options_.deferred}; }

  fs::path file_;
  StoreOptions options_;
  std::mutex writers_;  // Spares threads the sleeps of SQLite's busy handler.
};

class SqliteStore::Session {
 public:
  explicit Session(SqliteStore& store) : store_(store), db_(store.Connect()) {}

  void BeginRead(Calls calls) {
    calls_ = calls;
    if (calls == Calls::kMany) begin_.With().Step();
  }

  void EndRead() {
    get_.Reset();
    if (calls_ == Calls::kMany) Commit();
  }

  std::optional<std::string_view> Get(std::string_view key) {
    if (!get_.With(Key(key)).Step()) return std::nullopt;
    return get_.Bytes(0);
  }

  template <typename Visit>
  void GetMany(std::span<const std::string_view> keys, Visit visit) {
    for (const std::string_view key : keys) visit(Get(key));
  }

  template <typename Visit>
  void Seek(std::string_view from, size_t count, Visit visit) {
    VisitRows(seek_.With(Key(from), count), visit);
  }

  template <bool kBackward, typename Visit>
  void Scan(Visit visit) {
    VisitRows((kBackward ? scan_backward_ : scan_).With(), visit);
  }

  uint64_t Count(std::string_view low, std::string_view high) {
    return OneInteger(count_.With(Key(low), Key(high)));
  }

  template <typename Visit>
  void Page(std::string_view from, size_t offset, size_t count, Visit visit) {
    VisitRows(page_.With(Key(from), count, offset), visit);
  }

  uint64_t CountContaining(std::string_view word) { return OneInteger(containing_.With(word)); }

  // SQLite folds only ASCII letters.
  uint64_t CountContainingInAnyCase(const std::string& word) {
    return OneInteger(like_.With(std::string_view(absl::StrCat("%", word, "%"))));
  }

  template <typename Visit>
  void Ids(std::string_view key, Visit& visit) {
    VisitIntegers(ids_.With(key), visit);
  }

  template <typename Visit>
  void Intersect(std::string_view smaller, std::string_view larger, Visit& visit) {
    VisitIntegers(intersect_.With(smaller, larger), visit);
  }

  template <typename Visit>
  void Unite(std::string_view first, std::string_view second, Visit& visit) {
    VisitIntegers(unite_.With(first, second), visit);
  }

  void BeginWrite() { begin_write_.With().Step(); }
  void Commit() { commit_.With().Step(); }
  void Put(std::string_view key, std::string_view value) { put_.With(Key(key), value).Step(); }
  void Append(std::string_view key, std::string_view value) { Put(key, value); }
  void AddId(std::string_view key, uint64_t id, bool) { add_id_.With(key, id).Step(); }
  void Erase(std::string_view key) { erase_.With(Key(key)).Step(); }

  void EraseRange(std::string_view low, std::string_view high) {
    erase_range_.With(Key(low), Key(high)).Step();
  }

  void PutAndCommit(std::string_view key, std::string_view value) {
    const std::lock_guard lock(store_.writers_);
    Put(key, value);
  }

 private:
  Statement::Key Key(std::string_view key) const { return {key, store_.options_.integer_keys}; }

  template <typename Visit>
  void VisitRows(Statement& rows, Visit& visit) {
    while (rows.Step()) {
      if (store_.options_.integer_keys) {
        visit(BytesOf(rows.Integer(0)), rows.Bytes(1));
      } else {
        visit(rows.Bytes(0), rows.Bytes(1));
      }
    }
  }

  template <typename Visit>
  static void VisitIntegers(Statement& rows, Visit&& visit) {
    while (rows.Step()) visit(rows.Integer(0));
  }

  static uint64_t OneInteger(Statement& rows) {
    uint64_t only = 0;
    VisitIntegers(rows, [&](uint64_t result) { only = result; });
    return only;
  }

  SqliteStore& store_;
  Connection db_;
  Calls calls_ = Calls::kOne;
  Statement begin_ = db_.Prepare("BEGIN");
  Statement begin_write_ = db_.Prepare("BEGIN IMMEDIATE");
  Statement commit_ = db_.Prepare("COMMIT");
  Statement get_ = db_.Prepare("SELECT v FROM t WHERE k = ?");
  Statement seek_ = db_.Prepare("SELECT k, v FROM t WHERE k >= ? ORDER BY k LIMIT ?");
  Statement scan_ = db_.Prepare("SELECT k, v FROM t ORDER BY k");
  Statement scan_backward_ = db_.Prepare("SELECT k, v FROM t ORDER BY k DESC");
  Statement count_ = db_.Prepare("SELECT count(*) FROM t WHERE k >= ? AND k < ?");
  Statement page_ = db_.Prepare("SELECT k, v FROM t WHERE k >= ? ORDER BY k LIMIT ? OFFSET ?");
  Statement containing_ = db_.Prepare("SELECT count(*) FROM t WHERE instr(k, ?)");
  Statement like_ =
      db_.Prepare("SELECT count(*) FROM t WHERE CAST(k AS TEXT) LIKE CAST(? AS TEXT)");
  Statement unite_ =
      db_.Prepare("SELECT v FROM t WHERE k = ? UNION SELECT v FROM t WHERE k = ? ORDER BY v");
  Statement ids_ = db_.Prepare("SELECT v FROM t WHERE k = ? ORDER BY v");
  Statement intersect_ =
      db_.Prepare("SELECT a.v FROM t a CROSS JOIN t b WHERE a.k = ? AND b.k = ? AND b.v = a.v");
  Statement put_ =
      db_.Prepare("INSERT INTO t VALUES (?, ?) ON CONFLICT DO UPDATE SET v = excluded.v");
  Statement add_id_ = db_.Prepare("INSERT OR IGNORE INTO t VALUES (?, ?)");
  Statement erase_ = db_.Prepare("DELETE FROM t WHERE k = ?");
  Statement erase_range_ = db_.Prepare("DELETE FROM t WHERE k >= ? AND k < ?");
};

}  // namespace

Suite SqliteSuite() { return MakeSuite<SqliteStore>(); }

}  // namespace ortet::bench
