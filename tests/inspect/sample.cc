#include "tests/inspect/sample.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "ortet/tuple.h"
#include "tests/engine/must.h"

namespace ortet::test {
namespace {

using Random = std::mt19937_64;

std::string Noise(Random& random, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>('a' + random() % 26);
  return bytes;
}

void WriteTables(WriteTxn& txn, Random& random, int round) {
  // Neighbours share 470 bytes, so that few separators fit in a node.
  WriteTable deep = Must(txn.OpenTable("deep"));
  for (int i = 0; i < 24; i += 1 + 8 * round) {
    Must(deep.Put(absl::StrFormat("%d%s%02d", i / 7, std::string(470, '-'), i),
                  Noise(random, 1400)));
  }

  WriteTable rows = Must(txn.OpenTable("rows"));
  for (int i = 0; i < 120; ++i) {
    const std::string key = absl::StrFormat("row %03d", random() % 300);
    i % 5 == 0 ? Must(rows.Erase(key).status())
               : Must(rows.Put(key, Noise(random, random() % 100)));
  }
  Must(rows.Put("row 100 long value", Noise(random, 5000)));
  Must(rows.Put(absl::StrCat("row 200 ", std::string(600, 'k'), round % 2), "long key"));

  using ScoreKey = Key<int64_t, std::string>;
  using ScoreValue = Value<std::string>;
  WriteTable scores = Must(txn.OpenTable("scores", {ScoreKey::columns(), ScoreValue::columns()}));
  for (int i = 0; i < 40; ++i) {
    const std::string key =
        ScoreKey::Encode({static_cast<int64_t>(random() % 1000), Noise(random, 20)});
    Must(scores.Put(key, ScoreValue::Encode({Noise(random, 30)})));
  }
}

void WriteIndexes(WriteTxn& txn, Random& random, int round) {
  WriteIndex ids = Must(txn.OpenIndex("ids"));
  WriteIndex tags = Must(txn.OpenIndex("tags", {.id = IdType::kBytes}));
  for (int i = 0; i < 200; ++i) Must(ids.Add("hot", random()));
  for (int i = 0; i < 100; ++i) Must(ids.Add("dense", 1000 * round + random() % 200));
  for (int i = 0; i < 100; ++i) Must(ids.Add(absl::StrCat("key ", random() % 200), random()));
  for (int i = 0; i < 30; ++i) Must(tags.Add("hot", Noise(random, 50)));
  for (int i = 0; i < 10; ++i) Must(tags.Add(Noise(random, 1), Noise(random, 5)));
  Must(tags.Add("hot", std::string(500, 'i')));
}

}  // namespace

Sample MakeSample(const std::filesystem::path& path, uint64_t seed) {
  std::filesystem::remove(path);
  Random random(seed);
  Model model;
  std::vector<std::string> earlier;
  for (int round = 0; round < 3; ++round) {
    if (round > 0) earlier.push_back(FileContent(path));
    Database database = Must(Database::Open(path));
    WriteTxn txn = Must(database.BeginWrite());
    WriteTables(txn, random, round);
    WriteIndexes(txn, random, round);
    Must(txn.OpenTable("empty"));
    Must(txn.NextInSequence("counter"));
    model = ReadModel(txn);
    Must(txn.Commit());
  }
  return {std::move(model), FileImage(path), std::move(earlier)};
}

std::vector<uint32_t> NodesOf(const std::filesystem::path& path, const std::string& name, int level,
                              bool ids) {
  std::vector<uint32_t> pages;
  const Database database = Must(Database::Open(path, {.read_only = true}));
  Must(Outline(database, name, UINT64_MAX, [&](const OutlineNode& node) {
    if (node.level == level && (node.kind >= NodeInfo::Kind::kIntegerIds) == ids) {
      pages.push_back(node.page);
    }
  }));
  return pages;
}

}  // namespace ortet::test
