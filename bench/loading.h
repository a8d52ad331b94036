// Creates, reopens and verifies the databases that workloads run on.
#pragma once

#include <filesystem>
#include <memory>

#include "bench/check.h"
#include "bench/store.h"
#include "bench/trial.h"

namespace ortet::bench {

inline StoreOptions TableOptions(const Trial& trial) {
  const DataSpec& spec = trial.data.spec();
  return {.integer_keys = IsInteger(spec.shape), .value_size = spec.value_size};
}

// A store with one session.
template <typename Store>
struct Opened {
  Opened(const std::filesystem::path& directory, const StoreOptions& options)
      : store(directory, options), session(store) {}

  Store store;
  typename Store::Session session;
};

template <typename Session, typename Body>
void InRead(Session& session, Calls calls, Body body) {
  session.BeginRead(calls);
  body();
  session.EndRead();
}

// Times one transaction with its commit.
template <typename Session, typename Body>
Sample TimeWrite(Session& session, size_t operations, Body body) {
  return TimeOnce(operations, [&] {
    session.BeginWrite();
    body();
    session.Commit();
  });
}

// Times one transaction that calls `write` for each entry.
template <typename Session, typename Write>
Sample WriteEach(Session& session, const KeyList& keys, Write write) {
  return TimeWrite(session, keys.size(), [&] {
    for (size_t i = 0; i < keys.size(); ++i) write(keys[i]);
  });
}

template <typename Session>
Sample PutEach(Session& session, const KeyList& keys, Values values) {
  return WriteEach(session, keys,
                   [&](Entry entry) { session.Put(entry.key, values.For(entry.row)); });
}

template <typename Session>
Sample EraseEach(Session& session, const KeyList& keys) {
  return WriteEach(session, keys, [&](Entry entry) { session.Erase(entry.key); });
}

// Replaces the database in `directory` by a new one that `fill` times the writing of. The
// sample's detail is the bytes on disk for each operation, once the database is closed.
template <typename Store, typename Fill>
Sample Create(const Trial& trial, const std::filesystem::path& directory,
              const StoreOptions& options, Fill fill) {
  trial.fixture.open_stores.erase(directory);
  std::filesystem::remove_all(directory);
  std::filesystem::create_directory(directory);
  FlushDirectory(directory);
  Sample sample;
  {
    Opened<Store> db(directory, options);
    sample = fill(db.session);
    db.store.Settle();
  }
  FlushDirectory(directory);
  sample.detail = DirectoryBytes(directory) / sample.operations;
  return sample;
}

template <typename Store>
Sample CreateTable(const Trial& trial, const std::filesystem::path& directory, bool sorted) {
  const KeyList& keys = sorted ? trial.data.sorted() : trial.data.Shuffled(trial.data.rows());
  Values values(trial.data.spec().value_size);
  return Create<Store>(trial, directory, TableOptions(trial), [&](auto& session) {
    if (!sorted) return PutEach(session, keys, values);
    return WriteEach(session, keys,
                     [&](Entry entry) { session.Append(entry.key, values.For(entry.row)); });
  });
}

template <bool kBackward, typename Session>
Digest ScanAll(Session& session) {
  Digest digest;
  InRead(session, Calls::kOne, [&] {
    session.template Scan<kBackward>(
        [&](std::string_view key, std::string_view value) { digest.Add(key, Touch(value)); });
  });
  return digest;
}

// Proves that the table holds the dataset and no more, and so brings all of it into memory.
template <typename Session>
void VerifyTable(const Trial& trial, Session& session) {
  Require(ScanAll<false>(session) == trial.data.ScanDigest(false), "the table's rows are wrong");
}

template <typename Store>
void VerifyDirectory(const Trial& trial, const std::filesystem::path& directory) {
  Opened<Store> db(directory, TableOptions(trial));
  VerifyTable(trial, db.session);
}

inline std::filesystem::path TableDirectory(const Trial& trial, bool sorted) {
  return trial.directory / (sorted ? "appended" : "inserted");
}

// The directory of the table that workloads share: loaded, and not open.
template <typename Store>
std::filesystem::path ClosedTable(const Trial& trial) {
  const bool sorted = trial.data.spec().sorted_load;
  std::filesystem::path directory = TableDirectory(trial, sorted);
  trial.fixture.open_stores.erase(directory);
  if (!std::filesystem::exists(directory)) CreateTable<Store>(trial, directory, sorted);
  return directory;
}

// The shared table, reopened after its last write and read once through.
template <typename Store>
Opened<Store>& WarmTable(const Trial& trial) {
  // Data that the processor's caches can hold is read again, since another engine ran in between.
  constexpr size_t kCacheableBytes = size_t{32} << 20;
  const auto directory = TableDirectory(trial, trial.data.spec().sorted_load);
  auto& stores = trial.fixture.open_stores;
  const bool was_open = stores.contains(directory);
  if (!was_open) {
    auto opened = std::make_shared<Opened<Store>>(ClosedTable<Store>(trial), TableOptions(trial));
    stores[directory] = std::move(opened);
  }
  auto& db = *static_cast<Opened<Store>*>(stores[directory].get());
  if (!was_open || trial.data.payload_bytes() < kCacheableBytes) VerifyTable(trial, db.session);
  return db;
}

// Times `change` on the warm shared table. Then, on the reopened file, `restore` verifies the
// change and brings the dataset's keys back. Closing leaves no background work to slow the next
// sample, which may be another engine's.
template <typename Store, typename Change, typename Restore>
Sample ChangeTable(const Trial& trial, const StoreOptions& options, Change change,
                   Restore restore) {
  const std::filesystem::path directory = ClosedTable<Store>(trial);
  Sample sample;
  {
    Opened<Store> db(directory, options);
    VerifyTable(trial, db.session);
    sample = change(db);
  }
  {
    Opened<Store> db(directory, TableOptions(trial));
    restore(db.session);
    db.store.Settle();
  }
  FlushDirectory(directory);
  return sample;
}

// Looks up an even spread of the keys, the last included, and hands each result to `is_right`.
template <typename Session, typename IsRight>
void SpotCheck(Session& session, const KeyList& keys, IsRight is_right) {
  const size_t step = keys.size() / 5000 + 1;
  InRead(session, Calls::kMany, [&] {
    for (size_t i = 0; i < keys.size(); i += step) {
      const Entry entry = keys[keys.size() - 1 - i];
      Require(is_right(entry, session.Get(entry.key)), "a write was lost");
    }
  });
}

template <typename Session>
void VerifyWritten(Session& session, const KeyList& keys, Values values) {
  SpotCheck(session, keys, [&](Entry entry, auto value) { return value == values.For(entry.row); });
}

// Values that differ from all that were written before.
inline Values NewValues(const Trial& trial) {
  return Values(trial.data.spec().value_size, ++trial.fixture.value_version);
}

}  // namespace ortet::bench
