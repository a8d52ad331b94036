#include "tests/fuzz/exercise.h"

#include "ortet/inspect.h"
#include "ortet/salvage.h"
#include "tests/engine/file_content.h"
#include "tests/engine/must.h"
#include "tests/engine/random_reads.h"
#include "tests/engine/random_writes.h"
#include "tests/fuzz/require.h"

namespace ortet::test {
namespace {

class Exercise {
 public:
  explicit Exercise(const std::filesystem::path& path)
      : path_(path),
        copy_(path.string() + ".copy"),
        // Each file meets other operations, and the same ones when it is tried again.
        data_(std::hash<std::string>()(FileContent(path)),
              {.longest_run = 10, .longest_value = 3000, .flood_percent = 50}) {}

  void Run() {
    Try([&] { Read(Must(Database::Open(path_, {.read_only = true}))); });
    Try([&] {
      const SalvageReport report = Must(Salvage(path_, copy_));
      Require(report.losses.empty() || !sound_, "a sound file is salvaged whole");
      CheckCopy();
    });
    Try([&] { Write(Must(Database::Open(path_, {.create = false}))); });
  }

 private:
  template <typename Step>
  void Try(Step step) {
    try {
      step();
    } catch (const StatusError& error) {
      Require(!sound_, std::string("a file that passes the check works: ") + error.what());
    } catch (const Disagreement& error) {
      Require(!sound_, std::string("a file that passes the check is consistent: ") + error.what());
    }
  }

  void Read(const Database& database) {
    const CheckReport report = Must(Check(database));
    sound_ = report.faults.empty();
    Try([&] { Must(Summarize(database)); });
    if (!sound_) Try([&] { Must(InspectPage(path_, report.faults[0].page.value_or(0))); });
    const ReadTxn txn = Must(database.BeginRead());
    Try([&] { model_ = ReadModel(txn); });
    for (const ObjectInfo& info : Must(txn.List())) {
      if (info.kind == ObjectKind::kSequence) continue;
      Try([&] { Must(Outline(database, info.name, UINT64_MAX, [](const OutlineNode&) {})); });
      Try([&] { Must(Must(Trace(database, info.name, "hot")).status); });
      const ModelObject& object = model_.try_emplace(info.name, info.kind, info.id).first->second;
      Try([&] { ReadAtRandom(data_, txn, {{info.name, object}}); });
      if (info.key.empty() && info.value.empty()) untyped_.push_back(info.name);
    }
    Try([&] {
      Must(database.Backup(copy_));
      CheckCopy();
    });
  }

  void CheckCopy() {
    const Database copy = Must(Database::Open(copy_, {.read_only = true}));
    std::filesystem::remove(copy_);
    Must(Verify(copy));
    Agree(ReadModel(Must(copy.BeginRead())) == model_);
  }

  void Write(Database database) {
    Try([&] {
      WriteTxn txn = Must(database.BeginWrite());
      for (const std::string& name : untyped_) {
        for (int i = 0; i < 3; ++i) Try([&] { WriteAtRandom(data_, txn, name, model_.at(name)); });
      }
      Must(txn.Commit());
    });
    Try([&] { Must(database.Compact()); });
    Agree(ReadModel(Must(database.BeginRead())) == model_);
    Must(Verify(database));
  }

  const std::filesystem::path path_;
  const std::filesystem::path copy_;
  RandomData data_;
  bool sound_ = false;
  Model model_;
  std::vector<std::string> untyped_;
};

}  // namespace

void ExerciseFile(const std::filesystem::path& path) { Exercise(path).Run(); }

}  // namespace ortet::test
