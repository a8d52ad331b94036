// Damage that comes while a handle is open, to pages that it has verified or written.
#include <gtest/gtest.h>

#include <chrono>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "ortet/check.h"
#include "tests/engine/fixture.h"
#include "tests/engine/random_reads.h"
#include "tests/engine/random_writes.h"
#include "tests/engine/setting.h"
#include "tests/inspect/sample.h"

namespace ortet::test {
namespace {

enum class Harm { kZeroPage, kZeroSector, kRandomSector, kFlipByte, kStaleSector };
enum class Outcome { kRight, kDataLoss, kWrong };

template <typename Step>
Outcome OutcomeOf(const Step& step) {
  try {
    step();
    return Outcome::kRight;
  } catch (const StatusError& error) {
    EXPECT_EQ(error.code(), absl::StatusCode::kDataLoss) << error.what();
    return Outcome::kDataLoss;
  } catch (const Disagreement&) {
    return Outcome::kWrong;
  }
}

class LiveDamageTest : public testing::Test {
 protected:
  static constexpr uint64_t kSector = 512;
  static constexpr std::array kNames = {"deep", "rows", "ids", "tags", "tiny", "wide"};

  // Adds to the sample leaves with sectors of slots, and an inner page with several of cells.
  static Sample MakeLargerSample(const std::filesystem::path& path) {
    Sample sample = MakeSample(path);
    RandomData data(1, {});
    for (int round = 0; round < 2; ++round) {
      sample.earlier.push_back(FileContent(path));
      Database database = Must(Database::Open(path));
      WriteTxn txn = Must(database.BeginWrite());
      WriteTable tiny = Must(txn.OpenTable("tiny"));
      WriteTable wide = Must(txn.OpenTable("wide"));
      for (int i = 0; i < 400; ++i) Must(tiny.Put(absl::StrCat(data.Below(1 << 30)), "v"));
      for (int i = 0; i < 90; ++i) {
        Must(wide.Put(absl::StrCat(data.Below(1 << 30)), std::string(1100, 'w')));
      }
      sample.model = ReadModel(txn);
      Must(txn.Commit());
    }
    sample.image = FileImage(path);
    return sample;
  }

  // Calls `trial` on a sound file, again and again. ORTET_DAMAGED_COPIES sets how often.
  template <typename Trial>
  void Repeat(uint64_t times, const Trial& trial) {
    const uint64_t first = Setting("ORTET_DAMAGE_SEED", 0);
    const uint64_t end = first + Setting("ORTET_DAMAGED_COPIES", times);
    for (uint64_t seed = first; seed < end && !HasFailure(); ++seed) {
      SCOPED_TRACE(absl::StrCat("seed ", seed));
      WriteFile(path_, sample_.image.bytes());
      RandomData data(seed, {.longest_run = 10, .flood_percent = 20});
      trial(data);
    }
    EXPECT_GT(noticed_, 0);
  }

  void Overwrite(uint64_t offset, std::string_view bytes) const {
    std::fstream file(path_, std::ios::in | std::ios::out | std::ios::binary);
    Agree(file.seekp(offset).write(bytes.data(), std::ssize(bytes)).flush().good());
  }

  void Damage(RandomData& data, uint64_t page, Harm harm) {
    const uint64_t at = page * kPageBytes + data.Below(data.Percent(25) ? 128 : kPageBytes);
    const uint64_t sector = at - at % kSector;
    damage_ = absl::StrFormat("harm %d at byte %d of page %d", std::to_underlying(harm),
                              at % kPageBytes, page);
    std::string bytes(harm == Harm::kZeroPage ? kPageBytes : kSector, '\0');
    if (harm == Harm::kFlipByte) {
      std::ifstream file(path_, std::ios::binary);
      const uint64_t flipped = data.Percent(50) ? 1 << data.Below(8) : 1 + data.Below(255);
      return Overwrite(at, std::string(1, static_cast<char>(file.seekg(at).get() ^ flipped)));
    }
    if (harm == Harm::kRandomSector) {
      for (char& byte : bytes) byte = static_cast<char>(data.Below(256));
    } else if (harm == Harm::kStaleSector) {
      const std::string& earlier = sample_.earlier[data.Below(sample_.earlier.size())];
      if (sector < earlier.size()) earlier.copy(bytes.data(), kSector, sector);
    }
    Overwrite(harm == Harm::kZeroPage ? page * kPageBytes : sector, bytes);
  }

  static Harm AnyHarm(RandomData& data) { return static_cast<Harm>(data.Below(5)); }

  // Each kind of page is picked about as often.
  uint32_t AnyNode(RandomData& data, bool inner) const {
    for (;;) {
      const std::vector<uint32_t> pages = data.Percent(10) ? sample_.image.Pages(PageUse::kCatalog)
                                                           : nodes_[data.Below(nodes_.size())];
      const uint32_t page = pages[data.Below(pages.size())];
      if ((sample_.image.Get(page).level != 0) == inner) return page;
    }
  }

  // Among them are extents, the free space, and whatever the handle has written.
  uint64_t AnyDataPage(RandomData& data) const {
    if (data.Percent(50)) return AnyNode(data, data.Percent(30));
    return 3 + data.Below(std::filesystem::file_size(path_) / kPageBytes - 3);
  }

  std::vector<std::vector<uint32_t>> GroupNodes() const {
    std::map<std::tuple<uint32_t, pager::PageKind, int>, std::vector<uint32_t>> groups;
    for (uint32_t number = 0; number < sample_.image.page_count(); ++number) {
      const PageUse use = sample_.image.use(number);
      if (use < PageUse::kCatalog || use > PageUse::kIds) continue;
      const pager::Page page = sample_.image.Get(number);
      groups[{page.tree, page.kind, page.level}].push_back(number);
    }
    std::vector<std::vector<uint32_t>> nodes;
    nodes.reserve(groups.size());
    for (auto& [place, pages] : groups) nodes.push_back(std::move(pages));
    return nodes;
  }

  static Outcome ReadAll(const Database& database, const Model& model) {
    return OutcomeOf([&] { Agree(ReadModel(Must(database.BeginRead())) == model); });
  }

  Database OpenAndRead(const Options& options) const {
    Database database = Must(Database::Open(path_, options));
    EXPECT_EQ(ReadAll(database, sample_.model), Outcome::kRight);
    return database;
  }

  // Each question is put to pages that are trusted, as the first after the damage would be.
  void ReadAfterDamage(RandomData& data, uint64_t page, Harm harm, bool may_be_wrong) {
    const Database database = OpenAndRead({.read_only = true});
    const ReadTxn txn = Must(database.BeginRead());
    const auto ask = [&](const auto& question) {
      Damage(data, page, harm);
      const Outcome outcome = OutcomeOf(question);
      EXPECT_TRUE(outcome != Outcome::kWrong || may_be_wrong) << damage_;
      Overwrite(page * kPageBytes,
                std::string_view(sample_.image.bytes()).substr(page * kPageBytes, kPageBytes));
      if (outcome != Outcome::kDataLoss) return;
      ++noticed_;
      EXPECT_EQ(ReadAll(database, sample_.model), Outcome::kRight);
    };
    ask([&] { Agree(ReadModel(txn) == sample_.model); });
    ask([&] { GetEveryRow(txn); });
    for (int i = 0; i < 2; ++i) ask([&] { ReadAtRandom(data, txn, sample_.model); });
  }

  void GetEveryRow(const ReadTxn& txn) const {
    for (const auto& [name, object] : sample_.model) {
      if (object.kind != ObjectKind::kTable) continue;
      const ReadTable table = Must(txn.OpenTable(name));
      for (const auto& [key, value] : object.entries) Agree(Must(table.Get(key)) == value);
    }
  }

  static void WriteSome(RandomData& data, WriteTxn& txn, Model& model) {
    for (const char* name : kNames) {
      for (uint64_t n = data.Below(4); n > 0; --n) WriteAtRandom(data, txn, name, model.at(name));
    }
  }

  // A new handle finds the right data or an error.
  void ExpectNothingLaundered(const std::filesystem::path& path, const Model& model) const {
    const Outcome outcome = OutcomeOf([&] {
      const Database database = Must(Database::Open(path, {.read_only = true}));
      const ReadTxn txn = Must(database.BeginRead());
      Agree(ReadModel(txn) == model);
    });
    EXPECT_NE(outcome, Outcome::kWrong) << damage_;
  }

  // Changes the last byte of a value in "wide", where no quick look would see it. Returns its key.
  std::string SpoilAValue() const {
    const PageEntry entry = Must(InspectPage(path_, leaf_)).entries.front();
    const std::string& bytes = sample_.image.bytes();
    Overwrite(bytes.rfind('w', (leaf_ + 1) * kPageBytes - 1), "x");
    return entry.key;
  }

  static Outcome GetWide(const ReadTxn& txn, const std::string& key) {
    return OutcomeOf([&] { Must(Must(txn.OpenTable("wide")).Get(key)); });
  }

  TemporaryDirectory directory_;
  const std::filesystem::path path_ = directory_ / "live";
  const Sample sample_ = MakeLargerSample(path_);
  const std::vector<std::vector<uint32_t>> nodes_ = GroupNodes();
  const uint32_t leaf_ = NodesOf(path_, "wide", 0).front();
  std::string damage_;
  int noticed_ = 0;
};

TEST_F(LiveDamageTest, ADamagedInnerPageGivesNoWrongAnswer) {
  Repeat(150, [&](RandomData& data) {
    ReadAfterDamage(data, AnyNode(data, /*inner=*/true), AnyHarm(data), /*may_be_wrong=*/false);
  });
}

TEST_F(LiveDamageTest, ZerosInALeafGiveNoWrongAnswer) {
  Repeat(500, [&](RandomData& data) {
    const Harm harm = data.Percent(10) ? Harm::kZeroPage : Harm::kZeroSector;
    ReadAfterDamage(data, AnyNode(data, /*inner=*/false), harm, /*may_be_wrong=*/false);
  });
}

TEST_F(LiveDamageTest, AnyDamageGivesAnAnswerOrDataLoss) {
  Repeat(150, [&](RandomData& data) {
    ReadAfterDamage(data, AnyDataPage(data), AnyHarm(data), /*may_be_wrong=*/true);
  });
}

TEST_F(LiveDamageTest, AScanThatDamageOvertakesIsWholeOrFails) {
  Repeat(300, [&](RandomData& data) {
    const std::string name = std::array{"deep", "tiny", "wide"}[data.Below(3)];
    const std::vector<uint32_t> pages = NodesOf(path_, name, static_cast<int>(data.Below(2)));
    const Database database = Must(Database::Open(path_, {.read_only = true}));
    const ReadTxn txn = Must(database.BeginRead());
    const ReadTable table = Must(txn.OpenTable(name));
    uint64_t rows = 0;
    for (RowCursor cursor = table.Scan(); cursor.Next();) ++rows;

    const uint64_t damage_at = 1 + data.Below(rows);
    uint64_t seen = 0;
    RowCursor cursor = table.Scan({}, data.AnyDirection());
    while (cursor.Next()) {
      if (++seen == damage_at) Damage(data, pages[data.Below(pages.size())], AnyHarm(data));
    }
    if (OutcomeOf([&] { Must(cursor.status()); }) == Outcome::kDataLoss) {
      ++noticed_;
    } else {
      EXPECT_EQ(seen, rows) << damage_;
    }
  });
}

TEST_F(LiveDamageTest, NoWriteBackupOrCompactionMakesDamageLookSound) {
  const std::filesystem::path copy = directory_ / "copy";
  Repeat(300, [&](RandomData& data) {
    Model model = sample_.model;
    {
      // With so little memory, a transaction writes pages early and reads them back.
      Database database = OpenAndRead({.memory_budget = data.Percent(50) ? 1U : 1U << 28});
      const uint64_t moment = data.Below(4);
      const auto damage_at = [&](uint64_t now) {
        for (int i = 0; i < 3 && now == moment; ++i) Damage(data, AnyDataPage(data), AnyHarm(data));
      };
      const Outcome written = OutcomeOf([&] {
        damage_at(0);
        WriteTxn txn = Must(database.BeginWrite());
        Model changed = model;
        WriteSome(data, txn, changed);
        if (moment == 1) Agree(ReadModel(txn) == changed);
        damage_at(1);
        WriteSome(data, txn, changed);
        if (data.Percent(20)) Agree(Must(txn.Drop("ids")) && changed.erase("ids") == 1);
        damage_at(2);
        Must(txn.Commit());
        model = std::move(changed);
        damage_at(3);
      });
      // Only a page that the transaction itself has verified can mislead it.
      EXPECT_TRUE(written != Outcome::kWrong || moment == 1) << damage_;
      noticed_ += written == Outcome::kDataLoss ? 1 : 0;

      if (data.Percent(50)) {
        OutcomeOf([&] { Must(database.Compact()); });
      } else if (OutcomeOf([&] { Must(database.Backup(copy)); }) == Outcome::kRight) {
        EXPECT_EQ(ReadAll(Must(Database::Open(copy)), model), Outcome::kRight) << damage_;
        std::filesystem::remove(copy);
      }
    }
    ExpectNothingLaundered(path_, model);
  });
}

TEST_F(LiveDamageTest, ALongLivedSnapshotComesToSeeDamageAndKeepsSeeingIt) {
  const Database database = OpenAndRead({.read_only = true});
  const ReadTxn txn = Must(database.BeginRead());
  const std::string key = SpoilAValue();
  for (int tries = 0; tries < 3000 && GetWide(txn, key) != Outcome::kDataLoss; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(GetWide(txn, key), Outcome::kDataLoss);
}

TEST_F(LiveDamageTest, AHandleThatHasBeenIdleVerifiesAfresh) {
  const Database database = OpenAndRead({.read_only = true});
  const std::string key = SpoilAValue();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  EXPECT_EQ(GetWide(Must(database.BeginRead()), key), Outcome::kDataLoss);
}

TEST_F(LiveDamageTest, DamageThatOneCallHasFoundIsHiddenFromNoOther) {
  using Finder = std::function<absl::Status(Database&, const std::string& key)>;
  const std::array<Finder, 3> finders = {
      [](Database& database, const std::string&) { return Verify(database); },
      [&](Database& database, const std::string&) { return database.Backup(directory_ / "copy"); },
      [](Database& database, const std::string& key) {
        WriteTxn txn = Must(database.BeginWrite());
        return Must(txn.OpenTable("wide")).Get(key).status();
      }};
  for (const Finder& find : finders) {
    WriteFile(path_, sample_.image.bytes());
    Database database = OpenAndRead({});
    const std::string key = SpoilAValue();
    EXPECT_TRUE(absl::IsDataLoss(find(database, key)));
    EXPECT_EQ(GetWide(Must(database.BeginRead()), key), Outcome::kDataLoss);
  }
}

}  // namespace
}  // namespace ortet::test
