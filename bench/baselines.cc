// Workloads that hold Ortet against itself: in a fragmented file, with duplicate keys, and from C.
#include <string>
#include <utility>

#include "bench/ortet_store.h"
#include "bench/read_workloads.h"
#include "ortet/ortet_c.h"
#include "ortet/tuple.h"

namespace ortet::bench {
namespace {

namespace fs = std::filesystem;

// Values are read in place, so their addresses show whether there are pages between them.
size_t CountGapsBetweenValues(const Database& db) {
  const ReadTxn txn = Must(db.BeginRead());
  RowCursor rows = Must(txn.OpenTable(kTableName)).Scan();
  size_t gaps = 0;
  for (const char* end = nullptr; rows.Next(); end = rows.value().data() + rows.value().size()) {
    gaps += rows.value().data() != end;
  }
  Check(rows.status());
  return gaps;
}

// Loads the dataset with a filler row after each row, and then erases the fillers. With values too
// large for a leaf, that leaves a free fragment for each row.
void CreateFragmentedTable(const Trial& trial, const fs::path& directory) {
  fs::create_directories(directory);
  Database db = Must(Database::Open(OrtetFile(directory)));
  const auto write_each = [&](auto write) {
    WriteTxn txn = Must(db.BeginWrite());
    WriteTable table = Must(txn.OpenTable(kTableName));
    for (size_t i = 0; i < trial.data.rows(); ++i) {
      const Entry entry = trial.data.sorted()[i];
      write(table, entry, std::string(entry.key) + '\0');
    }
    Check(txn.Commit());
  };
  Values values(trial.data.spec().value_size);
  write_each([&](WriteTable& table, Entry entry, const std::string& filler) {
    Check(table.Append(entry.key, values.For(entry.row)));
    Check(table.Append(filler, values.For(entry.row)));
  });
  write_each(
      [](WriteTable& table, Entry, const std::string& filler) { Must(table.Erase(filler)); });
  Require(CountGapsBetweenValues(db) > trial.data.rows() * 0.99, "the file is not fragmented");
}

Sample OnFragmentedTable(const Trial& trial, const Suite::mapped_type& workload) {
  Trial fragmented = trial;
  fragmented.directory /= "fragmented";
  const fs::path directory = TableDirectory(fragmented, trial.data.spec().sorted_load);
  if (!fs::exists(directory)) CreateFragmentedTable(trial, directory);
  return workload(fragmented);
}

// Erasing a sample's large values leaves a hole in one file and is cut off the other. With this,
// the next sample has to grow both, as the first did.
void FillLargeHoles(const Trial& trial) {
  const fs::path directory = TableDirectory(trial, trial.data.spec().sorted_load);
  Check(Must(Database::Open(OrtetFile(directory))).Write([&](WriteTxn& txn) {
    WriteTable ballast = Must(txn.OpenTable("ballast"));
    const std::string value(kLargeCommitBytes, 'b');
    for (size_t i = 0; i <= trial.operations; ++i) {
      Check(ballast.Put(std::to_string(Must(txn.NextInSequence("ballast keys"))), value));
    }
    return absl::OkStatus();
  }));
  FlushDirectory(directory);
}

// Inserts a (key, id) row for each id in random order. The detail is the bytes for each row.
Sample InsertPairs(const Trial& trial, bool one_key) {
  const KeyList& ids = trial.data.Shuffled(trial.data.rows());
  KeyList pairs;
  for (size_t i = 0; i < ids.size(); ++i) {
    const uint64_t key = uint64_t{1} << 32 | Scatter(one_key ? 0 : ids[i].row);
    pairs.Add({Key<uint64_t, uint64_t>::Encode({key, IntegerOf(ids[i].key)}), ids[i].row});
  }
  const fs::path directory = trial.directory / "pairs";
  const Values values(trial.data.spec().value_size);
  const Sample sample = Create<OrtetStore>(
      trial, directory, {}, [&](auto& session) { return PutEach(session, pairs, values); });
  Opened<OrtetStore> db(directory, {});
  VerifyWritten(db.session, pairs, values);
  return sample;
}

// As much of a store as gets need, through the C API.
class CStore {
 public:
  class Session;

  CStore(const fs::path& directory, const StoreOptions&) {
    Found(ortet_db_open(OrtetFile(directory).c_str(), nullptr, &db_));
  }
  CStore(const CStore&) = delete;
  CStore& operator=(const CStore&) = delete;
  ~CStore() { ortet_db_free(db_); }

 private:
  static bool Found(int code) {
    if (code < 0) [[unlikely]]
      Fail(ortet_last_error());
    return code == ORTET_OK;
  }

  ortet_db* db_ = nullptr;
};

class CStore::Session {
 public:
  explicit Session(CStore& store) : db_(store.db_) {}
  ~Session() { EndRead(); }

  void BeginRead(Calls) {
    Found(ortet_db_begin_read(db_, &txn_));
    Found(ortet_txn_open_table(txn_, kTableName, nullptr, nullptr, &table_));
  }

  void EndRead() {
    ortet_table_free(std::exchange(table_, nullptr));
    ortet_txn_free(std::exchange(txn_, nullptr));
  }

  std::optional<std::string_view> Get(std::string_view key) {
    ortet_bytes value;
    if (!Found(ortet_table_get(table_, {key.data(), key.size()}, &value))) return std::nullopt;
    return std::string_view(value.data, value.size);
  }

 private:
  ortet_db* db_;
  ortet_txn* txn_ = nullptr;
  ortet_table* table_ = nullptr;
};

// Both interfaces read one file, so that where its pages lie in memory favours neither.
template <typename Store>
Sample GetThrough(const Trial& trial) {
  Trial shared = trial;
  shared.directory.replace_filename("ortet");
  fs::create_directory(shared.directory);
  Opened<Store> db(ClosedTable<OrtetStore>(shared), {});
  const KeyList& keys = trial.Probes();
  GetEach(db.session, keys, keys.size());
  return TimeGets(trial, db.session, keys, keys.size());
}

}  // namespace

void AddBaselineWorkloads(Suite& ortet, Suite& baseline) {
  const auto add_fragmented = [&](std::string_view name, const Suite::mapped_type& workload) {
    ortet[name] = [workload](const Trial& trial) { return OnFragmentedTable(trial, workload); };
    baseline[name] = workload;
  };
  add_fragmented("fragmented_commit_1", ortet.at("commit_1"));
  add_fragmented("fragmented_commit_100", ortet.at("commit_100"));
  add_fragmented("fragmented_commit_large", [large = ortet.at("commit_large")](const Trial& trial) {
    const Sample sample = large(trial);
    FillLargeHoles(trial);
    return sample;
  });

  ortet["insert_duplicates"] = [](const Trial& trial) { return InsertPairs(trial, true); };
  baseline["insert_duplicates"] = [](const Trial& trial) { return InsertPairs(trial, false); };

  ortet["c_get"] = GetThrough<CStore>;
  baseline["c_get"] = GetThrough<OrtetStore>;
}

}  // namespace ortet::bench
