// Workloads of many small transactions.
#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "bench/read_workloads.h"
#include "bench/ycsb.h"

namespace ortet::bench {

// Overwrites `count` of the keys from position `first` on, in one transaction.
template <typename Session>
Sample CommitRows(Session& session, const KeyList& keys, size_t first, size_t count,
                  Values& values) {
  return TimeWrite(session, 1, [&] {
    for (size_t i = first; i < first + count; ++i)
      session.Put(keys[i].key, values.For(keys[i].row));
  });
}

// The detail is the 99th percentile of a commit's time.
template <typename Store>
Sample Commits(const Trial& trial, size_t rows_each, bool deferred) {
  const KeyList& keys = trial.data.Probes(trial.operations * rows_each, trial.access);
  Values values = NewValues(trial);
  StoreOptions options = TableOptions(trial);
  options.deferred = deferred;
  std::vector<double> times(trial.operations);
  const auto commit_all = [&](auto& db) {
    return TimeOnce(times.size(), [&] {
      for (size_t i = 0; i < times.size(); ++i) {
        times[i] = CommitRows(db.session, keys, i * rows_each, rows_each, values).seconds;
      }
    });
  };
  Sample sample = ChangeTable<Store>(trial, options, commit_all,
                                     [&](auto& session) { VerifyWritten(session, keys, values); });
  std::ranges::sort(times);
  sample.detail = times[times.size() * 99 / 100] * 1e9;
  return sample;
}

template <typename Store>
Sample LargeCommits(const Trial& trial) {
  const KeyList& keys = trial.data.Absent(trial.operations);
  Values values(kLargeCommitBytes);
  return ChangeTable<Store>(
      trial, TableOptions(trial),
      [&](auto& db) {
        return TimeOnce(keys.size(), [&] {
          for (size_t i = 0; i < keys.size(); ++i) CommitRows(db.session, keys, i, 1, values);
        });
      },
      [&](auto& session) {
        VerifyWritten(session, keys, values);
        EraseEach(session, keys);
      });
}

template <typename Store>
Sample ConcurrentCommits(const Trial& trial) {
  constexpr size_t kThreads = 8;
  const KeyList& keys = trial.Probes();
  const Values values = NewValues(trial);
  const auto write_share = [&](Store& store, size_t thread) {
    typename Store::Session session(store);
    Values own = values;
    for (size_t i = thread; i < keys.size(); i += kThreads) {
      session.PutAndCommit(keys[i].key, own.For(keys[i].row));
    }
  };
  return ChangeTable<Store>(
      trial, TableOptions(trial),
      [&](auto& db) {
        return TimeOnce(keys.size(), [&] {
          RunThreads(kThreads, [&](size_t thread) { write_share(db.store, thread); });
        });
      },
      [&](auto& session) { VerifyWritten(session, keys, values); });
}

// One client, with a transaction for each operation.
template <typename Store>
Sample Ycsb(const Trial& trial, YcsbMix mix) {
  const YcsbScript script = MakeYcsbScript(trial, mix);
  Values values = NewValues(trial);
  Digest digest;
  const auto run_step = [&](auto& session, YcsbScript::Step step, Entry entry) {
    if (step.write) return session.PutAndCommit(entry.key, values.For(entry.row));
    InRead(session, Calls::kOne, [&] {
      if (step.scan_rows == 0) return digest.Add(TouchFound(session.Get(entry.key)));
      session.Seek(entry.key, step.scan_rows, [&](auto, auto value) { digest.Add(Touch(value)); });
    });
  };
  return ChangeTable<Store>(
      trial, TableOptions(trial),
      [&](auto& db) {
        return TimeOnce(script.steps.size(), [&] {
          for (size_t i = 0; i < script.steps.size(); ++i) {
            run_step(db.session, script.steps[i], script.keys[i]);
          }
        });
      },
      [&](auto& session) {
        Require(digest == script.expected, "a read gave wrong rows");
        VerifyWritten(session, script.written, values);
        if (mix.scans) EraseEach(session, script.written);
      });
}

// Times the reader while a writer commits 10 rows at a time without a pause. The detail is the
// writer's time for a commit.
template <typename Store>
Sample ReaderBesideWriter(const Trial& trial) {
  constexpr size_t kRowsEach = 10;
  const KeyList& reads = trial.Probes();
  const KeyList& writes = trial.data.Shuffled(100'000);
  Values values = NewValues(trial);
  KeyList written;
  const auto read_and_write = [&](auto& db) {
    Sample reader;
    Require(writes.size() > kRowsEach, "too few rows");
    Sample writer;
    std::atomic<bool> reading = true;
    RunThreads(2, [&](size_t thread) {
      typename Store::Session session(db.store);
      if (thread == 0) {
        const absl::Cleanup stop_writer = [&] { reading = false; };
        reader = TimeGets(trial, session, reads, kGetsPerSharedRead);
        return;
      }
      do {
        const size_t first = written.size() % (writes.size() - kRowsEach);
        writer.seconds += CommitRows(session, writes, first, kRowsEach, values).seconds;
        ++writer.operations;
        for (size_t i = 0; i < kRowsEach; ++i) written.Add(writes[first + i]);
      } while (reading);
    });
    reader.detail = writer.seconds / writer.operations * 1e9;
    return reader;
  };
  return ChangeTable<Store>(trial, TableOptions(trial), read_and_write,
                            [&](auto& session) { VerifyWritten(session, written, values); });
}

template <typename Store>
void AddCommitWorkloads(Suite& suite) {
  suite["commit_1"] = [](const Trial& trial) { return Commits<Store>(trial, 1, false); };
  suite["commit_100"] = [](const Trial& trial) { return Commits<Store>(trial, 100, false); };
  suite["commit_deferred"] = [](const Trial& trial) { return Commits<Store>(trial, 1, true); };
  suite["commit_large"] = LargeCommits<Store>;
  suite["commit_threads"] = ConcurrentCommits<Store>;
  suite["ycsb_a"] = [](const Trial& trial) { return Ycsb<Store>(trial, {50, false}); };
  suite["ycsb_b"] = [](const Trial& trial) { return Ycsb<Store>(trial, {5, false}); };
  suite["ycsb_e"] = [](const Trial& trial) { return Ycsb<Store>(trial, {5, true}); };
  suite["reader_beside_writer"] = ReaderBesideWriter<Store>;
}

}  // namespace ortet::bench
