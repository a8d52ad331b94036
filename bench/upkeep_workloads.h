// Workloads on whole databases: compaction, backup, and many tables.
#pragma once

#include <filesystem>

#include "bench/read_workloads.h"

namespace ortet::bench {

// Compacts after nine rows in ten were erased at random. The detail is the bytes for each row left.
template <typename Store>
Sample Compact(const Trial& trial) {
  const ScratchDirectory directory(trial.directory);
  CreateTable<Store>(trial, directory.path(), true);
  const KeyList& rows = trial.data.sorted();
  KeyList erased;
  Digest expected;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (Scatter(i) % 10 == 0) {
      expected.Add(rows[i].key, trial.data.Touched(i));
    } else {
      erased.Add(rows[i]);
    }
  }
  Sample sample;
  {
    Opened<Store> db(directory.path(), TableOptions(trial));
    EraseEach(db.session, erased);
    sample = TimeOnce(1, [&] { db.store.Compact(); });
  }
  sample.detail = static_cast<double>(DirectoryBytes(directory.path())) /
                  static_cast<double>(rows.size() - erased.size());
  Opened<Store> db(directory.path(), TableOptions(trial));
  Require(ScanAll<false>(db.session) == expected, "compaction changed the rows");
  return sample;
}

// The copy is compact and durable.
template <typename Store>
Sample Backup(const Trial& trial) {
  Store& store = WarmTable<Store>(trial).store;
  const ScratchDirectory copy(trial.directory);
  const Sample sample = TimeOnce(trial.data.rows(), [&] {
    store.Backup(copy.path());
    FlushDirectory(copy.path());
  });
  VerifyDirectory<Store>(trial, copy.path());
  return sample;
}

inline constexpr size_t kRowsPerSmallTable = 10;

inline StoreOptions SmallTableOptions(const Trial& trial) {
  StoreOptions options = TableOptions(trial);
  options.small_tables = (trial.data.rows() - 1) / kRowsPerSmallTable + 1;
  return options;
}

// Deals the rows out to tables of ten, in one transaction.
template <typename Store>
Sample CreateSmallTables(const Trial& trial) {
  Values values(trial.data.spec().value_size);
  return Create<Store>(trial, trial.directory / "small_tables", SmallTableOptions(trial),
                       [&](auto& session) {
                         return WriteEach(session, trial.data.sorted(), [&](Entry entry) {
                           if (entry.row % kRowsPerSmallTable == 0) {
                             session.WriteSmallTable(entry.row / kRowsPerSmallTable);
                           }
                           session.Put(entry.key, values.For(entry.row));
                         });
                       });
}

// Begins a read, opens one of the tables and gets a row.
template <typename Store>
Sample GetFromSmallTables(const Trial& trial) {
  const auto directory = trial.directory / "small_tables";
  if (!std::filesystem::exists(directory)) CreateSmallTables<Store>(trial);
  const KeyList& keys = trial.Probes();
  const Digest expected = trial.data.ValueDigest(keys);
  Opened<Store> db(directory, SmallTableOptions(trial));
  const auto pass = [&] {
    Digest digest;
    for (size_t i = 0; i < keys.size(); ++i) {
      db.session.BeginSmallTableRead(keys[i].row / kRowsPerSmallTable);
      digest.Add(TouchFound(db.session.Get(keys[i].key)));
      db.session.EndRead();
    }
    Require(digest == expected, "a get gave a wrong value");
  };
  pass();
  return TimePasses(trial, keys.size(), pass);
}

template <typename Store>
void AddUpkeepWorkloads(Suite& suite) {
  if constexpr (requires { &Store::Compact; }) suite["compact"] = Compact<Store>;
  if constexpr (requires { &Store::Backup; }) suite["backup"] = Backup<Store>;
  if constexpr (requires { &Store::Session::WriteSmallTable; }) {
    suite["small_tables_insert"] = [](const Trial& trial) {
      const Sample sample = CreateSmallTables<Store>(trial);
      GetFromSmallTables<Store>(trial);
      return sample;
    };
    suite["small_tables_get"] = GetFromSmallTables<Store>;
  }
}

}  // namespace ortet::bench
