#include <gmock/gmock.h>

#include <chrono>
#include <map>
#include <random>

#include "ortet/ortet.h"
#include "tests/engine/fixture.h"

namespace ortet::test {

struct Order {
  std::string_view customer;
  int cents = 0;
};

namespace {

using testing::HasSubstr;
using Ids = std::vector<uint64_t>;

enum class Stage { kOpen, kPaid };
using Seconds = std::chrono::sys_seconds;

using Scores = Table<Key<Desc<int>, std::string>, Value<std::string_view, double>>;
constexpr Scores kScores("scores");

// A wrong call does not compile.
template <typename Handle, typename K, typename V>
concept Puts = requires(Handle table, K key, V value) { table.Put(key, value); };
template <typename Handle, typename... Constant>
concept Compares = requires(Handle table, Constant... constant) { table.Where(Eq(constant...)); };
template <typename Handle>
concept TakesPatterns = requires(Handle table) { table.Where(Like("")); };
template <typename Query>
concept Collects = requires(Query query) { query.ToVector(); };
template <typename Left, typename Right>
concept Intersects = requires(Left left, Right right) { Intersect(left, right); };

using GoodKey = std::tuple<int, std::string>;
using GoodValue = std::tuple<const char*, float>;
static_assert(Puts<Scores::Writer, GoodKey, GoodValue>);
static_assert(!Puts<Scores::Reader, GoodKey, GoodValue>);
static_assert(!Puts<Scores::Writer, std::tuple<std::string, int>, GoodValue>);
static_assert(!Puts<Scores::Writer, std::tuple<int64_t, std::string>, GoodValue>);
static_assert(!Puts<Scores::Writer, std::tuple<unsigned, std::string>, GoodValue>);
static_assert(!Puts<Scores::Writer, std::tuple<std::optional<int>, std::string>, GoodValue>);
static_assert(!Puts<Scores::Writer, std::tuple<int>, GoodValue>);
static_assert(!Puts<Scores::Writer, std::string, GoodValue>);
static_assert(!Puts<Scores::Writer, GoodKey, std::tuple<double, std::string>>);

static_assert(Compares<Scores::Reader, double> && Compares<Scores::Reader, GoodKey>);
static_assert(Compares<Scores::Reader, std::nullopt_t, const char*>);
static_assert(!Compares<Scores::Reader, std::string> && !Compares<Scores::Reader, bool>);
static_assert(!Compares<Scores::Reader, int, int>);
static_assert(!Compares<Scores::Reader, int, std::string, int>);
static_assert(TakesPatterns<Table<Key<Bytes>>::Reader> && !TakesPatterns<Scores::Reader>);

using Events = Index<Key<Stage, Seconds>>::Reader;
static_assert(Compares<Events, Stage, Seconds> && !Compares<Events, int>);
static_assert(!Compares<Events, Stage, std::chrono::system_clock::time_point>);

static_assert(Collects<RowQuery<Key<int>>> && !Collects<RowQuery<>>);
static_assert(Intersects<IdSet<>, IdSet<>> && !Intersects<IdSet<>, IdSet<std::string>>);
static_assert(!Intersects<IdSet<>, decltype(std::declval<IdSet<>>().Limit(1))>);

using Nested = Table<Key<std::tuple<double, Bytes, std::optional<int64_t>, Seconds>>>::Reader;
template <typename... Element>
concept ComparesNested = Compares<Nested, std::tuple<std::tuple<Element...>>>;
static_assert(ComparesNested<double, Bytes, int, Seconds>);
static_assert(!ComparesNested<float, Bytes, int, Seconds>);
static_assert(!ComparesNested<double, std::string, int, Seconds>);
static_assert(!ComparesNested<double, Bytes, int, std::chrono::sys_days>);

// Nothing keeps a view of a temporary.
template <typename Declared, typename Txn>
concept Opens = requires(Declared declared) { declared.Open(std::declval<Txn>()); };
template <typename Declared>
concept OpensOnlyNamedTransactions =
    Opens<Declared, const ReadTxn&> && Opens<Declared, WriteTxn&> && !Opens<Declared, ReadTxn> &&
    !Opens<Declared, const ReadTxn> && !Opens<Declared, WriteTxn>;
static_assert(OpensOnlyNamedTransactions<Scores> && OpensOnlyNamedTransactions<Index<Raw>>);

template <typename Txn>
concept OpensAnything = requires { std::declval<Txn>().OpenTable(""); } ||
                        requires { std::declval<Txn>().OpenTable("", {}); } ||
                        requires { std::declval<Txn>().OpenIndex(""); } ||
                        requires { std::declval<Txn>().OpenIndex("", {}); };
static_assert(OpensAnything<const ReadTxn&> && OpensAnything<WriteTxn&>);
static_assert(!OpensAnything<ReadTxn> && !OpensAnything<const ReadTxn> && !OpensAnything<WriteTxn>);

template <typename Codec, typename Bytes>
concept DecodesFrom =
    requires(typename Codec::Decoded decoded) { Codec::DecodeTo(std::declval<Bytes>(), decoded); };
template <typename Codec>
concept DecodesOnlyNamedBytes =
    DecodesFrom<Codec, std::string&> && DecodesFrom<Codec, std::string_view> &&
    DecodesFrom<Codec, const char*> && !DecodesFrom<Codec, std::string>;
static_assert(DecodesOnlyNamedBytes<Raw> && DecodesOnlyNamedBytes<Value<int, std::string_view>>);
static_assert(DecodesOnlyNamedBytes<Record<&Order::customer, &Order::cents>>);
static_assert(DecodesFrom<Value<std::string>, std::string>);
static_assert(DecodesFrom<Record<&Order::cents>, std::string>);

template <typename Codec>
concept DecodesATemporary = requires { Codec::Decode(std::string()); };
static_assert(DecodesATemporary<Key<std::string>>);
static_assert(!DecodesATemporary<Value<std::optional<std::string_view>>>);

static_assert(!std::is_reference_v<decltype(std::declval<Scores::Reader>().raw())>);
static_assert(!std::is_reference_v<decltype(*std::declval<IdSet<>>().begin())>);

using TypedTest = DatabaseTest;

TEST_F(TypedTest, ADeclarationKeepsItsName) {
  std::string name(kMaxNameSize, 't');
  const Table<Key<int>> table(name);
  name.assign(kMaxNameSize, 'i');
  const Index<Key<int>> index(name);
  name.assign(kMaxNameSize + 1, 't');
  WriteTxn txn = BeginWrite();
  EXPECT_EQ(Must(Must(table.Open(txn)).raw().Describe()).name, std::string(kMaxNameSize, 't'));
  EXPECT_EQ(Must(Must(index.Open(txn)).raw().Describe()).name, std::string(kMaxNameSize, 'i'));
  EXPECT_THAT(Table<Key<int>>(name).Open(txn).status().ToString(), HasSubstr("name of 256 bytes"));
}

TEST_F(TypedTest, ATableTakesAndGivesPlainValues) {
  const std::string long_name(1000, 'z');
  WriteTxn txn = BeginWrite();
  Scores::Writer writer = Must(kScores.Open(txn));
  Must(writer.Put({38, "ada"}, {"first", 0.5}));
  Must(writer.Put({38, long_name}, {long_name, 1}));
  Must(writer.Put({40, "bo"}, {"gone", 0}));
  Must(writer.Append({-1, "cy"}, {"last", 2}));
  EXPECT_FALSE(writer.Append({50, "dee"}, {"", 0}).ok());
  EXPECT_TRUE(Must(writer.Erase({40, "bo"})));
  Must(txn.Commit());
  Close();

  const ReadTxn snapshot = BeginRead();
  const Scores::Reader scores = Must(kScores.Open(snapshot));
  EXPECT_EQ(Must(scores.Get({38, "ada"})), std::tuple("first", 0.5));
  EXPECT_EQ(Must(scores.Get({38, long_name})), std::tuple(long_name, 1));
  EXPECT_EQ(Must(scores.Get({40, "bo"})), std::nullopt);
  EXPECT_THAT(Must(scores.GetMany(std::vector<GoodKey>{{-1, "cy"}, {40, "bo"}})),
              testing::ElementsAre(std::tuple("last", 2), std::nullopt));
  EXPECT_EQ(Must(scores.Rank({-1, "cy"})), 2);
  EXPECT_EQ(Must(scores.Where(Lt(38)).First())->key, GoodKey(-1, "cy"));
  EXPECT_FALSE(Must(scores.Where(Gt(38)).First()));
}

TEST_F(TypedTest, AQueryResumesInALaterTransactionAfterARowThatHasGone) {
  constexpr Table<Key<int>> kNumbers("numbers");
  Must(db().Write([&](WriteTxn& txn) {
    for (const int n : {1, 2, 3, 5}) Must(Must(kNumbers.Open(txn)).Put(n));
    return absl::OkStatus();
  }));
  const ReadTxn snapshot = BeginRead();
  const int last = Must(Must(kNumbers.Open(snapshot)).All().Limit(3).ToVector()).back().key;
  WriteTxn txn = BeginWrite();
  auto numbers = Must(kNumbers.Open(txn));
  Must(numbers.Erase(last));
  Must(numbers.Put(4));
  EXPECT_EQ(Must(numbers.All().After(last).First())->key, 4);
  EXPECT_EQ(Must(numbers.All().After(last).Reverse().First())->key, 2);
}

TEST_F(TypedTest, OpeningWithOtherColumnsShowsBoth) {
  WriteTxn txn = BeginWrite();
  Must(kScores.Open(txn));
  const std::string error = Table<Key<int, std::string>>("scores").Open(txn).status().ToString();
  EXPECT_THAT(error, HasSubstr("key (int desc, string) and value (string, double)"));
  EXPECT_THAT(error, HasSubstr("key (int, string) and value raw bytes"));
  Must(Index<Raw>("index").Open(txn));
  EXPECT_FALSE((Index<Raw, std::string>("index").Open(txn).ok()));
}

TEST_F(TypedTest, WhatDoesNotFitIsNeitherStoredNorRead) {
  WriteTxn txn = BeginWrite();
  Scores::Writer scores = Must(kScores.Open(txn));
  const std::string value = Value<std::string, double>::Encode({"", 0});
  EXPECT_TRUE(absl::IsInvalidArgument(scores.Put({1, "\xFF"}, {"", 0})));
  EXPECT_TRUE(absl::IsInvalidArgument(scores.raw().Put("raw", value)));
  EXPECT_EQ(Must(scores.All().Count()), 0);

  auto wide = Must(Table<Key<int>, Value<std::optional<int>>>("t").Open(txn));
  Must(wide.Put(1, 300));
  Must(wide.Put(2, std::nullopt));
  const auto narrow = Must(Table<Key<int>, Value<uint8_t>>("t").Open(txn));
  EXPECT_THAT(narrow.Get(1).status().ToString(), HasSubstr("out of range"));
  EXPECT_THAT(narrow.Get(2).status().ToString(), HasSubstr("is null"));
  EXPECT_FALSE(narrow.All().ToVector().ok());
  EXPECT_FALSE(narrow.All().First().ok());
  Must(txn.Commit());
}

TEST_F(TypedTest, AnIndexTakesAndGivesPlainValues) {
  WriteTxn txn = BeginWrite();
  auto events = Must(Index<Key<Stage, Seconds>>("events").Open(txn));
  const Seconds noon(std::chrono::hours(12));
  Must(events.Add({Stage::kOpen, noon}, 9));
  Must(events.Add({Stage::kOpen, Seconds()}, 9));
  Must(events.Add({Stage::kOpen, noon}, 7));
  Must(events.Append({Stage::kPaid, noon}, 1));
  EXPECT_EQ(Must(events.Count({Stage::kOpen, noon})), 2);
  EXPECT_EQ(Must(events.Rank({Stage::kOpen, noon}, 9)), 2);
  EXPECT_EQ(Must(events.Ids(Eq(Stage::kOpen)).ToVector()), (Ids{7, 9}));
  EXPECT_EQ(Must(events.Where(Gt(Stage::kOpen, Seconds())).First())->id, 7);
  Ids counts;
  Must(events.ForEachKey([&](const auto& key, uint64_t count) {
    if (std::get<Seconds>(key) == noon) counts.push_back(count);
  }));
  EXPECT_EQ(counts, (Ids{2, 1}));
  EXPECT_TRUE(Must(events.Remove({Stage::kOpen, noon}, 7)));
  EXPECT_FALSE(Must(events.Contains({Stage::kOpen, noon}, 7)));
  EXPECT_EQ(Must(events.EraseWhere(Ne(Stage::kPaid))), 2);

  auto words = Must(Index<Key<int>, std::string>("words").Open(txn));
  Must(words.Add(3, "two"));
  EXPECT_EQ(Must(words.Ids(Eq(3)).First()), "two");
  Must(txn.Commit());
}

using Orders = Table<Key<uint64_t>, Record<&Order::customer, &Order::cents>>;
constexpr Index<Key<std::string>> kByCustomer("by_customer");
constexpr Index<Key<bool, int>> kByAmount("by_amount");
constexpr IndexedTable kOrders(Orders("orders"), IndexedBy(kByCustomer, &Order::customer),
                               IndexedBy(kByAmount, [](const Order& order) {
                                 return std::tuple(order.cents % 2 == 0, order.cents);
                               }));

TEST_F(TypedTest, AnIndexedTableKeepsItsIndexesRight) {
  WriteTxn txn = BeginWrite();
  auto orders = Must(kOrders.Open(txn));
  std::mt19937 random(6);
  std::map<uint64_t, Order> model;
  for (int step = 0; step < 3000; ++step) {
    const uint64_t id = random() % 200;
    if (random() % 4 == 0) {
      ASSERT_EQ(Must(orders.Erase(id)), model.erase(id) == 1);
      continue;
    }
    model[id] = {std::array{"ada", "bo", "cy"}[random() % 3], static_cast<int>(random() % 9)};
    Must(orders.Put(id, model[id]));
  }
  const auto by_customer = Must(kByCustomer.Open(txn));
  const auto by_amount = Must(kByAmount.Open(txn));
  EXPECT_EQ(Must(by_customer.All().Count()), model.size());
  EXPECT_EQ(Must(by_amount.All().Count()), model.size());
  for (const auto& [id, order] : model) {
    EXPECT_TRUE(Must(by_customer.Contains(order.customer, id)));
    EXPECT_TRUE(Must(by_amount.Contains({order.cents % 2 == 0, order.cents}, id)));
  }
  Must(txn.Commit());
}

TEST_F(TypedTest, ARowThatAnIndexRefusesChangesNothing) {
  WriteTxn txn = BeginWrite();
  auto orders = Must(kOrders.Open(txn));
  Must(orders.Put(1, {"ada", 5}));
  EXPECT_TRUE(absl::IsInvalidArgument(orders.Put(1, {std::string(kMaxKeySize, 'x'), 6})));
  EXPECT_TRUE(absl::IsInvalidArgument(orders.Put(1, {"\xFF", 6})));
  EXPECT_EQ(Must(orders.Get(1))->cents, 5);
  EXPECT_EQ(Must(Must(kByCustomer.Open(txn)).Ids(Eq("ada")).ToVector()), Ids{1});
  Must(txn.Commit());
}

static_assert(OpensOnlyNamedTransactions<decltype(kOrders)>);

TEST_F(TypedTest, AWriteAfterAnIndexIsDroppedChangesNothing) {
  WriteTxn txn = BeginWrite();
  auto orders = Must(kOrders.Open(txn));
  Must(orders.Put(1, {"ada", 5}));
  Must(txn.Drop("by_amount"));
  EXPECT_TRUE(absl::IsFailedPrecondition(orders.Put(1, {"bo", 6})));
  EXPECT_TRUE(absl::IsFailedPrecondition(orders.Erase(1).status()));
  EXPECT_EQ(Must(orders.Get(1))->cents, 5);
  EXPECT_EQ(Must(Must(kByCustomer.Open(txn)).Ids(Eq("ada")).ToVector()), Ids{1});
  Must(txn.Commit());
}

TEST_F(TypedTest, ANewIndexIsFilledAndOneOutOfStepIsRefused) {
  WriteTxn txn = BeginWrite();
  auto plain = Must(Orders("orders").Open(txn));
  for (uint64_t id = 0; id < 1000; ++id) Must(plain.Put(id, {id % 10 == 0 ? "ada" : "bo", 1}));
  Must(kOrders.Open(txn));
  EXPECT_EQ(Must(Must(kByCustomer.Open(txn)).Count("ada")), 100);
  Must(plain.Erase(0));
  EXPECT_THAT(kOrders.Open(txn).status().ToString(), HasSubstr("1000 pairs for 999 rows"));
  Must(txn.Commit());
}

}  // namespace
}  // namespace ortet::test
