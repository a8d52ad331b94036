#include "ortet/inspect.h"

#include <numeric>

#include "absl/strings/str_cat.h"
#include "tests/inspect/image_test.h"

namespace ortet::test {
namespace {

using InspectTest = ImageTest;

const ObjectSummary& Named(const FileSummary& summary, std::string_view name) {
  return *std::ranges::find(summary.objects, name, [](const auto& each) { return each.info.name; });
}

std::vector<uint32_t> PagesOf(const LookupTrace& trace) {
  std::vector<uint32_t> pages;
  pages.reserve(trace.steps.size());
  for (const auto& step : trace.steps) {
    pages.push_back(std::visit([](const auto& each) { return each.page; }, step));
  }
  return pages;
}

TEST_F(InspectTest, ADeepSummaryAccountsForEveryPage) {
  const FileSummary summary = Must(Summarize(Open(sound_), Detail::kMap));
  EXPECT_EQ(summary.census.total_pages() * kPageBytes, image_.bytes().size());
  EXPECT_EQ(summary.census[PageUse::kUnvisited], 0);
  const ObjectSummary& rows = Named(summary, "rows");
  EXPECT_EQ(rows.census[PageUse::kInner], 1);
  EXPECT_EQ(rows.census[PageUse::kLeaf], Nodes("rows", 0).size());
  // A value of two pages, two long keys, and the separator between those.
  EXPECT_EQ(rows.census[PageUse::kOverflow], 5);
  EXPECT_EQ(std::ranges::count(summary.owners, &rows - summary.objects.data()),
            rows.census.total_pages());

  uint64_t used = Must(InspectPage(sound_, Nodes("rows", 1).at(0))).node->used_bytes;
  for (const uint32_t leaf : Nodes("rows", 0)) used += InspectPage(sound_, leaf)->node->used_bytes;
  EXPECT_DOUBLE_EQ(rows.census.fill(), used / (kPageBytes * (Nodes("rows", 0).size() + 1.0)));
}

TEST_F(InspectTest, AQuickSummaryHasCountsAndDepthsWithoutReadingLeaves) {
  for (const uint32_t leaf : Nodes("deep", 0)) image_.Zero(leaf);
  const FileSummary summary = Must(Summarize(Open(Spoiled())));
  EXPECT_TRUE(summary.faults.empty());
  EXPECT_EQ(Named(summary, "deep").depth, 3);
  EXPECT_EQ(Named(summary, "deep").info.rows, 24);
  EXPECT_EQ(Named(summary, "empty").depth, 0);
  EXPECT_EQ(summary.census.total_pages(), image_.page_count());
}

TEST_F(InspectTest, AQuickSummaryGoesOnAfterADamagedRoot) {
  image_.Zero(Nodes("deep", 2).at(0));
  const FileSummary summary = Must(Summarize(Open(Spoiled())));
  EXPECT_EQ(summary.faults.at(0).object.name, "deep");
  EXPECT_EQ(Named(summary, "rows").depth, 2);
}

TEST(HeavyKeyTest, AQuickSearchFindsTheHeavyKeysOfALargeIndexOrSaysItMayNotHave) {
  Database database = Must(Database::OpenInMemory());
  WriteTxn txn = Must(database.BeginWrite());
  for (const uint64_t usual : {1, 2}) {
    WriteIndex index = Must(txn.OpenIndex(absl::StrCat(usual)));
    for (uint64_t key = 0; key < 100'000; ++key) {
      const uint64_t ids = key % 5000 == 1 ? 10 + key / 5000 : usual;
      for (uint64_t id = 0; id < ids; ++id) Must(index.Append(BigEndian(key), id << 40));
    }
  }
  Must(txn.Commit());
  for (const Detail detail : {Detail::kQuick, Detail::kDeep}) {
    for (const ObjectSummary& index : Must(Summarize(database, detail)).objects) {
      ASSERT_EQ(index.heaviest.size(), 10);
      EXPECT_EQ(index.heaviest_exact, detail == Detail::kDeep || index.info.name == "1");
      EXPECT_EQ(index.heaviest[0].key, BigEndian(95'001));
      EXPECT_EQ(index.heaviest[0].ids, 29);
      EXPECT_EQ(index.heaviest[9].ids, 20);
    }
  }
}

TEST_F(InspectTest, AnOutlineStopsAtItsDepthAndGoesOnAfterDamage) {
  const auto nodes_down_to = [](const Database& database, uint64_t depth, size_t faults) {
    size_t nodes = 0;
    EXPECT_EQ(Must(Outline(database, "deep", depth, [&](const auto&) { ++nodes; })).size(), faults);
    return nodes;
  };
  const size_t inner = 1 + Nodes("deep", 1).size();
  const size_t all = inner + Nodes("deep", 0).size();
  image_.Zero(Nodes("deep", 0).at(1));
  const Database database = Open(Spoiled());
  EXPECT_EQ(nodes_down_to(database, 0, 0), 1);
  EXPECT_EQ(nodes_down_to(database, 1, 0), inner);
  EXPECT_EQ(nodes_down_to(database, 2, 1), all - 1);
  EXPECT_TRUE(absl::IsNotFound(Outline(database, "absent", 0, {}).status()));
}

TEST_F(InspectTest, ATraceListsThePagesThatALookupReads) {
  const Database database = Open(sound_);
  const uint32_t catalog = image_.Pages(PageUse::kCatalog).at(0);
  const LookupTrace last = Must(Trace(database, "deep", "z"));
  EXPECT_EQ(last.rows, 0);
  EXPECT_EQ(PagesOf(last), (std::vector{catalog, Nodes("deep", 2).back(), Nodes("deep", 1).back(),
                                        Nodes("deep", 0).back()}));

  const PageEntry long_value = EntryWith(&PageEntry::value_overflow);
  const LookupTrace overflowing = Must(Trace(database, "rows", long_value.key));
  EXPECT_EQ(overflowing.rows, 1);
  EXPECT_EQ(PagesOf(overflowing).back(), long_value.value_overflow->page);

  const auto [begin, end] = sample_.model.at("ids").Find(KeyRange::Only("hot"));
  EXPECT_EQ(Must(Trace(database, "ids", "hot")).rows, std::distance(begin, end));
  const LookupTrace id = Must(Trace(database, "ids", "hot", FromBigEndian(std::prev(end)->second)));
  EXPECT_EQ(id.rows, 1);
  EXPECT_EQ(PagesOf(id).back(), IdNodes("ids", 0).back());
  EXPECT_TRUE(absl::IsInvalidArgument(Trace(database, "tags", "hot", uint64_t{1}).status()));
}

TEST_F(InspectTest, ATraceEndsWhereTheDamageIs) {
  image_.Zero(Nodes("deep", 0).back());
  const LookupTrace trace = Must(Trace(Open(Spoiled()), "deep", "z"));
  EXPECT_TRUE(absl::IsDataLoss(trace.status));
  EXPECT_EQ(PagesOf(trace).back(), Nodes("deep", 1).back());
}

TEST_F(InspectTest, EachPageIsShownWithItsUseAndBytes) {
  for (uint32_t number = 0; number < image_.page_count(); ++number) {
    const PageContent page = Must(InspectPage(sound_, number));
    EXPECT_EQ(page.use, image_.use(number));
    EXPECT_TRUE(page.bytes == image_.bytes().substr(number * kPageBytes, kPageBytes));
    EXPECT_EQ(page.problem, "");
  }
  EXPECT_TRUE(absl::IsOutOfRange(InspectPage(sound_, image_.page_count()).status()));
  EXPECT_TRUE(absl::IsOutOfRange(InspectPage(sound_, uint64_t{1} << 32).status()));
}

TEST_F(InspectTest, DecodedLeavesHoldTheRows) {
  std::set<Entry> rows;
  for (const uint32_t leaf : Nodes("scores", 0)) {
    for (const PageEntry& entry : Entries(leaf)) rows.emplace(entry.key, entry.value);
  }
  EXPECT_TRUE(rows == sample_.model.at("scores").entries);
}

TEST_F(InspectTest, AStalePageIsShownAsDamaged) {
  for (const uint32_t leaf : {Nodes("rows", 0).at(0), IdNodes("ids", 0).at(0)}) {
    Forge(leaf, [](btree::MutableNode, pager::Page& page) { page.birth = {}; });
    image_.Set(leaf, sample_.image.Get(leaf));
    const PageContent stale = Must(InspectPage(Spoiled(), leaf));
    EXPECT_TRUE(stale.node);
    EXPECT_EQ(stale.use, PageUse::kDamaged);
    EXPECT_TRUE(Contains(stale.problem, "not the version"));
  }
}

TEST_F(InspectTest, APageCanBeSeenWhenItOrTheHeadersAreDamaged) {
  const uint32_t leaf = Nodes("ids", 0).at(0);
  image_.bytes()[leaf * kPageBytes + 100] ^= 1;
  const PageContent damaged = Must(InspectPage(Spoiled(), leaf));
  EXPECT_EQ(damaged.use, PageUse::kDamaged);
  EXPECT_TRUE(Contains(damaged.problem, "checksum"));

  image_ = sample_.image;
  for (const uint32_t header : image_.Pages(PageUse::kHeader)) image_.Zero(header);
  const PageContent adrift = Must(InspectPage(Spoiled(), leaf));
  EXPECT_EQ(adrift.entries.at(0).ids, Entries(leaf).at(0).ids);
  EXPECT_TRUE(Contains(adrift.problem, "headers"));
}

}  // namespace
}  // namespace ortet::test
