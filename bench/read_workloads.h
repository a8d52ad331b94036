// Workloads that only read the shared table.
#pragma once

#include <algorithm>
#include <array>

#include "bench/loading.h"

namespace ortet::bench {

inline uint32_t TouchFound(std::optional<std::string_view> value) {
  Require(value.has_value(), "a row is missing");
  return Touch(*value);
}

// Gets every key, beginning a new read after each `gets_per_read`.
template <typename Session>
Digest GetEach(Session& session, const KeyList& keys, size_t gets_per_read) {
  Digest digest;
  for (size_t i = 0; i < keys.size();) {
    const size_t end = std::min(keys.size(), i + gets_per_read);
    session.BeginRead(gets_per_read == 1 ? Calls::kOne : Calls::kMany);
    for (; i < end; ++i) digest.Add(TouchFound(session.Get(keys[i].key)));
    session.EndRead();
  }
  return digest;
}

template <typename Session>
Sample TimeGets(const Trial& trial, Session& session, const KeyList& keys, size_t gets_per_read) {
  const Digest expected = trial.data.ValueDigest(keys);
  return TimePasses(trial, keys.size(), [&] {
    Require(GetEach(session, keys, gets_per_read) == expected, "a get gave a wrong value");
  });
}

template <typename Store>
Sample Get(const Trial& trial) {
  const KeyList& keys = trial.Probes();
  return TimeGets(trial, WarmTable<Store>(trial).session, keys, keys.size());
}

template <typename Store>
Sample BeginAndGet(const Trial& trial) {
  const KeyList& keys = trial.Probes();
  return TimeGets(trial, WarmTable<Store>(trial).session, keys, 1);
}

template <typename Store>
Sample GetAbsent(const Trial& trial) {
  const KeyList& keys = trial.data.Absent(trial.operations);
  auto& session = WarmTable<Store>(trial).session;
  return TimePasses(trial, keys.size(), [&] {
    InRead(session, Calls::kMany, [&] {
      for (size_t i = 0; i < keys.size(); ++i) {
        Require(!session.Get(keys[i].key), "an absent key was found");
      }
    });
  });
}

template <typename Store>
Sample GetMany(const Trial& trial) {
  const size_t batches = trial.operations / kGetManyKeys + 1;
  const KeyList& keys = trial.data.Probes(batches * kGetManyKeys, trial.access);
  const Digest expected = trial.data.ValueDigest(keys);
  auto& session = WarmTable<Store>(trial).session;
  return TimePasses(trial, keys.size(), [&] {
    Digest digest;
    std::array<std::string_view, kGetManyKeys> batch;
    InRead(session, Calls::kMany, [&] {
      for (size_t next = 0; next < keys.size();) {
        for (std::string_view& key : batch) key = keys[next++].key;
        session.GetMany(batch, [&](auto value) { digest.Add(TouchFound(value)); });
      }
    });
    Require(digest == expected, "a batch of gets gave a wrong value");
  });
}

inline constexpr size_t kPageRows = 10;

// Times `read(session, key, visit)`, which visits the page that starts `offset` rows past the key.
template <typename Store, typename Read>
Sample TimePages(const Trial& trial, size_t offset, Read read) {
  const KeyList& keys = trial.Probes();
  Digest expected;
  for (size_t i = 0; i < keys.size(); ++i) {
    const size_t first = keys[i].row + offset;
    const size_t end = std::min(first + kPageRows, trial.data.rows());
    for (size_t row = first; row < end; ++row) expected.Add(trial.data.Touched(row));
  }
  auto& session = WarmTable<Store>(trial).session;
  return TimePasses(trial, keys.size(), [&] {
    Digest digest;
    InRead(session, Calls::kMany, [&] {
      for (size_t i = 0; i < keys.size(); ++i) {
        read(session, keys[i].key, [&](auto, auto value) { digest.Add(Touch(value)); });
      }
    });
    Require(digest == expected, "a seek gave wrong rows");
  });
}

template <typename Store>
Sample SeekAndRead(const Trial& trial) {
  return TimePages<Store>(trial, 0, [](auto& session, std::string_view key, auto visit) {
    session.Seek(key, kPageRows, visit);
  });
}

template <typename Store, bool kBackward>
Sample Scan(const Trial& trial) {
  const Digest expected = trial.data.ScanDigest(kBackward);
  auto& session = WarmTable<Store>(trial).session;
  return TimePasses(trial, trial.data.rows(), [&] {
    Require(ScanAll<kBackward>(session) == expected, "a scan gave wrong rows");
  });
}

// Counts half of the rows, from another key each time.
template <typename Store>
Sample CountRange(const Trial& trial) {
  const KeyList& rows = trial.data.sorted();
  const size_t half = rows.size() / 2;
  auto& session = WarmTable<Store>(trial).session;
  uint32_t pass = 0;
  return TimePasses(trial, 1, [&] {
    const size_t first = Scatter(pass++) % half;
    InRead(session, Calls::kOne, [&] {
      Require(session.Count(rows[first].key, rows[first + half].key) == half, "a count is wrong");
    });
  });
}

inline constexpr size_t kGetsPerSharedRead = 10;

template <typename Store>
Sample TwoReaders(const Trial& trial) {
  // Lists of different lengths would still begin alike, so one list is dealt out to both.
  const KeyList& all = trial.data.Probes(2 * trial.operations, trial.access);
  std::array<KeyList, 2> keys;
  for (size_t i = 0; i < all.size(); ++i) keys[i % 2].Add(all[i]);
  Store& store = WarmTable<Store>(trial).store;
  std::array<Sample, 2> samples;
  RunThreads(2, [&](size_t thread) {
    typename Store::Session session(store);
    samples[thread] = TimeGets(trial, session, keys[thread], kGetsPerSharedRead);
  });
  return {std::max(samples[0].seconds, samples[1].seconds),
          samples[0].operations + samples[1].operations};
}

template <typename Store>
void AddReadWorkloads(Suite& suite) {
  suite["get"] = Get<Store>;
  suite["get_absent"] = GetAbsent<Store>;
  suite["get_many"] = GetMany<Store>;
  suite["begin_get"] = BeginAndGet<Store>;
  suite["seek"] = SeekAndRead<Store>;
  suite["scan"] = Scan<Store, false>;
  suite["scan_backward"] = Scan<Store, true>;
  suite["count_range"] = CountRange<Store>;
  suite["two_readers"] = TwoReaders<Store>;
}

}  // namespace ortet::bench
