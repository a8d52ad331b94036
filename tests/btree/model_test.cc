// Random changes to a table and to both kinds of index, with no engine above them, against maps.
#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "btree/compact/sweep.h"
#include "btree/compact/tree_builder.h"
#include "btree/ids/byte_set.h"
#include "btree/ids/integer_set.h"
#include "btree/walk/walker.h"
#include "pager/pager.h"
#include "pager/pages/copied_pages.h"
#include "pager/survey.h"

namespace ortet::btree {
namespace {

struct Content {
  std::map<std::string, std::string> rows;
  std::map<std::string, std::set<uint64_t>> integers;
  std::map<std::string, std::set<std::string>> strings;

  bool operator==(const Content&) const = default;
};

enum TreeName { kTable, kIntegerIndex, kStringIndex };
constexpr std::array<TreeIdentity, 3> kTrees = {{{PageKind::kRows, 1},
                                                 {PageKind::kIndex, 2, PageKind::kIdBlocks},
                                                 {PageKind::kIndex, 3, PageKind::kByteIds}}};
using Roots = std::array<Subtree, kTrees.size()>;

// What the walker finds in a commit. The test fails on any damage that it reports, and unless each
// page has just one owner: a tree or the pager.
class Census final : PageReader, Visitor {
 public:
  Census(const pager::Snapshot& snapshot, const Roots& roots) : snapshot_(snapshot) {
    for (size_t i = 0; i < roots.size(); ++i) {
      Walker(*this, kTrees[i], *this, RowParts::kKeysAndValues).Walk(roots[i]);
    }
    tree_pages = claimed_.size();
    pager::ListPagerPages(
        pager::FilesOf(snapshot), pager::StateOf(snapshot),
        [&](pager::PageRun run, pager::PageUse) { EXPECT_TRUE(Claim(run.first, run.count)); },
        [](const pager::Error& error) { ADD_FAILURE() << error.what(); });
    EXPECT_EQ(claimed_.size(), page_count());
  }

  Content content;
  uint64_t tree_pages = 0;

 private:
  bool Claim(uint64_t first, uint64_t count) {
    const size_t before = claimed_.size();
    claimed_.insert_range(std::views::iota(first, first + count));
    return claimed_.size() == before + count;
  }

  uint64_t page_count() const override { return pager::StateOf(snapshot_).page_count; }
  pager::TxnId commit() const override { return snapshot_.id(); }
  void Read(PageNumber first, std::span<Page> copies) const override {
    pager::ReadPages(pager::FilesOf(snapshot_), first, copies);
  }

  bool ClaimNode(PageNumber page) override { return Claim(Number(page), 1); }
  bool ClaimExtent(const ExtentRef& ref) override { return Claim(Number(ref.first), ref.pages()); }
  void OnDamage(Damage damage) override { ADD_FAILURE() << damage.message; }
  void OnValue(std::string_view key, std::string_view value) override {
    content.rows.emplace(key, value);
  }
  void OnIds(std::string_view key, std::span<const uint64_t> ids) override {
    content.integers[std::string(key)].insert_range(ids);
  }
  void OnId(std::string_view key, std::string_view id) override {
    content.strings[std::string(key)].emplace(id);
  }

  const pager::Snapshot& snapshot_;
  std::set<uint64_t> claimed_;
};

// Keys are drawn from a few families: dense numbers, numbers that tie far into the key, and
// `long_percent` that straddle the size at which a key moves to an extent.
struct Profile {
  uint64_t keys;
  uint64_t long_percent;
  uint64_t longest_value;
};

class TreeModelTest : public testing::TestWithParam<uint64_t> {
 protected:
  void Run(const Profile& profile, int transactions, int steps) {
    profile_ = profile;
    for (int i = 0; i < transactions && !HasFailure(); ++i) {
      SCOPED_TRACE(i);
      Transact([&] {
        if (i % 4 == 3) CopyTrees();
        for (int step = 0; step < steps; ++step) TakeStep();
        if (i % 3 == 2) CompactTrees();
        ExpectReadsAgree();
      });
    }
    Transact([&] {
      for (Writer& writer : writers_) writer.EraseRange({}, std::nullopt);
      model_ = {};
    });
    EXPECT_EQ(tree_pages_, 0);
  }

 private:
  uint64_t Below(uint64_t bound) { return random_() % bound; }
  bool Percent(uint64_t chance) { return Below(100) < chance; }
  uint64_t Skewed(uint64_t bound) { return Below(1 + Below(1 + Below(bound))); }

  std::string KeyOf(uint64_t n) const {
    const std::string number(BlockKey(n).view());
    if (n / 64 * 37 % 100 < profile_.long_percent) {
      return std::string(kMaxShortKey - 12 + n / 64 % 16, 'l') + number;
    }
    if (n / 512 % 3 == 0) return number.substr(4);
    if (n / 512 % 3 == 1) return std::string(1, "abc"[n % 3]) + "/tied/far/in/" + number;
    return std::to_string(n).append(n % 3, '\0');
  }
  std::string AnyKey() { return Percent(1) ? "" : KeyOf(Below(profile_.keys)); }
  std::string IndexKey() { return Percent(70) ? KeyOf(Below(4) * 500) : AnyKey(); }
  std::string AnyValue() {
    const uint64_t size =
        Percent(2) ? kMaxInlineValue - 2 + Below(5) : Skewed(profile_.longest_value);
    std::string value = std::to_string(random_());
    value.resize(size, static_cast<char>(random_()));
    return value;
  }
  uint64_t AnyId() { return Percent(80) ? Below(20'000) : random_() >> Below(64); }

  Roots CurrentRoots() const {
    return {writers_[0].root(), writers_[1].root(), writers_[2].root()};
  }
  void ResetWriters(const Roots& roots) {
    for (size_t i = 0; i < roots.size(); ++i) {
      writers_[i].Reset(*txn_, kTrees[i].kind, roots[i], kTrees[i].id);
    }
  }
  void WriteTrees() {
    Roots roots = CurrentRoots();
    for (Subtree& root : roots) WriteTree(*txn_, root);
    ResetWriters(roots);
  }

  void Transact(const std::function<void()>& change) {
    txn_ = pager_->BeginWrite();
    ResetWriters(CurrentRoots());
    change();
    WriteTrees();
    txn_->EndOperation();
    pager::Root root{};
    Store(root.data(), txn_->id());
    txn_->Commit(root, std::nullopt, Durability::kDeferred);
    txn_.reset();

    const pager::Snapshot snapshot = pager_->BeginRead();
    const Census census(snapshot, CurrentRoots());
    EXPECT_TRUE(census.content == model_);
    tree_pages_ = census.tree_pages;
  }

  void TakeStep() {
    if (Percent(2)) return ChangeUnderSavepoint();
    if (Percent(3)) return WriteTrees();
    if (Percent(2)) return ExpectReadsAgree();
    ChangeAtRandom();
  }

  void ChangeAtRandom() {
    static constexpr std::array kChanges = {
        &TreeModelTest::PutRows,       &TreeModelTest::AppendRows,     &TreeModelTest::MergeRows,
        &TreeModelTest::EraseRows,     &TreeModelTest::EraseSomeRange, &TreeModelTest::AddIntegers,
        &TreeModelTest::MergeIntegers, &TreeModelTest::RemoveIntegers, &TreeModelTest::AddStrings,
        &TreeModelTest::RemoveStrings};
    (this->*kChanges[Below(kChanges.size())])();
    txn_->EndOperation();
  }

  void ChangeUnderSavepoint() {
    const Roots roots = CurrentRoots();
    const Content before = model_;
    const auto savepoint = txn_->SetSavepoint();
    ResetWriters(roots);
    for (uint64_t left = Below(8); left > 0; --left) ChangeAtRandom();
    if (Percent(30)) WriteTrees();
    if (Percent(60)) {
      txn_->RollBackTo(savepoint);
      ResetWriters(roots);
      model_ = before;
    }
    txn_->Release(savepoint);
  }

  void PutRows() {
    for (uint64_t left = Skewed(300); left > 0; --left) {
      const std::string key = AnyKey();
      writers_[kTable].Put(key, model_.rows[key] = AnyValue());
    }
  }

  void AppendRows() {
    Writer& table = writers_[kTable];
    const bool empty_values = Percent(30);  // These make the leaves with the most entries.
    for (uint64_t left = Skewed(1500); left > 0; --left) {
      const std::string key = "z" + std::string(BlockKey(++appended_).view());
      const std::string& value = model_.rows[key] = empty_values ? "" : AnyValue();
      if (table.TryAppend(key, value)) continue;
      ASSERT_FALSE(table.Seek(key));
      ASSERT_TRUE(table.AtEnd());
      table.Insert(key, value);
      table.ExpectAppends();
    }
  }

  void MergeRows() {
    std::map<std::string, std::string> sorted;
    const uint64_t stride = 1 + Skewed(30);
    for (uint64_t n = Below(profile_.keys), left = Skewed(1500); left > 0; --left, n += stride) {
      sorted[KeyOf(n % profile_.keys)] = AnyValue();
    }
    std::vector<Entry> rows;
    for (const auto& [key, value] : sorted) {
      rows.push_back({key, value});
      model_.rows[key] = value;
    }
    for (std::span rest = rows; !rest.empty();) rest = rest.subspan(writers_[kTable].PutSome(rest));
  }

  void EraseRows() {
    for (uint64_t n = Below(profile_.keys), left = Skewed(1500); left > 0; --left, ++n) {
      ASSERT_EQ(writers_[kTable].Erase(KeyOf(n)), model_.rows.erase(KeyOf(n)) == 1);
    }
  }

  void EraseSomeRange() {
    if (Percent(80)) return EraseRangeOf(kTable, model_.rows);
    if (Percent(50)) return EraseRangeOf(kIntegerIndex, model_.integers);
    EraseRangeOf(kStringIndex, model_.strings);
  }

  void EraseRangeOf(TreeName tree, auto& map) {
    const std::string begin = AnyKey();
    const auto first = map.lower_bound(begin);
    const auto last = std::ranges::next(first, Skewed(1 + map.size()), map.end());
    const auto end = last == map.end() ? std::nullopt : std::optional(last->first);
    EXPECT_EQ(writers_[tree].EraseRange(begin, end).count, std::distance(first, last));
    map.erase(first, last);
  }

  void AddIntegers() {
    const std::string key = IndexKey();
    const bool ascending = Percent(30);
    for (uint64_t id = AnyId(), left = Skewed(1000); left > 0; --left) {
      id = ascending ? id + Skewed(300) : AnyId();
      ASSERT_EQ(IntegerSet::Add(writers_[kIntegerIndex], key, id),
                model_.integers[key].insert(id).second);
    }
  }

  void MergeIntegers() {
    const std::string key = IndexKey();
    std::set<uint64_t> sorted;
    const uint64_t spread = uint64_t{2} << Skewed(40);
    for (uint64_t id = AnyId(), left = 1 + Skewed(3000); left > 0; --left) {
      sorted.insert(id += Below(spread));
    }
    model_.integers[key].insert_range(sorted);
    const std::vector ids(sorted.begin(), sorted.end());
    for (std::span rest = ids; !rest.empty();) {
      rest = rest.subspan(IntegerSet::AddSome(writers_[kIntegerIndex], key, rest));
    }
  }

  void AddStrings() {
    const std::string key = IndexKey();
    for (uint64_t left = Skewed(400); left > 0; --left) {
      const std::string id = AnyKey();
      ASSERT_EQ(ByteSet::Add(writers_[kStringIndex], key, id),
                model_.strings[key].insert(id).second);
    }
  }

  void RemoveIntegers() { RemoveIds<IntegerSet>(kIntegerIndex, model_.integers); }
  void RemoveStrings() { RemoveIds<ByteSet>(kStringIndex, model_.strings); }

  template <typename Set>
  void RemoveIds(TreeName tree, auto& map) {
    const auto entry = map.lower_bound(IndexKey());
    if (entry == map.end()) return;
    auto& [key, ids] = *entry;
    const uint64_t percent = Percent(20) ? 100 : Below(100);
    for (const auto& id : std::vector(ids.begin(), ids.end())) {
      if (!Percent(percent)) continue;
      ASSERT_TRUE(Set::Remove(writers_[tree], key, id));
      ASSERT_FALSE(Percent(10) && Set::Remove(writers_[tree], key, id));
      ids.erase(id);
    }
    if (ids.empty()) map.erase(entry);
  }

  // In small steps, with other changes in between.
  void CompactTrees() {
    const ShouldMove every_third = [](PageNumber page, uint64_t) { return Number(page) % 3 == 0; };
    for (Writer& writer : writers_) {
      for (const bool packing : {true, false}) {
        Bookmark at;
        for (bool done = false; !done;) {
          if (Percent(10)) ChangeAtRandom();
          WriteTrees();
          Effort effort(pager::kPageSize * (1 + Below(60)));
          done = packing ? Pack(writer, at, effort) : Relocate(writer, at, effort, every_third);
        }
      }
    }
    WriteTrees();
  }

  // Call first in a transaction, while the trees are those of the last commit.
  void CopyTrees() {
    const pager::Snapshot snapshot = pager_->BeginRead();
    const pager::CopiedPages pages(snapshot.pages());
    Roots roots = CurrentRoots();
    for (size_t i = 0; i < roots.size(); ++i) {
      TreeBuilder builder(*txn_, kTrees[i].kind, kTrees[i].id);
      builder.AddAll({&pages, kTrees[i].kind, roots[i]});
      ReleaseTree(*txn_, kTrees[i].kind, std::exchange(roots[i], builder.Finish()));
    }
    ResetWriters(roots);
  }

  void ExpectReadsAgree() {
    ExpectScansAgree();
    ExpectSeeksAgree();
    ExpectSetsAgree<IntegerSet>(kIntegerIndex, model_.integers, [&] { return AnyId(); });
    ExpectSetsAgree<ByteSet>(kStringIndex, model_.strings, [&] { return AnyKey(); });
  }

  void ExpectScansAgree() {
    Cursor cursor(writers_[kTable].tree());
    KeyBuffer buffer;
    cursor.Seek({});
    for (const auto& [key, value] : model_.rows) {
      ASSERT_TRUE(cursor.Settle() && cursor.Key(buffer) == key && cursor.Value() == value);
      cursor.Skip(1);
    }
    ASSERT_FALSE(cursor.Settle());
    cursor.SeekEnd();
    for (const std::string& key : model_.rows | std::views::keys | std::views::reverse) {
      ASSERT_TRUE(cursor.Retreat() && cursor.Key(buffer) == key);
    }
    ASSERT_FALSE(cursor.Retreat());
  }

  void ExpectSeeksAgree() {
    const Tree& tree = writers_[kTable].tree();
    const auto all =
        model_.rows | std::views::keys | std::ranges::to<std::vector<std::string_view>>();
    const auto rank_of = [&](std::string_view key) {
      return std::ranges::lower_bound(all, key) - all.begin();
    };
    std::vector<std::string> keys(70);
    std::ranges::generate(keys, [&] { return AnyKey(); });
    std::vector<std::optional<std::string_view>> values(keys.size());
    FindMany(tree, std::vector<std::string_view>(keys.begin(), keys.end()), values);

    Cursor cursor(tree);
    cursor.SeekEnd();
    KeyBuffer buffer;
    for (const auto& [key, value] : std::views::zip(keys, values)) {
      const bool present = model_.rows.contains(key);
      ASSERT_EQ(value, present ? std::optional(model_.rows.at(key)) : std::nullopt);
      const std::string_view found = Find(tree, key);
      ASSERT_EQ(found.data() != nullptr ? std::optional(found) : std::nullopt, value);
      ASSERT_EQ(Percent(50) ? cursor.Seek(key) : cursor.SeekNearby(key), present);
      ASSERT_EQ(cursor.TotalBefore().count, rank_of(key));
      const std::string end = AnyKey();
      ASSERT_EQ(TotalInRange(tree, key, end).count,
                std::max<int64_t>(rank_of(end) - rank_of(key), 0));
      if (all.empty()) continue;
      const uint64_t rank = Below(all.size());
      ASSERT_EQ(cursor.SeekUnit(&Subtree::count, rank), 0);
      ASSERT_EQ(cursor.Key(buffer), all[rank]);
    }
  }

  template <typename Set>
  void ExpectSetsAgree(TreeName name, const auto& map, auto any_id) {
    const Tree& tree = writers_[name].tree();
    uint64_t weight = 0;
    for (const auto& [key, ids] : map) {
      ASSERT_EQ(TotalInRange(tree, {}, key).weight, weight);
      weight += ids.size();
      Set set(*tree.pages, Find(tree, key));
      ASSERT_EQ(set.count(), ids.size());
      const auto id = any_id();
      ASSERT_EQ(set.Contains(id), ids.contains(id));
      ASSERT_EQ(set.CountBelow(id), std::distance(ids.begin(), ids.lower_bound(id)));
      const uint64_t rank = Below(ids.size());
      ASSERT_EQ(set.Nth(rank), *std::next(ids.begin(), rank));
    }
    ASSERT_EQ(tree.root.count, map.size());
    ASSERT_EQ(tree.root.weight, weight);
  }

  const TrustedFiles trusted_;
  std::mt19937_64 random_{GetParam()};
  Profile profile_{};
  Content model_;
  uint64_t appended_ = 0;
  uint64_t tree_pages_ = 0;
  std::shared_ptr<pager::Pager> pager_ = pager::Pager::OpenInMemory({}, nullptr);
  std::unique_ptr<pager::Transaction> txn_;
  std::array<Writer, kTrees.size()> writers_;
};

TEST_P(TreeModelTest, SmallTreesAgreeWithTheModel) { Run({1600, 5, 60}, 60, 6); }
TEST_P(TreeModelTest, DeepTreesAgreeWithTheModel) { Run({40'000, 2, 900}, 8, 150); }
TEST_P(TreeModelTest, LongKeysAndValuesAgreeWithTheModel) { Run({3000, 80, 12'000}, 8, 60); }

INSTANTIATE_TEST_SUITE_P(Seeds, TreeModelTest, testing::Values(1, 2, 3, 4));

// Splits, joins, merges and packs at two levels.
void* ReshapeATree(void* /*unused*/) {
  const auto pager = pager::Pager::OpenInMemory({}, nullptr);
  const auto txn = pager->BeginWrite();
  Writer writer(*txn, PageKind::kRows, {}, 1);
  const std::string value(300, 'v');
  std::vector<std::string> keys;
  keys.reserve(8000);
  for (uint64_t i = 0; i < 8000; ++i) keys.emplace_back(BlockKey(i).view());
  for (uint64_t i = 0; i < 4000; ++i) writer.Put(keys[i * 2477 % 4000 * 2], value);
  std::vector<Entry> rows;
  rows.reserve(keys.size());
  for (const std::string& key : keys) rows.push_back({key, value});
  for (std::span rest = rows; !rest.empty();) rest = rest.subspan(writer.PutSome(rest));
  for (uint64_t i = 0; i < 7000; ++i) writer.Erase(keys[i * 2477 % 8000]);
  Bookmark at;
  Effort effort(UINT64_MAX);
  EXPECT_TRUE(Pack(writer, at, effort));
  EXPECT_EQ(writer.root().count, 1000);
  return nullptr;
}

TEST(StackTest, WritesFitASmallThreadsStack) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "sanitizers enlarge every frame";
#endif
  pthread_attr_t attributes;
  ASSERT_EQ(pthread_attr_init(&attributes), 0);
  const size_t stack_size = std::max<size_t>(48 << 10, PTHREAD_STACK_MIN);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, stack_size), 0);
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, ReshapeATree, nullptr), 0);
  EXPECT_EQ(pthread_join(thread, nullptr), 0);
  pthread_attr_destroy(&attributes);
}

}  // namespace
}  // namespace ortet::btree
