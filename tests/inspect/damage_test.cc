// Whatever the damage, each call gives the right answer or DataLoss.
#include "tests/inspect/damage.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "ortet/salvage.h"
#include "tests/engine/fixture.h"
#include "tests/engine/random_reads.h"
#include "tests/engine/random_writes.h"

namespace ortet::test {
namespace {

// Returns whether `step` ran to its end. Any error but DataLoss fails the test.
template <typename Step>
bool Survives(const Step& step) {
  try {
    step();
    return true;
  } catch (const StatusError& error) {
    EXPECT_EQ(error.code(), absl::StatusCode::kDataLoss) << error.what();
  } catch (const Disagreement& error) {
    ADD_FAILURE() << error.what();
  }
  return false;
}

void ExpectContent(const Database& database, const Model& model) {
  EXPECT_EQ(Difference(model, ReadModel(Must(database.BeginRead()))), "");
}

bool IsListed(const SalvageReport& report, const std::string& name, const std::string& key) {
  return std::ranges::any_of(report.losses, [&](const Fault& loss) {
    if (loss.scope == Fault::Scope::kObject)
      return loss.object.name == name && loss.keys.Contains(key);
    return loss.keys.Contains(name);
  });
}

class DamageTest : public testing::Test {
 protected:
  // Only a copy in which the check finds a fault may give DataLoss.
  template <typename Step>
  void Try(const Step& step) {
    EXPECT_TRUE(Survives(step) || !sound_);
  }

  // Returns whether all the data can be read.
  bool Read(const Model& model, RandomData& data) {
    sound_ = false;
    const Database database = Must(Database::Open(path_, {.read_only = true}));
    sound_ = Must(Check(database)).faults.empty();
    const bool readable = Survives([&] { ExpectContent(database, model); });
    for (const auto& [name, object] : model) {
      Try([&, one = Model{{name, object}}] {
        ReadAtRandom(data, Must(database.BeginRead()), one);
      });
    }
    EXPECT_TRUE(readable || !sound_) << "the check missed it";
    ++outcomes_[sound_ ? "harmless" : readable ? "found_by_check_alone" : "found_by_reading"];

    Try([&] {
      Must(database.Backup(copy_));
      ExpectContent(Must(Database::Open(copy_, {.read_only = true})), model);
    });
    std::filesystem::remove(copy_);
    return readable;
  }

  void Rescue(const Model& model, bool readable) {
    const SalvageReport report = Must(Salvage(path_, copy_));
    const Database database = Must(Database::Open(copy_, {.read_only = true}));
    std::filesystem::remove(copy_);
    ExpectSound(database);
    Model rescued = ReadModel(Must(database.BeginRead()));
    for (const SalvagedObject& object : report.objects) {
      if (!object.certain) rescued.erase(object.info.name);
    }
    Model expected = model;
    std::erase_if(expected, [&](const auto& each) {
      return !rescued.contains(each.first) && IsListed(report, each.first, {});
    });
    for (auto& [name, object] : expected) {
      std::erase_if(object.entries, [&, &name = name](const Entry& entry) {
        return IsListed(report, name, entry.first) && !rescued[name].entries.contains(entry);
      });
    }
    EXPECT_EQ(Difference(expected, rescued), "");
    EXPECT_TRUE(report.losses.empty() || !readable) << report.losses[0].message;
  }

  // What could be read before a write can be read after it, with the write or without.
  void Write(Model model, RandomData& data, bool readable) {
    {
      Database database = Must(Database::Open(path_, {.create = false}));
      Try([&] {
        WriteTxn txn = Must(database.BeginWrite());
        Model changed = model;
        for (const char* name : {"deep", "rows", "ids", "tags"}) {
          if (data.Percent(50)) WriteAtRandom(data, txn, name, changed.at(name));
        }
        if (data.Percent(25)) ChangeNames(txn, changed);
        Must(txn.Commit());
        model = std::move(changed);
      });
      if (data.Percent(25)) Try([&] { Must(database.Compact()); });
    }
    const Database reopened = Must(Database::Open(path_, {.read_only = true}));
    EXPECT_TRUE(Survives([&] { ExpectContent(reopened, model); }) || !readable);
  }

  static void ChangeNames(WriteTxn& txn, Model& model) {
    Agree(Must(txn.NextInSequence("counter")) == model.at("counter").next++);
    const Savepoint savepoint = Must(txn.SetSavepoint());
    Must(txn.Drop("ids"));
    Must(txn.RollBackTo(savepoint));
    Agree(Must(txn.Drop("deep")) && model.erase("deep") == 1);
    Must(txn.Rename("rows", "deep"));
    model["deep"] = std::move(model.extract("rows").mapped());
  }

  bool sound_ = false;
  TemporaryDirectory directory_;
  const std::filesystem::path path_ = directory_ / "damaged";
  const std::filesystem::path copy_ = directory_ / "copy";
  std::map<std::string, int> outcomes_;
};

TEST_F(DamageTest, EveryCallGivesTheRightDataOrADamageError) {
  ForEachDamagedCopy(
      path_, 2000, [](const Sample&) {},
      [&](const Sample& sample, const DamagedCopy& copy) {
        SCOPED_TRACE(copy.description);
        RandomData data(copy.seed, {.longest_run = 10});
        bool readable = false;
        if (!Survives([&] { readable = Read(sample.model, data); })) ++outcomes_["refused_at_open"];
        // A salvage fails only when there is nothing to begin from.
        EXPECT_TRUE(Survives([&] { Rescue(sample.model, readable); }) ||
                    copy.bytes.size() < 3 * kPageBytes);
        EXPECT_TRUE(FileContent(path_) == copy.bytes);
        Try([&] { Write(sample.model, data, readable); });
        return !HasFailure();
      });
  for (const auto& [outcome, copies] : outcomes_) std::cout << outcome << ": " << copies << '\n';
  EXPECT_GT(outcomes_["found_by_reading"], 0);
}

}  // namespace
}  // namespace ortet::test
