// Workloads that hold Ortet against itself: in a fragmented file, and with duplicate keys.
#include <string>

#include "bench/loading.h"
#include "bench/ortet_common.h"
#include "ortet/ortet.h"
#include "ortet/tuple.h"

namespace ortet::bench {
namespace {

namespace fs = std::filesystem;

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
}

Sample OnFragmentedTable(const Trial& trial, const Suite::mapped_type& workload) {
  Trial fragmented = trial;
  fragmented.directory /= "fragmented";
  const fs::path directory = TableDirectory(fragmented, trial.data.spec().sorted_load);
  if (!fs::exists(directory)) CreateFragmentedTable(trial, directory);
  return workload(fragmented);
}

// Inserts a (key, id) row for each id in random order. The detail is the bytes for each row.
Sample InsertPairs(const Trial& trial, bool one_key) {
  const KeyList& ids = trial.data.Shuffled(trial.data.rows());
  KeyList pairs;
  for (size_t i = 0; i < ids.size(); ++i) {
    const uint64_t key = uint64_t{1} << 32 | Scatter(one_key ? 0 : ids[i].row);
    pairs.Add({Key<uint64_t, uint64_t>::Encode({key, IntegerOf(ids[i].key)}), ids[i].row});
  }
  const ScratchDirectory directory(trial.directory);
  Sample sample;
  {
    Database db = Must(Database::Open(OrtetFile(directory.path())));
    sample = TimeOnce(pairs.size(), [&] {
      WriteTxn txn = Must(db.BeginWrite());
      WriteTable table = Must(txn.OpenTable(kTableName));
      for (size_t i = 0; i < pairs.size(); ++i) Check(table.Put(pairs[i].key, {}));
      Check(txn.Commit());
    });
    const ReadTxn txn = Must(db.BeginRead());
    Require(Must(Must(txn.OpenTable(kTableName)).Count()) == pairs.size(), "a row is missing");
  }
  sample.detail = DirectoryBytes(directory.path()) / sample.operations;
  return sample;
}

}  // namespace

void AddBaselineWorkloads(Suite& ortet, Suite& baseline) {
  const auto add_fragmented = [&](std::string_view name, const Suite::mapped_type& workload) {
    ortet[name] = [workload](const Trial& trial) { return OnFragmentedTable(trial, workload); };
    baseline[name] = workload;
  };
  add_fragmented("fragmented_commit_1", ortet.at("commit_1"));
  add_fragmented("fragmented_commit_100", ortet.at("commit_100"));
  add_fragmented("fragmented_commit_large", ortet.at("commit_large"));

  ortet["insert_duplicates"] = [](const Trial& trial) { return InsertPairs(trial, true); };
  baseline["insert_duplicates"] = [](const Trial& trial) { return InsertPairs(trial, false); };
}

}  // namespace ortet::bench
