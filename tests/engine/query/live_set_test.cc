// Queries that are read while their transaction writes, or after it has ended.
#include <array>
#include <random>
#include <set>
#include <string>

#include "absl/strings/str_format.h"
#include "ortet/ortet.h"
#include "tests/engine/fixture.h"

namespace ortet::test {
namespace {

using LiveSetTest = DatabaseTest;

// Between any two results it adds, removes, moves and rolls back, on both sides of the reader.
template <typename Id>
class Churn {
 public:
  Churn(WriteTxn& txn, uint64_t seed)
      : txn_(txn), index_(Must(Index<Key<int>, Id>("churned").Open(txn))), random_(seed) {
    for (int n = 0; n < 600; ++n) Add();
  }

  void Check() {
    const bool backward = Below(2) == 0;
    std::vector<Id> among;
    for (int number = 0; number < kIds; ++number) {
      if (number % 7 != 0) among.push_back(IdOf(number));
    }
    IdQuery<Id> query =
        Unite(Intersect(index_.Ids(Lt(20)), index_.Ids(Ge(20), Lt(38))), index_.Ids(Eq(39)));
    query = backward ? query.Among(among).Reverse() : query.Among(among);
    const int step = backward ? -1 : 1;
    int at = backward ? kIds : -1;
    const auto advance = [&] {
      at += step;
      while (at >= 0 && at < kIds && !IsMember(at)) at += step;
      return at >= 0 && at < kIds;
    };
    for (const absl::StatusOr<Id>& id : query) {
      ASSERT_TRUE(advance());
      ASSERT_EQ(id.value(), IdOf(at));
      for (int writes = Below(6); writes > 0; --writes) Write();
    }
    EXPECT_FALSE(advance());
  }

 private:
  static constexpr int kIds = 300;
  static constexpr int kKeys = 40;
  using Model = std::array<std::set<int>, kIds>;  // The keys of each id.

  static Id IdOf(int number) {
    if constexpr (std::is_same_v<Id, uint64_t>) {
      return number;
    } else {
      return absl::StrFormat("%03d", number);
    }
  }

  int Below(int bound) { return static_cast<int>(random_() % bound); }

  bool IsMember(int number) const {
    const std::set<int>& keys = model_[number];
    const auto has = [&](int low, int high) {
      return keys.lower_bound(low) != keys.lower_bound(high);
    };
    return number % 7 != 0 && ((has(0, 20) && has(20, 38)) || has(39, 40));
  }

  void Add() {
    const int number = Below(kIds);
    Must(index_.Add(*model_[number].insert(Below(kKeys)).first, IdOf(number)));
  }

  void Write() {
    const int choice = Below(40);
    if (choice < 20) {
      Add();
    } else if (choice < 35) {
      const int number = Below(kIds);
      if (model_[number].empty()) return;
      Must(index_.Remove(model_[number].extract(model_[number].begin()).value(), IdOf(number)));
    } else if (choice == 35) {
      const int key = Below(kKeys);
      Must(index_.EraseWhere(Eq(key)));
      for (std::set<int>& keys : model_) keys.erase(key);
    } else if (choice < 38) {
      saved_.emplace_back(Must(txn_.SetSavepoint()), model_);
    } else if (!saved_.empty()) {
      Must(txn_.RollBackTo(saved_.back().first));
      Must(txn_.Release(saved_.back().first));
      model_ = saved_.back().second;
      saved_.pop_back();
    }
  }

  WriteTxn& txn_;
  typename Index<Key<int>, Id>::Writer index_;
  std::mt19937 random_;
  Model model_;
  std::vector<std::pair<Savepoint, Model>> saved_;
};

TEST_F(LiveSetTest, ASetContinuesExactlyAfterWrites) {
  for (uint64_t seed = 0; seed < 40 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    WriteTxn txn = BeginWrite();
    if (seed % 2 == 0) {
      Churn<uint64_t>(txn, seed).Check();
    } else {
      Churn<std::string>(txn, seed).Check();
    }
  }
}

// Listing the keys again at each step would not finish.
TEST_F(LiveSetTest, ASetOfManyKeysFollowsAWriteAtEachStep) {
  constexpr int kKeys = 60'000;
  WriteTxn txn = BeginWrite();
  auto index = Must(Index<Key<int>>("index").Open(txn));
  for (int key = 0; key < kKeys; ++key) Must(index.Add(key, 3 * key));
  uint64_t expected = 0;
  for (const absl::StatusOr<uint64_t>& id : index.Ids(Ge(0))) {
    ASSERT_EQ(id.value(), expected);
    const int key = static_cast<int>(*id / 3);
    const Savepoint savepoint = Must(txn.SetSavepoint());
    Must(index.Remove(key + 1, 3 * key + 3));
    Must(txn.RollBackTo(savepoint));
    Must(txn.Release(savepoint));
    if (*id % 3 == 0) Must(index.Add(kKeys + key, *id + 1));
    expected += *id % 3 + 1;
  }
  EXPECT_EQ(expected, 3 * kKeys);
}

TEST_F(LiveSetTest, ALimitCountsOnlyWhatWasGiven) {
  WriteTxn txn = BeginWrite();
  auto index = Must(Index<Key<int>>("index").Open(txn));
  for (uint64_t id = 0; id < 100; ++id) Must(index.Add(0, id));
  std::vector<uint64_t> seen;
  Must(index.Ids().After(9).Offset(2).Limit(3).ForEach([&](uint64_t id) {
    seen.push_back(id);
    return index.Remove(0, id + 1);
  }));
  EXPECT_EQ(seen, (std::vector<uint64_t>{12, 14, 16}));
}

TEST_F(LiveSetTest, ASetStopsOnceAnyOfItsTransactionsOrIndexesIsGone) {
  constexpr Index<Key<int>> kIndex("index");
  WriteTxn txn = BeginWrite();
  for (uint64_t id = 0; id < 100; ++id) Must(Must(kIndex.Open(txn)).Add(0, id));
  Must(txn.Commit());
  for (int gone = 0; gone < 3; ++gone) {
    ReadTxn snapshot = BeginRead();
    txn = BeginWrite();
    const IdSet<> written = Must(kIndex.Open(txn)).Ids();
    auto alone = written.begin();
    auto both = Intersect(Must(kIndex.Open(snapshot)).Ids(), written).begin();
    EXPECT_EQ((++both)->value(), 1);
    if (gone == 0) snapshot.Abort();
    if (gone == 1) txn.Abort();
    if (gone == 2) Must(txn.Drop("index"));
    EXPECT_TRUE(absl::IsFailedPrecondition((++both)->status()));
    EXPECT_EQ((++alone)->ok(), gone == 0);
    txn.Abort();
  }
}

}  // namespace
}  // namespace ortet::test
