// Workloads that time opening a database. Closing it is not timed.
#pragma once

#include <algorithm>

#include "bench/commit_workloads.h"

namespace ortet::bench {

template <typename Store>
Sample Open(const Trial& trial) {
  const std::filesystem::path directory = ClosedTable<Store>(trial);
  Sample sample = {.operations = static_cast<double>(trial.operations)};
  for (size_t i = 0; i < trial.operations; ++i) {
    const Stopwatch watch;
    Opened<Store> db(directory, TableOptions(trial));
    InRead(db.session, Calls::kOne, [] {});
    sample.seconds += watch.seconds();
  }
  return sample;
}

// A process makes one-row commits and exits without closing. Its files are then only on the disk,
// as after a power cut. The detail is the bytes read from there.
template <typename Store>
Sample OpenAfterCrash(const Trial& trial) {
  const std::filesystem::path directory = ClosedTable<Store>(trial);
  const KeyList& keys = trial.Probes();
  Values values = NewValues(trial);
  std::optional<Opened<Store>> db;
  RunInChild([&] {
    db.emplace(directory, TableOptions(trial));
    for (size_t i = 0; i < keys.size(); ++i) CommitRows(db->session, keys, i, 1, values);
  });
  const Sample sample = TimeCold(directory, [&] {
    db.emplace(directory, TableOptions(trial));
    InRead(db->session, Calls::kOne, [] {});
  });
  VerifyWritten(db->session, keys, values);
  return sample;
}

template <typename Store>
Sample OpenAndGet(const Trial& trial, const std::filesystem::path& directory, bool read_ahead) {
  const KeyList& keys = trial.Probes();
  StoreOptions options = TableOptions(trial);
  options.read_ahead = read_ahead;
  const Stopwatch watch;
  Opened<Store> db(directory, options);
  const Digest digest = GetEach(db.session, keys, keys.size());
  const double seconds = watch.seconds();
  Require(digest == trial.data.ValueDigest(keys), "a get gave a wrong value");
  return {seconds, static_cast<double>(keys.size())};
}

template <typename Store>
Sample FirstGets(const Trial& trial) {
  const std::filesystem::path directory = ClosedTable<Store>(trial);
  VerifyDirectory<Store>(trial, directory);
  return OpenAndGet<Store>(trial, directory, true);
}

// Reading ahead helps on a small file and hurts on a large one, so an engine that has the choice
// gets the better of both.
template <typename Store>
Sample FirstGetsCold(const Trial& trial) {
  const std::filesystem::path directory = ClosedTable<Store>(trial);
  const auto run = [&](bool read_ahead) {
    EvictDirectory(directory);
    return OpenAndGet<Store>(trial, directory, read_ahead);
  };
  if constexpr (requires { Store::kMayReadAhead; }) {
    return std::ranges::min({run(false), run(true)}, {}, &Sample::seconds);
  } else {
    return run(true);
  }
}

template <typename Store>
void AddOpenWorkloads(Suite& suite) {
  suite["open"] = Open<Store>;
  suite["open_after_crash"] = OpenAfterCrash<Store>;
  suite["first_gets"] = FirstGets<Store>;
  suite["first_gets_cold"] = FirstGetsCold<Store>;
}

}  // namespace ortet::bench
