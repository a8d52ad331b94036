#include "ortet/query.h"

#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/engine/file_content.h"
#include "tests/engine/fixture.h"

namespace ortet::test {
namespace {

using testing::HasSubstr;
using Keys = std::vector<std::string>;

static_assert(std::ranges::input_range<RowQuery<>>);
static_assert(std::ranges::input_range<const IdSet<>>);

Keys KeysOf(const RowQuery<>& query) {
  Keys keys;
  Must(query.ForEach([&](const auto& row) { keys.emplace_back(row.key); }));
  return keys;
}

class QueryTest : public DatabaseTest {
 protected:
  // So that the check sees what was written, unless the test has ended the transaction.
  void TearDown() override {
    if (txn_.List().ok()) Must(txn_.Commit());
    DatabaseTest::TearDown();
  }

  WriteTable TableOf(const Keys& keys, const Columns& columns = {}) {
    WriteTable table = Must(txn_.OpenTable(absl::StrCat("t", ++tables_), {columns}));
    for (const std::string& key : keys) Must(table.Put(key, ""));
    return table;
  }

  bool Matches(const std::string& key, const Condition& condition) {
    return Must(Select(TableOf({key})).Where(condition).Count()) == 1;
  }

  std::string Refusal(const Columns& columns, const Condition& condition) {
    const absl::Status status = Select(TableOf({}, columns)).Where(condition).begin()->status();
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
    return std::string(status.message());
  }

  WriteTxn txn_ = BeginWrite();
  int tables_ = 0;
};

TEST_F(QueryTest, AnUnderscoreIsOneCharacterOrOneStrayByte) {
  EXPECT_TRUE(Matches("a😀b", Like("a_b")));
  EXPECT_FALSE(Matches("a😀b", Like("a__b")));
  EXPECT_FALSE(Matches("é", Like("%__")));
  EXPECT_TRUE(Matches("\xFF\xC3", Like("__")));
  EXPECT_TRUE(Matches("\xFF\xFFz", ILike("\xFF%Z")));
  EXPECT_TRUE(Matches("a_", Like("a\\_")));
  EXPECT_FALSE(Matches("ab", Like("a\\_")));
}

TEST_F(QueryTest, ILikeFoldsCaseInFull) {
  EXPECT_TRUE(Matches("ΟΔΌΣ", ILike("οδός")));
  EXPECT_TRUE(Matches("МОСКВА-река", ILike("москва%")));
  EXPECT_TRUE(Matches("𐐀", ILike("𐐨")));
  EXPECT_TRUE(Matches("Straße", ILike("STRASSE")));
  EXPECT_TRUE(Matches("STRASSE", ILike("straße")));
  EXPECT_TRUE(Matches("Straße", ILike("stra_e")));
  EXPECT_FALSE(Matches("Straße", ILike("stra__e")));
  EXPECT_TRUE(Matches("ﬃx", ILike("FF%")));
  EXPECT_FALSE(Matches("e", ILike("é")));
  EXPECT_FALSE(Matches("A", Like("a")));
}

// Trying each placement of each `%` would not end.
TEST_F(QueryTest, APatternOfManyWildcardsEnds) {
  std::string pattern;
  while (pattern.size() < kMaxPatternSize - 4) pattern += "%a_";
  const std::string key(100'000, 'a');
  EXPECT_FALSE(Matches(key, Like(pattern + "%b")));
  EXPECT_TRUE(Matches(key + "B", ILike(pattern + "%b")));
}

// Short runs and long ones are found in different ways, which repeating each piece sets apart.
TEST_F(QueryTest, LongRunsOfAPatternMatchAsShortOnesDo) {
  std::mt19937 random(3);
  int matched = 0;
  for (int round = 0; round < 100; ++round) {
    const std::array<std::string, 4> letters = {"a", "a", "É", "😀"};
    std::string key, pattern = "%";
    for (int n = 0; n < 300; ++n) {
      const std::string& letter = letters[random() % letters.size()];
      key += letter;
      if (n >= 40 && n < 240) pattern += random() % 3 == 0 ? "_" : letter;
    }
    const bool spoiled = random() % 2 == 0;
    const bool anchored = random() % 3 == 0;
    pattern += spoiled ? "b" : "_";
    pattern += anchored ? std::string(59, '_') : "%";
    ASSERT_EQ(Matches(key, Like(pattern)), !spoiled);
    ASSERT_EQ(Matches(key + "a", ILike(pattern)), !spoiled && !anchored);
    matched += spoiled ? 0 : 1;
  }
  EXPECT_GT(matched, 30);
  EXPECT_TRUE(Matches("x" + std::string(40, 'S') + "ßy", ILike("%" + std::string(40, 's') + "_y")));
  EXPECT_FALSE(
      Matches("x" + std::string(40, 'S') + "ßy", ILike("%x" + std::string(41, 's') + "_y")));
}

TEST_F(QueryTest, FiltersByIdAddUp) {
  WriteIndex index = Must(txn_.OpenIndex("index"));
  for (uint64_t id = 0; id < 5; ++id) Must(index.Add("key", id));
  EXPECT_THAT(Must(IdSet<>(index).Among({3, 1, 2}).Among({4, 3}).ToVector()),
              testing::ElementsAre(3));
  EXPECT_EQ(Must(Select(index).Among({1}).Among({2}).Count()), 0);
}

TEST_F(QueryTest, ALiteralPrefixNarrowsTheScan) {
  const auto query = Select(TableOf({"Ab", "ab", "abc", "abd", "ac", "b", "Я", "я", "ё"}));
  const auto explain = [&](const Condition& like) { return Must(query.Where(like).Explain()); };
  EXPECT_EQ(explain(Like("ab%")), "scan \"t1\" like \"ab%\": 3 rows in 1 range\n");
  EXPECT_THAT(explain(Like("ab_")), HasSubstr("3 rows in 1 range\nfilter by pattern\n"));
  EXPECT_THAT(explain(ILike("aB%")), HasSubstr(": 4 rows in"));
  EXPECT_THAT(explain(ILike("Я%")), HasSubstr(": 2 rows in"));
}

TEST_F(QueryTest, AShortConstantComparesTheLeadingColumns) {
  using Score = Key<Desc<int>, std::string>;
  const Keys keys = {Score::Encode({39, ""}), Score::Encode({38, "ada"}), Score::Encode({38, "bo"}),
                     Score::Encode({37, "cy"})};
  const auto all = Select(TableOf(keys, Score::columns()));
  EXPECT_EQ(KeysOf(all.Where(Eq(38))), (Keys{keys[1], keys[2]}));
  EXPECT_EQ(KeysOf(all.Where(Gt(38))), Keys{keys[0]});
  EXPECT_EQ(KeysOf(all.Where(Gt(38, "ada"))), (Keys{keys[0], keys[2]}));
  EXPECT_EQ(KeysOf(all.Where(Lt(37.5))), Keys{keys[3]});
  EXPECT_EQ(KeysOf(all.Where(In({std::tuple(38, "bo"), std::tuple(39, "x")}))), Keys{keys[2]});
  EXPECT_EQ(KeysOf(all.Where(In(std::vector<int>()))), Keys());
  EXPECT_EQ(KeysOf(all.Limit(0)), Keys());
  EXPECT_EQ(KeysOf(all.Offset(1).Limit(UINT64_MAX)).size(), 3);
}

TEST_F(QueryTest, BoolUuidAndTupleColumnsCompareToo) {
  using Mixed = Key<bool, Desc<Uuid>, std::tuple<int, std::optional<int>>>;
  const Uuid low, high = {{1}};
  const Keys keys = {Mixed::Encode({false, low, std::tuple(1, 1)}),
                     Mixed::Encode({true, high, std::tuple(1, std::nullopt)}),
                     Mixed::Encode({true, low, std::tuple(2, 0)})};
  const auto all = Select(TableOf(keys, Mixed::columns()));
  EXPECT_EQ(KeysOf(all.Where(Le(true, low))), (Keys{keys[0], keys[2]}));
  EXPECT_EQ(KeysOf(all.Where(Gt(true, high, std::tuple(1)))), Keys{keys[1]});
  EXPECT_EQ(KeysOf(all.Where(Eq(true, high, std::tuple(1)))), Keys());
}

TEST_F(QueryTest, AConditionThatDoesNotSuitTheKeyIsRefused) {
  const Columns ints = {{ColumnType::kInt}};
  EXPECT_EQ(Refusal(ints, Eq("38")),
            "\"t1\": the constant does not fit (int): column 1: expected int, found string");
  EXPECT_THAT(Refusal(ints, Lt(1, 2)), HasSubstr("2 columns is longer than the key (int)"));
  EXPECT_THAT(Refusal(ints, Like("3%")), HasSubstr("needs a first column of text"));
  EXPECT_THAT(Refusal(ints, {Op::kLt, {}}), HasSubstr("lt takes one constant"));
  EXPECT_THAT(Refusal({}, Eq(38)), HasSubstr("must be one string"));
  EXPECT_THAT(Refusal({}, Like("a\\")), HasSubstr("may not end in its escape"));
  EXPECT_THAT(Refusal({}, Like(std::string(kMaxPatternSize + 1, '_'))),
              HasSubstr("over the limit"));
  EXPECT_THAT(Refusal(Columns(200), {Op::kNe, {Constant(200, 1)}}), HasSubstr("at most 16"));
  EXPECT_THAT(Select(TableOf({})).Among({1}).Count().status().ToString(), HasSubstr("is an int"));
  const WriteIndex index = Must(txn_.OpenIndex("index"));
  EXPECT_FALSE(IdSet<std::string>(index).Count().ok());
  EXPECT_FALSE(Select<std::string>(index).Count().ok());
  EXPECT_FALSE(IdSet<>::IntersectionOf({}).Count().ok());
  EXPECT_EQ(Must(IdSet<>::UnionOf({}).Count()), 0);
}

TEST_F(QueryTest, ResultsWorkWithViewsAndFollowWrites) {
  WriteTable table = TableOf({"a", "bb", "c", "dd", "ee"});
  Keys seen;
  for (const std::string& key :
       Select(table).Reverse() | std::views::transform([](const auto& row) {
         return std::string(row.value().key);
       }) | std::views::take(3)) {
    seen.push_back(key);
    Must(table.Erase(key));
    Must(table.Erase("c"));
  }
  EXPECT_EQ(seen, (Keys{"ee", "dd", "bb"}));
  EXPECT_EQ(std::ranges::distance(Select(table)), 1);
}

TEST_F(QueryTest, ResultsEndInAnErrorOnceTheTransactionHas) {
  const auto query = Select(TableOf({"a", "b", "c"}));
  auto row = query.begin();
  EXPECT_EQ(query.ForEach([](const auto&) { return absl::CancelledError(); }),
            absl::CancelledError());
  txn_.Abort();
  EXPECT_EQ((++row)->status().code(), absl::StatusCode::kFailedPrecondition);
  EXPECT_TRUE(++row == query.end());
  EXPECT_FALSE(query.Limit(0).Count().ok());
}

TEST_F(QueryTest, TheSmallestCountDrivesAnIntersection) {
  WriteIndex index = Must(txn_.OpenIndex("tags"));
  for (uint64_t id = 0; id < 200'000; ++id) {
    Must(index.Add(absl::StrCat("mod", id % 3), id));
    if (id % 2 == 0) Must(index.Add("even", id));
    if (id % 1001 == 0) Must(index.Add("rare", id));
  }
  const IdSet<> even(index, {Eq("even")}), rare(index, {Eq("rare")}),
      two(index, {In({"mod0", "mod1"})});
  EXPECT_EQ(Must(Intersect(two, Intersect(even, Unite(rare, rare))).Explain()),
            "intersection: at most 400 ids\n"
            "  drive from union: at most 400 ids\n"
            "    \"tags\" eq \"rare\": 200 ids under 1 key\n"
            "    \"tags\" eq \"rare\": 200 ids under 1 key\n"
            "  probe \"tags\" eq \"even\": 100000 ids under 1 key\n"
            "  probe \"tags\" in [\"mod0\", \"mod1\"]: 133334 ids under 2 keys\n");
  EXPECT_EQ(Must(Intersect(even, rare).Count()), 100);
  EXPECT_EQ(Must(Intersect(even, two).Count()), 66'667);
  EXPECT_EQ(Must(Unite(even, two).ToVector()).size(), 166'667);
}

// Damage shows what a query reads: it fails if, and only if, it touches a damaged page.
class DamagedQueryTest : public DatabaseTest {
 protected:
  static constexpr size_t kPageSize = 4096;

  void TearDown() override {
    Damage([](size_t, std::string_view) { return false; });
    DatabaseTest::TearDown();
  }

  template <typename Choose>
  void Damage(Choose choose) {
    Close();
    if (sound_.empty()) sound_ = test::FileContent(path());
    std::string file = sound_;
    for (size_t at = 0; at < file.size(); at += kPageSize) {
      if (choose(at / kPageSize, std::string_view(sound_).substr(at, kPageSize)))
        file[at + 100] ^= 1;
    }
    std::ofstream(path()) << file;
    options_.read_only = true;
  }

  std::string sound_;
};

TEST_F(DamagedQueryTest, NoRowOutsideTheRangesIsVisitedAndCountingVisitsNone) {
  using Numbered = Key<std::string, int>;
  WriteTxn txn = BeginWrite();
  WriteTable rows = Must(txn.OpenTable("rows", {Numbered::columns()}));
  for (const char* group : {"a", "b", "c", "d", "e"}) {
    for (int n = 0; n < 2000; ++n) {
      const bool spared = group[0] == 'b' || group[0] == 'd' || n < 300 || n >= 1700;
      Must(rows.Append(Numbered::Encode({group, n}), spared ? "spared........" : "to be damaged."));
    }
  }
  Must(txn.Commit());
  Damage([](size_t, std::string_view page) { return page.find("to be damaged") != page.npos; });

  const ReadTxn snapshot = BeginRead();
  const auto all = Select(Must(snapshot.OpenTable("rows")));
  for (const auto& query : {all, all.Reverse()}) {
    EXPECT_EQ(KeysOf(query.Where(In({"b", "d"}))).size(), 4000);
    EXPECT_EQ(KeysOf(query.Where(Gt("a"), Ne("c"), Lt("e", 5))).size(), 4005);
    EXPECT_EQ(KeysOf(query.Where(ILike("D%"))).size(), 2000);
    EXPECT_EQ(KeysOf(query.Where(Like("%b"))).size(), 2000);
    EXPECT_EQ(KeysOf(query.Among({0, 1999})).size(), 10);
    EXPECT_EQ(KeysOf(query.Offset(6000).Limit(2000)).size(), 2000);
    EXPECT_EQ(Must(query.Where(Ge("a", 5), Le("e")).Count()), 9995);

    absl::Status last;
    for (const auto& row : query) last = row.status();
    EXPECT_EQ(last.code(), absl::StatusCode::kDataLoss);
    EXPECT_EQ(query.ForEach([](const auto&) {}).code(), absl::StatusCode::kDataLoss);
  }
}

TEST_F(DamagedQueryTest, ASetOfIdsIsWholeOrAnError) {
  WriteTxn txn = BeginWrite();
  WriteIndex written = Must(txn.OpenIndex("tags"));
  for (uint64_t id = 0; id < 90'000; ++id) {
    if (id % 2 == 0) Must(written.Add("dense", id));
    if (id % 3 == 0) Must(written.Add("other", id));
    if (id % 600 == 0) Must(written.Add(absl::StrFormat("single %090d", id), id));
  }
  Must(txn.Commit());
  int errors = 0;
  for (size_t page = 0; page == 0 || page < sound_.size() / kPageSize; ++page) {
    Damage([&](size_t number, std::string_view) { return number == page; });
    const auto database = Database::Open(path(), options_);
    if (!database.ok()) continue;
    const ReadTxn snapshot = Must(database->BeginRead());
    const auto index = snapshot.OpenIndex("tags");
    if (!index.ok()) continue;
    const IdSet<> dense(*index, {Eq("dense")}), other(*index, {Eq("other")}),
        singles(*index, {Like("s%")});
    for (const auto& [set, size] : {std::pair(Intersect(dense, other), 15'000u),
                                    {Intersect(dense, singles), 150},
                                    {Unite(dense, other), 60'000}}) {
      const auto count = set.Count();
      const auto ids = set.Reverse().ToVector();
      EXPECT_TRUE(count.ok() ? *count == size : absl::IsDataLoss(count.status())) << page;
      EXPECT_TRUE(ids.ok() ? ids->size() == size : absl::IsDataLoss(ids.status())) << page;
      errors += !ids.ok();
    }
  }
  EXPECT_GT(errors, 10);
}

}  // namespace
}  // namespace ortet::test
