// Workloads on sets of ids under a few keys. The ids are the dataset's integer keys.
#pragma once

#include <array>

#include "bench/loading.h"

namespace ortet::bench {

inline constexpr StoreOptions kIndexOptions = {.index = true};

// Ids arrive in under a nanosecond, so their digest is only a sum and a count.
struct IdTotal {
  uint64_t sum = 0;
  uint64_t count = 0;

  void operator()(uint64_t id) {
    sum += id;
    ++count;
  }

  friend bool operator==(const IdTotal&, const IdTotal&) = default;
};

inline size_t HotKeyOf(uint32_t row) { return Scatter(row) % kHotKeys.size(); }

inline std::filesystem::path HotKeyDirectory(const Trial& trial, bool ascending) {
  return trial.directory / (ascending ? "ascending_ids" : "random_ids");
}

template <typename Store>
Sample CreateHotKeys(const Trial& trial, bool ascending) {
  const KeyList& ids = ascending ? trial.data.sorted() : trial.data.Shuffled(trial.data.rows());
  const auto directory = HotKeyDirectory(trial, ascending);
  return Create<Store>(trial, directory, kIndexOptions, [&](auto& session) {
    return WriteEach(session, ids, [&](Entry entry) {
      session.AddId(kHotKeys[HotKeyOf(entry.row)], IntegerOf(entry.key), ascending);
    });
  });
}

// Times `read(session, key)` over every hot key, after a pass that is not timed.
template <typename Store, typename Read>
Sample ReadHotKeys(const Trial& trial, bool ascending, Read read) {
  const auto directory = HotKeyDirectory(trial, ascending);
  if (!std::filesystem::exists(directory)) CreateHotKeys<Store>(trial, ascending);
  const KeyList& ids = trial.data.sorted();
  std::array<IdTotal, kHotKeys.size()> expected;
  for (size_t i = 0; i < ids.size(); ++i) expected[HotKeyOf(i)](IntegerOf(ids[i].key));

  Opened<Store> db(directory, kIndexOptions);
  const auto pass = [&] {
    InRead(db.session, Calls::kMany, [&] {
      for (size_t i = 0; i < kHotKeys.size(); ++i) {
        Require(read(db.session, kHotKeys[i]) == expected[i], "a key's ids are wrong");
      }
    });
  };
  pass();
  return TimePasses(trial, ids.size(), pass);
}

template <typename Store>
Sample ReadIds(const Trial& trial, bool ascending) {
  return ReadHotKeys<Store>(trial, ascending, [](auto& session, std::string_view key) {
    IdTotal total;
    session.Ids(key, total);
    return total;
  });
}

template <typename Store>
Sample ReadIdBatches(const Trial& trial) {
  return ReadHotKeys<Store>(trial, true, [](auto& session, std::string_view key) {
    IdTotal total;
    session.IdBatches(key, total);
    return total;
  });
}

template <typename Store>
Sample AddIds(const Trial& trial, bool ascending) {
  const Sample sample = CreateHotKeys<Store>(trial, ascending);
  ReadIds<Store>(trial, ascending);
  return sample;
}

template <typename Store>
void AddIndexWorkloads(Suite& suite) {
  suite["add_ids"] = [](const Trial& trial) { return AddIds<Store>(trial, true); };
  suite["add_ids_random"] = [](const Trial& trial) { return AddIds<Store>(trial, false); };
  suite["read_ids"] = [](const Trial& trial) { return ReadIds<Store>(trial, true); };
  if constexpr (requires { &Store::Session::template IdBatches<IdTotal>; }) {
    suite["read_id_batches"] = ReadIdBatches<Store>;
  }
}

}  // namespace ortet::bench
