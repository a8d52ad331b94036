// Workloads that time one large transaction with its commit.
#pragma once

#include "bench/loading.h"

namespace ortet::bench {

// The table that it leaves behind serves the workloads that follow.
template <typename Store, bool kSorted>
Sample Insert(const Trial& trial) {
  const std::filesystem::path directory = TableDirectory(trial, kSorted);
  const Sample sample = CreateTable<Store>(trial, directory, kSorted);
  VerifyDirectory<Store>(trial, directory);
  return sample;
}

// Reading between writes keeps an engine from gathering them.
template <typename Store>
Sample InsertIfAbsent(const Trial& trial) {
  const KeyList& keys = trial.data.Shuffled(trial.data.rows());
  Values values(trial.data.spec().value_size);
  const std::filesystem::path directory = trial.directory / "checked";
  const Sample sample = Create<Store>(trial, directory, TableOptions(trial), [&](auto& session) {
    return WriteEach(session, keys, [&](Entry entry) {
      Require(!session.GetInWrite(entry.key), "an absent key was found");
      session.Put(entry.key, values.For(entry.row));
    });
  });
  VerifyDirectory<Store>(trial, directory);
  std::filesystem::remove_all(directory);
  return sample;
}

template <typename Store>
Sample InsertMore(const Trial& trial) {
  const KeyList& keys = trial.data.Absent(trial.operations);
  const Values values = NewValues(trial);
  const auto insert = [&](auto& db) {
    const uint64_t before = BytesWritten();
    Sample sample = PutEach(db.session, keys, values);
    sample.detail = static_cast<double>(BytesWritten() - before) / sample.operations;
    return sample;
  };
  return ChangeTable<Store>(trial, TableOptions(trial), insert, [&](auto& session) {
    VerifyWritten(session, keys, values);
    EraseEach(session, keys);
  });
}

template <typename Store>
Sample Overwrite(const Trial& trial) {
  const KeyList& keys = trial.Probes();
  const Values values = NewValues(trial);
  return ChangeTable<Store>(
      trial, TableOptions(trial), [&](auto& db) { return PutEach(db.session, keys, values); },
      [&](auto& session) { VerifyWritten(session, keys, values); });
}

template <typename Store, typename Change>
Sample EraseAndRestore(const Trial& trial, const KeyList& keys, Change change) {
  return ChangeTable<Store>(trial, TableOptions(trial), change, [&](auto& session) {
    SpotCheck(session, keys, [](Entry, auto value) { return !value; });
    PutEach(session, keys, NewValues(trial));
  });
}

template <typename Store>
Sample Erase(const Trial& trial) {
  const KeyList& keys = trial.data.Shuffled(std::min(trial.operations, trial.data.rows() / 2));
  return EraseAndRestore<Store>(trial, keys, [&](auto& db) { return EraseEach(db.session, keys); });
}

// Erases the middle half of the rows.
template <typename Store>
Sample EraseRange(const Trial& trial) {
  const KeyList& rows = trial.data.sorted();
  const size_t first = rows.size() / 4;
  const size_t end = first + rows.size() / 2;
  KeyList keys;
  for (size_t row = first; row < end; ++row) keys.Add(rows[row]);
  return EraseAndRestore<Store>(trial, keys, [&](auto& db) {
    return TimeWrite(db.session, 1, [&] { db.session.EraseRange(rows[first].key, rows[end].key); });
  });
}

template <typename Store>
void AddWriteWorkloads(Suite& suite) {
  suite["insert"] = Insert<Store, false>;
  suite["append"] = Insert<Store, true>;
  if constexpr (requires { &Store::Session::GetInWrite; }) {
    suite["get_and_insert"] = InsertIfAbsent<Store>;
  }
  suite["insert_more"] = InsertMore<Store>;
  suite["overwrite"] = Overwrite<Store>;
  suite["erase"] = Erase<Store>;
  suite["erase_range"] = EraseRange<Store>;
}

}  // namespace ortet::bench
