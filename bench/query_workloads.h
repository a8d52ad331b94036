// Queries: Ortet's query layer, against SQL and against loops over LMDB's cursors.
#pragma once

#include <string>

#include "absl/strings/ascii.h"
#include "bench/index_workloads.h"
#include "bench/read_workloads.h"

namespace ortet::bench {

template <typename Store, size_t kOffset>
Sample QueryPage(const Trial& trial) {
  return TimePages<Store>(trial, kOffset, [](auto& session, std::string_view key, auto visit) {
    session.Page(key, kOffset, kPageRows, visit);
  });
}

// Counts the keys that contain a word.
template <typename Store, bool kAnyCase>
Sample QueryPattern(const Trial& trial) {
  const std::string word = "man";
  uint64_t expected = 0;
  for (size_t i = 0; i < trial.data.rows(); ++i) {
    std::string key(trial.data.sorted()[i].key);
    if (kAnyCase) absl::AsciiStrToLower(&key);
    expected += key.find(word) != std::string::npos;
  }
  auto& session = WarmTable<Store>(trial).session;
  return TimePasses(trial, trial.data.rows(), [&] {
    InRead(session, Calls::kOne, [&] {
      if constexpr (kAnyCase) {
        Require(session.CountContainingInAnyCase(word) == expected, "a count is wrong");
      } else {
        Require(session.CountContaining(word) == expected, "a count is wrong");
      }
    });
  });
}

// A set that holds one id in `one_in`, independently of the other sets.
struct SampledIds {
  std::string_view key;
  uint32_t one_in;
  int shift;

  bool Has(uint32_t row) const { return (Scatter(row) >> shift) % one_in == 0; }
};

inline constexpr SampledIds kHalf = {"half", 2, 0};
inline constexpr SampledIds kOtherHalf = {"other half", 2, 1};
inline constexpr SampledIds kFew = {"few", 2000, 2};

// Times `combine(session, total)`, which must give the ids of the rows that are `wanted`.
template <typename Store, typename Wanted, typename Combine>
Sample CombineSets(const Trial& trial, Wanted wanted, Combine combine) {
  const KeyList& ids = trial.data.sorted();
  const auto directory = trial.directory / "id_sets";
  if (!std::filesystem::exists(directory)) {
    Create<Store>(trial, directory, kIndexOptions, [&](auto& session) {
      return WriteEach(session, ids, [&](Entry entry) {
        for (const SampledIds& set : {kHalf, kOtherHalf, kFew}) {
          if (set.Has(entry.row)) session.AddId(set.key, IntegerOf(entry.key), true);
        }
      });
    });
  }
  IdTotal expected;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (wanted(i)) expected(IntegerOf(ids[i].key));
  }

  Opened<Store> db(directory, kIndexOptions);
  const auto pass = [&] {
    IdTotal total;
    InRead(db.session, Calls::kOne, [&] { combine(db.session, total); });
    Require(total == expected, "a query gave wrong ids");
  };
  pass();
  return TimePasses(trial, 1, pass);
}

template <typename Store, const SampledIds& kOther>
Sample IntersectWithHalf(const Trial& trial) {
  return CombineSets<Store>(
      trial, [](uint32_t row) { return kHalf.Has(row) && kOther.Has(row); },
      [](auto& session, IdTotal& total) { session.Intersect(kOther.key, kHalf.key, total); });
}

template <typename Store>
Sample UniteHalves(const Trial& trial) {
  return CombineSets<Store>(
      trial, [](uint32_t row) { return kHalf.Has(row) || kOtherHalf.Has(row); },
      [](auto& session, IdTotal& total) { session.Unite(kHalf.key, kOtherHalf.key, total); });
}

template <typename Store>
void AddQueryWorkloads(Suite& suite) {
  using Session = typename Store::Session;
  if constexpr (requires { &Session::CountContaining; }) {
    suite["query_page"] = QueryPage<Store, 0>;
    suite["query_offset"] = QueryPage<Store, 1000>;
    suite["query_like"] = QueryPattern<Store, false>;
    suite["intersect_dense"] = IntersectWithHalf<Store, kOtherHalf>;
    suite["intersect_skewed"] = IntersectWithHalf<Store, kFew>;
  }
  if constexpr (requires { &Session::CountContainingInAnyCase; }) {
    suite["query_ilike"] = QueryPattern<Store, true>;
    suite["unite_dense"] = UniteHalves<Store>;
  }
}

}  // namespace ortet::bench
