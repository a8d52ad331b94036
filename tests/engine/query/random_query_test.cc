// Random queries must agree with a filter over everything. ORTET_QUERY_SEEDS runs more of them.
#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "ortet/query.h"
#include "tests/engine/fixture.h"
#include "tests/engine/query/oracle.h"
#include "tests/engine/setting.h"

namespace ortet::test {
namespace {

template <typename Id>
Id MakeId(uint64_t number) {
  if constexpr (std::is_same_v<Id, uint64_t>) {
    return number;
  } else {
    return number == 0 ? "" : absl::StrCat(number);
  }
}

// Gives a query a random direction, resume point, offset and limit, and does the same to the
// ascending matches. `place` makes a comparable copy of a result.
template <typename Query, typename Place, typename Resume, typename MakePlace>
void ExpectSlice(RandomKeys& random, Query query, std::vector<Place> expected,
                 const Place& resume_at, Resume resume, MakePlace place) {
  const bool backward = random.Below(2) == 0;
  if (backward) {
    query = query.Reverse();
    std::ranges::reverse(expected);
  }
  if (random.Below(3) == 0) {
    const Place after = expected.empty() || random.Below(2) == 0
                            ? resume_at
                            : expected[random.Below(expected.size())];
    query = resume(query, after);
    std::erase_if(expected, [&](const Place& at) { return backward ? at >= after : at <= after; });
  }
  if (random.Below(3) == 0) {
    const uint64_t offset = random.Below(expected.size() + 3);
    query = query.Offset(offset);
    expected.erase(expected.begin(), expected.begin() + std::min(offset, expected.size()));
  }
  if (random.Below(3) == 0) {
    const uint64_t limit = random.Below(expected.size() + 3);
    query = query.Limit(limit);
    expected.resize(std::min(limit, expected.size()));
  }
  std::vector<Place> found;
  for (const auto& result : query) found.push_back(place(result.value()));
  ASSERT_EQ(found, expected) << Must(query.Explain());
  ASSERT_EQ(Must(query.Count()), expected.size()) << Must(query.Explain());
}

struct Conditions {
  explicit Conditions(RandomKeys& random) {
    for (uint64_t n = random.Below(8) == 0 ? 0 : 1 + random.Below(3) / 2; n > 0; --n) {
      given.push_back(plain.emplace_back(random.AnyCondition()).condition);
    }
  }

  bool Match(const PlainKey& key) const {
    return std::ranges::all_of(plain, [&](const PlainCondition& one) { return one.Matches(key); });
  }

  bool has_pattern() const {
    return std::ranges::any_of(given, [](const Condition& one) { return one.op >= Op::kLike; });
  }

  template <typename Query>
  Query AddTo(Query query) const {
    for (const Condition& condition : given) query = query.Where(condition);
    return query;
  }

  std::vector<PlainCondition> plain;
  std::vector<Condition> given;
};

// Erases by some conditions, and returns them with the count. Two may be refused together.
template <typename Target>
std::pair<Conditions, uint64_t> EraseSome(RandomKeys& random, Target target) {
  while (true) {
    const Conditions doomed(random);
    const absl::StatusOr<uint64_t> erased = EraseWhere(target, doomed.given);
    if (erased.ok() || doomed.given.size() < 2) return {doomed, erased.value()};
    EXPECT_TRUE(Contains(erased.status().ToString(), "different columns"));
  }
}

// An index with a few large keys, whose ids are dense in places and reach both ends of their range.
template <typename Id>
struct RandomIndex {
  RandomIndex(WriteTxn& txn, uint64_t seed, uint64_t largest)
      : random(seed),
        index(Must(txn.OpenIndex("index", {random.columns(), internal::kIdTypeOf<Id>}))) {
    for (uint64_t n = 1 + random.Below(60); n > 0; --n) {
      const PlainKey key = random.Key();
      const std::string bytes = random.Encode(key);
      auto& [plain, ids] = keys[bytes];
      plain = key;
      const uint64_t count = 1 + random.Below(random.Below(6) == 0 ? largest : 30);
      const uint64_t spread = count * (uint64_t{1} << random.Below(12));
      for (uint64_t i = 0; i < count; ++i) Must(index.Add(bytes, *ids.insert(AnyId(spread)).first));
    }
  }

  Id AnyId(uint64_t spread) {
    const uint64_t number = random.Below(spread);
    return MakeId<Id>(random.Below(4) == 0 ? ~number : number);
  }

  std::vector<Id> SomeIds() {
    std::vector<Id> ids(random.Below(4) == 0 ? random.Below(2) : random.Below(2000));
    const uint64_t spread = uint64_t{1} << random.Below(18);
    for (Id& id : ids) id = AnyId(spread);
    return ids;
  }

  RandomKeys random;
  WriteIndex index;
  std::map<std::string, std::pair<PlainKey, std::set<Id>>> keys;
};

class RandomQueryTest : public DatabaseTest {
 protected:
  template <typename Check>
  void ForEachSeed(uint64_t seeds, Check check) {
    for (uint64_t seed = 0; seed < test::Setting("ORTET_QUERY_SEEDS", seeds) && !HasFailure();
         ++seed) {
      SCOPED_TRACE(absl::StrCat("seed ", seed));
      WriteTxn txn = BeginWrite();
      for (const ObjectInfo& earlier : Must(txn.List())) Must(txn.Drop(earlier.name));
      check(txn, seed);
      Must(txn.Commit());
      test::ExpectSound(db());
    }
  }
};

void CheckRows(WriteTxn& txn, uint64_t seed) {
  RandomKeys random(seed);
  WriteTable table = Must(txn.OpenTable("table", {random.columns()}));
  std::map<std::string, PlainKey> rows;
  for (int n = 0; n < 400; ++n) {
    const PlainKey key = random.Key();
    Must(table.Put(rows.emplace(random.Encode(key), key).first->first, std::string(40, 'v')));
  }
  const bool has_ids =
      !random.columns().empty() && random.columns().back().type == ColumnType::kInt;
  for (int round = 0; round < 60; ++round) {
    const Conditions conditions(random);
    RowQuery<> query = conditions.AddTo(Select(table));
    const std::vector<KeyRange> ranges = Must(query.Ranges());
    std::optional<std::vector<uint64_t>> among;
    if (has_ids && random.Below(3) == 0) {
      among.emplace(random.Below(4));
      for (uint64_t& id : *among) id = (random.Below(2) == 0 ? 0 : 254) + random.Below(4);
      query = query.Among(*among);
    }
    std::vector<std::string> expected;
    for (const auto& row : rows) {
      const bool matches = conditions.Match(row.second);
      const auto is_id = [&](uint64_t id) { return row.second.back() == Plain(1.0 * id); };
      if (matches && (!among || std::ranges::any_of(*among, is_id))) expected.push_back(row.first);
      const auto holds_it = [&](const KeyRange& range) { return range.Contains(row.first); };
      ASSERT_TRUE(conditions.has_pattern() || std::ranges::count_if(ranges, holds_it) == matches)
          << Must(query.Explain());
    }
    ExpectSlice(
        random, query, expected, random.Encode(random.Key()),
        [](const RowQuery<>& all, const std::string& key) { return all.After(key); },
        [](const auto& row) { return std::string(row.key); });
  }
  const auto [doomed, erased] = EraseSome(random, table);
  EXPECT_EQ(erased, std::erase_if(rows, [&](auto& row) { return doomed.Match(row.second); }));
  EXPECT_EQ(Must(table.Count()), rows.size());
  for (const auto& row : rows) ASSERT_TRUE(Must(table.Get(row.first)));
}

template <typename Id>
void CheckPairs(WriteTxn& txn, uint64_t seed) {
  using Place = std::pair<std::string, Id>;
  RandomIndex<Id> data(txn, seed, 1000);
  RandomKeys& random = data.random;
  const auto matching = [&](const Conditions& conditions) {
    std::vector<Place> pairs;
    for (const auto& [bytes, key] : data.keys) {
      if (!conditions.Match(key.first)) continue;
      for (const Id& id : key.second) pairs.emplace_back(bytes, id);
    }
    return pairs;
  };
  for (int round = 0; round < 30; ++round) {
    const Conditions conditions(random);
    auto query = conditions.AddTo(Select<Id>(data.index));
    std::vector<Place> expected = matching(conditions);
    if (random.Below(3) == 0) {
      const std::vector<Id> among = data.SomeIds();
      query = query.Among(among);
      const std::set<Id> wanted(among.begin(), among.end());
      std::erase_if(expected, [&](const Place& pair) { return !wanted.contains(pair.second); });
    }
    ExpectSlice(
        random, query, expected, Place(random.Encode(random.Key()), data.AnyId(100)),
        [](const auto& all, const Place& pair) { return all.After(pair.first, pair.second); },
        [](const auto& pair) { return Place(pair.key, pair.id); });
  }
  const auto [doomed, erased] = EraseSome(random, data.index);
  EXPECT_EQ(erased, matching(doomed).size());
  EXPECT_EQ(Must(doomed.AddTo(Select<Id>(data.index)).Count()), 0);
}

template <typename Id>
std::vector<Id> Combine(const std::vector<Id>& left, const std::vector<Id>& right, bool unite) {
  std::vector<Id> ids;
  if (unite) {
    std::ranges::set_union(left, right, std::back_inserter(ids));
  } else {
    std::ranges::set_intersection(left, right, std::back_inserter(ids));
  }
  return ids;
}

template <typename Id>
IdSet<Id> RandomSet(RandomIndex<Id>& data, int depth, std::vector<Id>& ids) {
  RandomKeys& random = data.random;
  if (depth == 0 || random.Below(4) == 0) {
    const Conditions conditions(random);
    for (const auto& [bytes, key] : data.keys) {
      if (conditions.Match(key.first)) ids.insert(ids.end(), key.second.begin(), key.second.end());
    }
    std::ranges::stable_sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return IdSet<Id>(data.index, conditions.given);
  }
  const bool unite = random.Below(2) == 0;
  std::vector<IdSet<Id>> operands = {RandomSet(data, depth - 1, ids)};
  for (uint64_t n = random.Below(3); n > 0; --n) {
    std::vector<Id> more;
    operands.push_back(RandomSet(data, depth - 1, more));
    ids = Combine(ids, more, unite);
  }
  return unite ? IdSet<Id>::UnionOf(operands) : IdSet<Id>::IntersectionOf(operands);
}

template <typename Id, uint64_t kLargest>
void CheckSets(WriteTxn& txn, uint64_t seed) {
  RandomIndex<Id> data(txn, seed, kLargest);
  for (int round = 0; round < 20; ++round) {
    std::vector<Id> expected;
    IdQuery<Id> query = RandomSet(data, 2, expected);
    if (data.random.Below(4) == 0) {
      std::vector<Id> among = data.SomeIds();
      query = query.Among(among);
      std::ranges::sort(among);
      expected = Combine(expected, among, false);
    }
    ExpectSlice(
        data.random, query, expected, data.AnyId(3),
        [](const IdQuery<Id>& all, const Id& id) { return all.After(id); }, std::identity());
  }
}

TEST_F(RandomQueryTest, RowsAgreeWithAFilterAndRangesAreExact) { ForEachSeed(150, CheckRows); }

TEST_F(RandomQueryTest, PairsAgreeWithAFilter) {
  ForEachSeed(60, CheckPairs<uint64_t>);
  ForEachSeed(30, CheckPairs<std::string>);
}

TEST_F(RandomQueryTest, IntersectionsAndUnionsAgreeWithSortedVectors) {
  ForEachSeed(25, CheckSets<uint64_t, 8000>);
  ForEachSeed(10, CheckSets<std::string, 1500>);
}

}  // namespace
}  // namespace ortet::test
