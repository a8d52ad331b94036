#include "ortet/salvage.h"

#include "absl/strings/str_cat.h"
#include "tests/inspect/image_test.h"

namespace ortet::test {
namespace {

class SalvageTest : public ImageTest {
 protected:
  Model Rescue() {
    std::filesystem::remove(target_);
    const std::filesystem::path spoiled = Spoiled();
    report_ = Must(Salvage(spoiled, target_));
    EXPECT_TRUE(FileContent(spoiled) == image_.bytes());
    const Database database = Open(target_);
    ExpectSound(database);
    Model model = ReadModel(Must(database.BeginRead()));
    EXPECT_EQ(report_.objects.size(), model.size());
    for (const SalvagedObject& object : report_.objects) {
      EXPECT_EQ(object.certain, !object.info.name.ends_with("uncertain"));
      EXPECT_EQ(object.info.rows, model.at(object.info.name).entries.size());
    }
    return model;
  }

  static Model AllUncertain(const Model& model) {
    Model renamed;
    for (const auto& [name, object] : model) renamed[name + ".uncertain"] = object;
    return renamed;
  }

  // Moves the uncertain rows of `name` back among the others, where none of them may be already.
  static void Rejoin(Model& model, const std::string& name) {
    std::set<Entry>& uncertain = model.at(name + ".uncertain").entries;
    model.at(name).entries.merge(uncertain);
    EXPECT_TRUE(uncertain.empty());
    model.erase(name + ".uncertain");
  }

  // Makes the image that of a file whose writer died after three commits to the log.
  Model Crash() {
    Database database = Must(Database::Open(sound_));
    for (const std::string key : {"checkpoint", "opens the log", "first", "second", "third"}) {
      WriteTxn txn = Must(database.BeginWrite());
      Must(txn.OpenTable("empty")->Put(key, absl::StrCat("logged ", key)));
      if (key == "third") Must(txn.OpenIndex("ids")->Erase("dense"));
      Must(txn.Commit());
    }
    image_.bytes() = FileContent(sound_);
    return ReadModel(Must(database.BeginRead()));
  }

  const std::filesystem::path target_ = directory_ / "rescued";
  SalvageReport report_;
};

TEST_F(SalvageTest, CopiesASoundFileWithItsTypes) {
  EXPECT_EQ(Difference(sample_.model, Rescue()), "");
  EXPECT_TRUE(report_.losses.empty());
  const auto scores = [](const auto& path) { return Open(path).BeginRead()->Describe("scores"); };
  EXPECT_EQ(scores(target_)->key, scores(sound_)->key);
  EXPECT_EQ(scores(target_)->value, scores(sound_)->value);
}

TEST_F(SalvageTest, ADestroyedLeafCostsOnlyItsRows) {
  for (const PageUse use : {PageUse::kLeaf, PageUse::kIds}) {
    for (const uint32_t page : image_.Pages(use)) {
      const PageContent leaf = Must(InspectPage(sound_, page));
      if (leaf.node->level > 0) continue;
      image_ = sample_.image;
      image_.Zero(page);
      Model rescued = Rescue();
      std::erase_if(rescued, [](const auto& each) { return each.first.ends_with("uncertain"); });

      Model expected = sample_.model;
      std::set<Entry>& all = expected.at(leaf.owner->name).entries;
      const std::set<Entry>& kept = rescued.at(leaf.owner->name).entries;
      ASSERT_EQ(report_.losses.size(), 1);
      EXPECT_EQ(report_.losses[0].rows, leaf.node->rows);
      const uint64_t lost = std::erase_if(all, [&](const Entry& entry) {
        return report_.losses[0].keys.Contains(entry.first) && !kept.contains(entry);
      });
      EXPECT_EQ(lost, leaf.node->rows);
      EXPECT_EQ(Difference(expected, rescued), "") << "page " << page;
    }
  }
}

TEST_F(SalvageTest, RowsUnderALostInnerPageComeBackAsUncertain) {
  for (const PageUse use : {PageUse::kInner, PageUse::kIds}) {
    for (const uint32_t page : image_.Pages(use)) {
      const PageContent inner = Must(InspectPage(sound_, page));
      if (inner.node->level == 0) continue;
      image_ = sample_.image;
      image_.Zero(page);
      Model rescued = Rescue();
      EXPECT_EQ(rescued.at(inner.owner->name + ".uncertain").entries.size(), inner.node->rows);
      Rejoin(rescued, inner.owner->name);
      EXPECT_EQ(Difference(sample_.model, rescued), "") << "page " << page;
    }
  }
}

TEST_F(SalvageTest, SwappedLeavesComeBackAsUncertain) {
  const uint32_t a = Nodes("rows", 0).at(0);
  const uint32_t b = Nodes("deep", 0).at(3);
  image_.Set(a, sample_.image.Get(b));
  image_.Set(b, sample_.image.Get(a));
  Model rescued = Rescue();
  Rejoin(rescued, "rows");
  Rejoin(rescued, "deep");
  EXPECT_EQ(Difference(sample_.model, rescued), "");
}

TEST_F(SalvageTest, IdsWhoseKeyIsLostGoToAnIndexOfTheirOwn) {
  for (const uint32_t page : Nodes("tags", 0)) image_.Zero(page);
  for (const PageUse use : {PageUse::kFree, PageUse::kPending}) {
    for (const uint32_t page : image_.Pages(use)) image_.Zero(page);
  }
  const auto [begin, end] = sample_.model.at("tags").Find(KeyRange::Only("hot"));
  EXPECT_EQ(Rescue().at("tags.keyless.uncertain").entries.size(), std::distance(begin, end));
}

TEST_F(SalvageTest, LosingOneHeaderOrTheFreeListLosesNothing) {
  image_.Zero(0);
  for (const uint32_t page : image_.Pages(PageUse::kFreeList)) image_.Zero(page);
  EXPECT_EQ(Difference(sample_.model, Rescue()), "");
  EXPECT_TRUE(report_.losses.empty());
}

TEST_F(SalvageTest, WithoutHeadersEveryRowComesBackAsUncertain) {
  image_.Zero(0);
  for (const uint32_t page : {1, 2}) {
    image_.Zero(page);
    EXPECT_EQ(Difference(AllUncertain(sample_.model), Rescue()), "");
    ASSERT_EQ(report_.losses.size(), 1);
    EXPECT_TRUE(Contains(report_.losses[0].message, "no row is known to be current"));
  }
}

TEST_F(SalvageTest, ADamagedVersionNumberIsNotANewerFormat) {
  image_.bytes()[10] ^= 8;
  image_.Zero(1);
  EXPECT_TRUE(absl::IsDataLoss(Database::Open(Spoiled()).status()));
  EXPECT_EQ(Difference(AllUncertain(sample_.model), Rescue()), "");
}

TEST_F(SalvageTest, WithoutHeadersOrInnerPagesNoRowIsLost) {
  for (const PageUse use : {PageUse::kHeader, PageUse::kInner}) {
    for (const uint32_t page : image_.Pages(use)) image_.Zero(page);
  }
  const Model rescued = Rescue();
  for (const auto& [name, object] : AllUncertain(sample_.model)) {
    EXPECT_TRUE(std::ranges::includes(rescued.at(name).entries, object.entries)) << name;
  }
}

TEST_F(SalvageTest, WithoutAnyCatalogTreesAreNamedByNumber) {
  for (const PageUse use : {PageUse::kCatalog, PageUse::kFree, PageUse::kPending}) {
    for (const uint32_t page : image_.Pages(use)) image_.Zero(page);
  }
  const Model rescued = Rescue();
  EXPECT_EQ(rescued.size(), 5);
  int tree = 0;
  for (const char* name : {"deep", "rows", "scores", "ids", "tags"}) {
    EXPECT_TRUE(rescued.at(absl::StrCat("tree-", ++tree, ".uncertain")) == sample_.model.at(name));
  }
}

TEST_F(SalvageTest, AnOlderCatalogSuppliesTheNames) {
  image_.Zero(image_.Pages(PageUse::kCatalog).at(0));
  Model rescued = Rescue();
  Model expected = AllUncertain(sample_.model);
  expected.erase("empty.uncertain");
  --expected.at("counter.uncertain").next;
  EXPECT_EQ(Difference(expected, rescued), "");
}

TEST_F(SalvageTest, ReadsTheLogOfAFileThatWasNotClosed) {
  const Model model = Crash();
  image_.Zero(2);
  image_.bytes().resize(image_.bytes().size() - 1);
  EXPECT_EQ(Difference(model, Rescue()), "");
  EXPECT_TRUE(report_.losses.empty());
}

TEST_F(SalvageTest, NoRowIsCertainIfTheFileEndsInsideALogRecord) {
  Crash();
  // A record has the key and then the value, with its size between them.
  const size_t record = image_.bytes().find("second\x0dlogged second");
  ASSERT_NE(record, std::string::npos);
  image_.bytes().resize(record);
  Rescue();
  ASSERT_FALSE(report_.objects.empty());
  for (const SalvagedObject& object : report_.objects) EXPECT_FALSE(object.certain);
}

TEST_F(SalvageTest, AppliesALogThatTheDamagedFileCannotReplay) {
  const uint32_t leaf = Nodes("ids", 0).at(0);
  const Model model = Crash();
  image_.Zero(leaf);
  ASSERT_TRUE(absl::IsDataLoss(Database::Open(Spoiled(), {.read_only = true}).status()));
  const Model rescued = Rescue();
  EXPECT_TRUE(rescued.at("empty") == model.at("empty"));
  EXPECT_TRUE(std::ranges::includes(model.at("ids").entries, rescued.at("ids").entries));
}

TEST_F(SalvageTest, ADamagedLogLeavesNoRowCertain) {
  const Model model = Crash();
  // Only in the log does the value's size stand between it and its key.
  image_.bytes().at(image_.bytes().find("second\rlogged second")) ^= 1;
  EXPECT_EQ(Difference(AllUncertain(model), Rescue()), "");
}

TEST_F(SalvageTest, UncertainNamesFitAndCollideWithNothing) {
  const std::string longest = "x" + [] {
    std::string name;
    while (name.size() < kMaxNameSize - 1) name += "é";
    return name;
  }();
  Must(Must(Database::Open(sound_)).Write([&](WriteTxn& txn) {
    Must(txn.Rename("deep", longest));
    return txn.Rename("empty", "rows.uncertain");
  }));
  image_ = FileImage(sound_);
  image_.Zero(Nodes("rows", 1).at(0));
  image_.Zero(Nodes(longest, 2).at(0));
  report_ = Must(Salvage(Spoiled(), target_));
  const Model rescued = ReadModel(Must(Open(target_).BeginRead()));
  EXPECT_TRUE(rescued.at("rows.uncertain").entries.empty());
  EXPECT_TRUE(rescued.at("rows.uncertain.2") == sample_.model.at("rows"));
  EXPECT_TRUE(rescued.at(longest.substr(0, 245) + ".uncertain") == sample_.model.at("deep"));
}

TEST_F(SalvageTest, NeverReplacesAFileAndLeavesNoneAfterFailing) {
  EXPECT_TRUE(absl::IsAlreadyExists(Salvage(sound_, sound_).status()));
  EXPECT_TRUE(FileContent(sound_) == image_.bytes());
  EXPECT_TRUE(absl::IsNotFound(Salvage(directory_ / "absent", target_).status()));
  for (const size_t size : {0, 100, 50'000}) {
    image_.bytes().assign(size, 'x');
    EXPECT_TRUE(absl::IsDataLoss(Salvage(Spoiled(), target_).status()));
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory_.path()), {}), 2);
}

}  // namespace
}  // namespace ortet::test
