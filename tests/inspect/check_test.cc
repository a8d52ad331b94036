#include "ortet/check.h"

#include "absl/strings/str_cat.h"
#include "engine/catalog/entry.h"
#include "pager/base/checksum.h"
#include "tests/inspect/image_test.h"

namespace ortet::test {
namespace {

using btree::MutableNode;
using btree::Slot;
using btree::Subtree;
using pager::Page;

class CheckTest : public ImageTest {
 protected:
  std::vector<Fault> Faults() const { return Must(Check(Open(Spoiled()))).faults; }

  Fault OnlyFault() const {
    const CheckReport report = Must(Check(Open(Spoiled())));
    EXPECT_EQ(report.faults.size(), 1) << report.status();
    return report.faults.at(0);
  }

  template <typename Change>
  void ForgeEntry(const std::string& name, Change change) {
    const auto slot = std::distance(sample_.model.begin(), sample_.model.find(name));
    Forge(image_.Pages(PageUse::kCatalog).at(0), [&](MutableNode node, Page&) {
      internal::CatalogEntry entry;
      entry.Decode(node.StoredValue(slot));
      change(entry);
      const std::string bytes = entry.Encode();
      bytes.copy(node.ValueAddress(slot), bytes.size());
    });
  }

  // The leaf of an index that holds `key`, and its slot there.
  std::pair<uint32_t, int> Locate(const std::string& index, const std::string& key) const {
    for (const uint32_t leaf : Nodes(index, 0)) {
      const std::vector<PageEntry> entries = Entries(leaf);
      const auto found = std::ranges::find(entries, key, &PageEntry::key);
      if (found != entries.end()) return {leaf, found - entries.begin()};
    }
    throw std::logic_error("no such key");
  }
};

TEST_F(CheckTest, CountsASoundFile) {
  const CheckReport report = Must(Check(Open(sound_)));
  uint64_t rows = 0;
  for (const auto& [name, object] : sample_.model) rows += object.entries.size();
  EXPECT_TRUE(report.status().ok());
  EXPECT_EQ(report.rows, rows);
  EXPECT_EQ(report.objects, sample_.model.size());
  EXPECT_EQ(report.pages, image_.page_count());
}

TEST_F(CheckTest, WorksInMemoryAndBesideAWriter) {
  Database database = Must(Database::OpenInMemory());
  EXPECT_TRUE(Verify(database).ok());
  Must(database.Write([](WriteTxn& txn) { return txn.OpenTable("t")->Put("a", "1"); }));
  WriteTxn txn = Must(database.BeginWrite());
  Must(txn.OpenTable("t")->Put("b", std::string(10'000, 'x')));
  const CheckReport report = Must(Check(database));
  EXPECT_TRUE(report.status().ok()) << report.status();
  EXPECT_EQ(report.rows, 1);
}

TEST_F(CheckTest, FindsAFlippedBitInEveryPageThatIsInUse) {
  for (uint32_t page = 0; page < image_.page_count(); ++page) {
    const PageUse use = image_.use(page);
    const bool tip = page == 2;  // Only running processes use it.
    if (tip || use == PageUse::kLog || use == PageUse::kFree || use == PageUse::kPending) continue;
    image_ = sample_.image;
    image_.bytes()[page * kPageBytes + 40] ^= 1;
    const absl::Status status = Verify(Open(Spoiled()));
    EXPECT_TRUE(absl::IsDataLoss(status)) << "page " << page << ", " << ToString(use);
  }
}

TEST_F(CheckTest, NamesTheTableAndTheKeysOfADamagedLeaf) {
  const std::vector<uint32_t> leaves = Nodes("deep", 0);
  image_.Zero(leaves.at(2));
  const Fault fault = OnlyFault();
  EXPECT_EQ(fault.scope, Fault::Scope::kObject);
  EXPECT_EQ(fault.object.name, "deep");
  EXPECT_EQ(fault.page, leaves[2]);
  EXPECT_EQ(fault.after, Entries(leaves[1]).back().key);
  EXPECT_EQ(fault.before, Entries(leaves[3]).front().key);
  const auto [begin, end] = sample_.model.at("deep").Find(fault.keys);
  EXPECT_EQ(std::distance(begin, end), Entries(leaves[2]).size());
  EXPECT_EQ(fault.rows, Entries(leaves[2]).size());
}

TEST_F(CheckTest, GoesOnAfterAFaultAndJoinsNeighbours) {
  const std::vector<uint32_t> leaves = Nodes("deep", 0);
  for (const uint32_t page : {leaves.at(0), leaves.at(1), leaves.at(4), Nodes("rows", 1).at(0)}) {
    image_.Zero(page);
  }
  const std::vector<Fault> faults = Faults();
  ASSERT_EQ(faults.size(), 3);
  EXPECT_EQ(faults[0].pages, 2);
  EXPECT_EQ(faults[1].page, leaves[4]);
  EXPECT_EQ(faults[2].keys, KeyRange());
  EXPECT_EQ(faults[2].rows, sample_.model.at("rows").entries.size());
}

TEST_F(CheckTest, FindsAPageThatIsWholeButStale) {
  const uint32_t leaf = Nodes("rows", 0).at(0);
  Forge(leaf, [](MutableNode, Page& page) { page.birth = {}; });
  const Page stale = image_.Get(leaf);
  image_ = sample_.image;
  image_.Set(leaf, stale);
  EXPECT_TRUE(Contains(OnlyFault().message, "not the version"));
}

TEST_F(CheckTest, BlamesOnlyItsRowForADamagedOverflow) {
  const PageEntry long_value = EntryWith(&PageEntry::value_overflow);
  image_.Zero(long_value.value_overflow->page + 1);
  Fault fault = OnlyFault();
  EXPECT_EQ(fault.keys, KeyRange::Only(long_value.key));
  EXPECT_EQ(fault.rows, 1);

  image_ = sample_.image;
  image_.Zero(EntryWith(&PageEntry::key_overflow).key_overflow->page);
  fault = OnlyFault();
  const auto [begin, end] = sample_.model.at("rows").Find(fault.keys);
  EXPECT_EQ(std::distance(begin, end), 1);
  EXPECT_EQ(fault.rows, 1);
}

TEST_F(CheckTest, BlamesItsKeyForADamagedLeafOfIds) {
  const uint32_t leaf = IdNodes("ids", 0).back();
  image_.Zero(leaf);
  const Fault fault = OnlyFault();
  EXPECT_EQ(fault.keys, KeyRange::Only("hot"));
  EXPECT_EQ(fault.rows, Must(InspectPage(sound_, leaf)).node->rows);
}

TEST_F(CheckTest, ReportsADamagedCatalogAsItsNames) {
  image_.Zero(image_.Pages(PageUse::kCatalog).at(0));
  const Fault fault = OnlyFault();
  EXPECT_EQ(fault.scope, Fault::Scope::kCatalog);
  EXPECT_EQ(fault.rows, sample_.model.size());
}

TEST_F(CheckTest, FindsKeysOutOfOrder) {
  Forge(Nodes("rows", 0).at(0), [](ForgedNode node, Page&) {
    const Slot second = node.slot(1);
    const Slot first = node.slot(0);
    ASSERT_LE(std::max(first.rest_size(), second.rest_size()), btree::kHeadSize);
    node.SetSlot(1, Slot(first.head(), first.rest_size(), second.value_code(), second.offset()));
  });
  EXPECT_TRUE(Contains(OnlyFault().message, "out of order"));
}

TEST_F(CheckTest, FindsKeysThatDifferOnlyLateOutOfOrder) {
  for (const size_t shared : {10, 1000}) {
    Must(Must(Database::Open(sound_)).Write([&](WriteTxn& txn) {
      WriteTable table = Must(txn.OpenTable(absl::StrCat(shared)));
      for (const char* end : {"1", "2"}) Must(table.Put(std::string(shared, 'k') + end, ""));
      return table.Put("z", "");
    }));
    image_ = FileImage(sound_);
    Forge(Nodes(absl::StrCat(shared), 0).at(0), [](ForgedNode node, Page&) {
      const Slot first = node.slot(0);
      node.SetSlot(0, node.slot(1));
      node.SetSlot(1, first);
    });
    EXPECT_TRUE(Contains(OnlyFault().message, "out of order"));
  }
}

TEST_F(CheckTest, AnInnerNodeWhoseFirstSlotHasAKeyIsDamageToReadersToo) {
  Forge(Nodes("rows", 1).at(0), [](ForgedNode node, Page&) {
    const Slot first = node.slot(0);
    node.SetSlot(0, Slot(node.slot(1).head(), 0, first.value_code(), first.offset()));
  });
  EXPECT_TRUE(Contains(OnlyFault().message, "malformed"));
  const ReadTxn txn = Must(Open(Spoiled()).BeginRead());
  EXPECT_TRUE(absl::IsDataLoss(txn.OpenTable("rows")->Get("row ").status()));
}

TEST_F(CheckTest, FindsLeavesOutsideTheirSeparators) {
  Forge(Nodes("rows", 1).at(0), [](MutableNode node, Page&) {
    const Subtree first = node.Child(0);
    node.SetChild(0, node.Child(1));
    node.SetChild(1, first);
  });
  const Fault fault = OnlyFault();
  EXPECT_TRUE(Contains(fault.message, "outside the bounds"));
  EXPECT_EQ(fault.pages, 2);
}

TEST_F(CheckTest, FindsWrongCountsAndWeights) {
  Forge(Nodes("rows", 1).at(0), [](MutableNode node, Page&) {
    node.AddToChild(0, 1, 1);
    node.AddToChild(1, -1, -1);
  });
  ForgeEntry("ids", [](internal::CatalogEntry& entry) { ++entry.tree.weight; });
  ForgeEntry("empty", [](internal::CatalogEntry& entry) { ++entry.tree.weight; });
  const std::vector<Fault> faults = Faults();
  ASSERT_EQ(faults.size(), 4);
  for (const Fault& fault : faults) EXPECT_TRUE(Contains(fault.message, "count"));
}

TEST_F(CheckTest, FindsABitmapThatDisagreesWithItsCount) {
  const auto [leaf, slot] = Locate("ids", "dense");
  Forge(leaf, [slot = slot](MutableNode node, Page&) { node.ValueAddress(slot)[20] ^= 4; });
  EXPECT_EQ(OnlyFault().keys, KeyRange::Only("dense"));
}

TEST_F(CheckTest, FindsBlocksOfIdsOutOfOrder) {
  Forge(IdNodes("ids", 0).back(), [](ForgedNode node, Page&) {
    const Slot a = node.slot(0);
    const Slot b = node.slot(1);
    ASSERT_EQ(a.rest_size(), b.rest_size());
    node.SetSlot(0, Slot(a.head(), a.rest_size(), b.value_code(), b.offset()));
    node.SetSlot(1, Slot(b.head(), b.rest_size(), a.value_code(), a.offset()));
  });
  EXPECT_TRUE(Contains(OnlyFault().message, "blocks of ids are out of order"));
}

TEST_F(CheckTest, FindsIdsOfTheWrongType) {
  ForgeEntry("tags", [](internal::CatalogEntry& entry) { entry.id = IdType::kInteger; });
  ForgeEntry("ids", [](internal::CatalogEntry& entry) { entry.id = IdType::kBytes; });
  const std::vector<Fault> faults = Faults();
  const auto blamed = [&](const std::string& name, const std::string& key) {
    return std::ranges::any_of(faults, [&](const Fault& fault) {
      return fault.object.name == name && fault.keys == KeyRange::Only(key);
    });
  };
  EXPECT_TRUE(blamed("tags", "hot"));
  EXPECT_TRUE(blamed("ids", "dense"));
}

TEST_F(CheckTest, FindsRowsThatDoNotFitTheirColumns) {
  for (const auto columns : {&internal::CatalogEntry::key, &internal::CatalogEntry::value}) {
    image_ = sample_.image;
    ForgeEntry("scores", [&](auto& entry) { (entry.*columns)[0].type = ColumnType::kUuid; });
    const std::vector<Fault> faults = Faults();
    ASSERT_FALSE(faults.empty());
    EXPECT_TRUE(Contains(faults[0].message, "does not fit its columns"));
  }
}

TEST_F(CheckTest, FindsNodesThatBelongElsewhere) {
  const std::vector<uint32_t> leaves = Nodes("deep", 0);
  Forge(leaves.at(0), [](MutableNode, Page& page) { ++page.tree; });
  Forge(leaves.at(2), [](MutableNode, Page& page) { page.kind = pager::PageKind::kByteIds; });
  Forge(leaves.at(4), [](MutableNode, Page& page) { page.birth = pager::TxnId{1000}; });
  const std::vector<Fault> faults = Faults();
  ASSERT_EQ(faults.size(), 3);
  EXPECT_TRUE(Contains(faults[0].message, "another tree"));
  EXPECT_TRUE(Contains(faults[1].message, "kind or level"));
  EXPECT_TRUE(Contains(faults[2].message, "later"));
}

TEST_F(CheckTest, FindsCatalogEntriesWithFieldsOfAnotherKind) {
  ForgeEntry("counter", [](internal::CatalogEntry& entry) { entry.id = IdType::kBytes; });
  ForgeEntry("empty", [](internal::CatalogEntry& entry) { entry.next = 1; });
  const std::vector<Fault> faults = Faults();
  ASSERT_EQ(faults.size(), 2);
  EXPECT_EQ(faults[0].keys, KeyRange::Only("counter"));
  EXPECT_EQ(faults[1].keys, KeyRange::Only("empty"));
}

TEST_F(CheckTest, FindsLeakedPages) {
  ForgeEntry("scores", [](internal::CatalogEntry& entry) { entry.tree = {}; });
  const Fault fault = OnlyFault();
  EXPECT_TRUE(Contains(fault.message, "neither live, pending nor free"));
  EXPECT_EQ(fault.pages, Nodes("scores", 0).size() + Nodes("scores", 1).size());
}

TEST_F(CheckTest, FindsAPageWithTwoOwners) {
  internal::CatalogEntry deep;
  ForgeEntry("deep", [&](internal::CatalogEntry& entry) { deep = entry; });
  ForgeEntry("empty", [&](internal::CatalogEntry& entry) { entry = deep; });
  const std::vector<Fault> faults = Faults();
  ASSERT_EQ(faults.size(), 2);
  EXPECT_TRUE(Contains(faults[0].message, "no id of its own"));
  EXPECT_TRUE(Contains(faults[1].message, "two references"));
}

TEST_F(CheckTest, FindsALivePageThatIsAlsoFree) {
  std::vector<uint32_t> unused = image_.Pages(PageUse::kFree);
  if (unused.empty()) unused = image_.Pages(PageUse::kPending);
  const uint32_t moved_to = unused.at(0);
  Page copy = image_.Get(Nodes("rows", 0).at(0));
  Forge(Nodes("rows", 1).at(0), [&](MutableNode node, Page&) {
    btree::Store(node.RefAddress(0),
                 pager::SealPage(copy, pager::PageNumber{moved_to}, copy.birth));
    image_.Set(moved_to, copy);
  });
  EXPECT_TRUE(Contains(OnlyFault().message, absl::StrCat("page ", moved_to, " has two uses")));
}

}  // namespace
}  // namespace ortet::test
