#include "tests/format/samples.h"

#include <fstream>
#include <optional>
#include <string>
#include <tuple>

#include "ortet/database.h"
#include "ortet/tuple.h"
#include "pager/headers/headers.h"
#include "tests/engine/file_content.h"
#include "tests/engine/must.h"

namespace ortet::test {
namespace {

namespace fs = std::filesystem;

template <template <typename...> typename Codec, typename Text>
using EveryType = Codec<int64_t, Text, float, double, Decimal, Bytes, bool, Uuid,
                        std::tuple<int, std::string>, std::optional<int>>;
using TypedKey = EveryType<Key, Desc<std::string>>;
using TypedValue = EveryType<Value, std::string>;

template <typename Codec>
std::string TypedBytes(int64_t number) {
  return Codec::Encode({number, "Ørsted", 0.5F, -1e300, Must(Decimal::Parse("-12.034")),
                        Bytes{std::string("\0\xff", 2)}, true,
                        Must(Uuid::Parse("00112233-4455-6677-8899-aabbccddeeff")),
                        std::tuple<int, std::string>(7, "inner"), std::nullopt});
}

std::string Filled(size_t size, int fill) { return std::string(size, static_cast<char>(fill)); }

Model SmallContent() {
  Model model;
  model["empty"];
  model["rows"].entries = {{"", "empty key"}, {"a", ""}, {"b", "2"}, {"c", "3"}, {"x", "24"}};
  model["typed"].entries = {{TypedBytes<TypedKey>(-300), TypedBytes<TypedValue>(INT64_MIN)},
                            {TypedBytes<TypedKey>(0), TypedBytes<TypedValue>(INT64_MAX)}};
  model["integers"] = {ObjectKind::kIndex, IdType::kInteger, {{"one", BigEndian(UINT64_MAX)}}};
  model["strings"] = {ObjectKind::kIndex, IdType::kBytes, {{"few", ""}, {"few", "id"}}};
  model["sequence"] = {.kind = ObjectKind::kSequence, .next = 42};
  return model;
}

void Store(WriteTxn& txn, const Model& model) {
  for (const auto& [name, object] : model) {
    if (object.kind == ObjectKind::kSequence) {
      Must(txn.SetSequence(name, object.next));
    } else if (object.kind == ObjectKind::kTable) {
      WriteTable table = Must(txn.OpenTable(name, name == "typed" ? TypedSchema() : TableSchema()));
      for (const auto& [key, value] : object.entries) Must(table.Put(key, value));
    } else {
      WriteIndex index = Must(txn.OpenIndex(name, {.id = object.id}));
      for (const auto& [key, id] : object.entries) {
        Must(object.id == IdType::kBytes ? index.Add(key, id) : index.Add(key, FromBigEndian(id)));
      }
    }
  }
}

template <typename Action>
void Commit(Database& database, Action action) {
  WriteTxn txn = Must(database.BeginWrite());
  action(txn);
  Must(txn.Commit());
}

// So many pages, freed one by one under a reader, overflow the root of the free space into a list.
constexpr int kPendingPages = 120;

void WriteClosed(const fs::path& path) {
  std::optional<ReadTxn> reader;
  Database database = Must(Database::Open(path));
  Commit(database, [](WriteTxn& txn) {
    WriteTable scratch = Must(txn.OpenTable("scratch"));
    Must(scratch.Put("free", Filled(100'000, 0)));
    for (int i = 0; i < kPendingPages; ++i) Must(scratch.Put(BigEndian(i), Filled(4000, 0)));
    Store(txn, ClosedContent());
  });
  Commit(database, [](WriteTxn& txn) { Must(Must(txn.OpenTable("scratch")).Erase("free")); });
  reader = Must(Must(Database::Open(path, {.read_only = true})).BeginRead());
  for (int i = 0; i < kPendingPages; ++i) {
    Commit(database,
           [&](WriteTxn& txn) { Must(Must(txn.OpenTable("scratch")).Erase(BigEndian(i))); });
  }
  Commit(database, [](WriteTxn& txn) { Must(txn.Drop("scratch")); });
}

void MakeEveryChange(Database& database) {
  Commit(database, [](WriteTxn& txn) {
    WriteTable rows = Must(txn.OpenTable("rows"));
    Must(rows.Put("long", Filled(5000, 'v')));
    Must(rows.Erase("a"));
    Must(rows.EraseRange(KeyRange::Between("b", "c")));
    Must(rows.EraseRange(KeyRange::From("x")));
  });
  Commit(database, [](WriteTxn& txn) {
    Must(Must(txn.OpenIndex("integers")).Add("two", 2));
    Must(Must(txn.OpenIndex("integers")).Remove("one", UINT64_MAX));
    Must(Must(txn.OpenIndex("strings")).Add("few", "more"));
    Must(Must(txn.OpenIndex("strings")).Remove("few", "id"));
  });
  Commit(database, [](WriteTxn& txn) {
    Must(txn.OpenTable("created"));
    Must(txn.Drop("empty"));
    Must(txn.Rename("strings", "renamed"));
    Must(txn.NextInSequence("sequence"));
  });
}

// Of all that is written after the checkpoint, only the log reaches the sample.
void WriteUnreplayed(const fs::path& path) {
  std::string image;
  {
    Database database = Must(Database::Open(path));
    const auto log = [&] {
      return pager::ReadHeaders(*pager::RealFileSystem().Open(path, false)).newest().log;
    };
    do {
      Commit(database, [](WriteTxn& txn) { Store(txn, SmallContent()); });
    } while (!log().open());
    image = FileContent(path);
    MakeEveryChange(database);
    const uint64_t start = pager::BytesIn(log().ring.first);
    image.replace(start, log().capacity(), FileContent(path), start, log().capacity());
  }
  Agree((std::ofstream(path, std::ios::binary) << image).flush().good());
}

}  // namespace

TableSchema TypedSchema() { return {TypedKey::columns(), TypedValue::columns()}; }

// Each tree has more than one leaf.
Model ClosedContent() {
  Model model = SmallContent();
  for (int i = 0; i < 18; ++i) model[Filled(250, 'A' + i)];

  auto& rows = model["rows"].entries;
  rows.emplace("one page", Filled(2001, 1));
  rows.emplace("three pages", Filled(3 * 4096, 3));
  for (int i = 0; i < 3; ++i) rows.emplace(Filled(600, 'k') + BigEndian(i), Filled(2000, i));

  auto& integers = model["integers"].entries;
  for (uint64_t i = 0; i < 12; ++i) {
    integers.emplace("bitmap", BigEndian(1000 + 3 * i));
    for (int width = 1; width <= 8; ++width) {
      integers.emplace("width " + std::to_string(width),
                       BigEndian((i * 20 + i % 2) << (8 * width - 8)));
    }
  }
  for (uint64_t i = 0; i < 700; ++i) integers.emplace("many", BigEndian(i << 50));
  for (int i = 0; i < 11; ++i) integers.emplace(Filled(400, 'A' + i), BigEndian(i));

  auto& strings = model["strings"].entries;
  for (int i = 0; i < 12; ++i) strings.emplace("many", Filled(400, 'A' + i));
  strings.emplace("many", Filled(5000, 'L'));
  return model;
}

Model UnreplayedContent() {
  Model model = SmallContent();
  model["rows"].entries = {{"", "empty key"}, {"c", "3"}, {"long", Filled(5000, 'v')}};
  model["integers"].entries = {{"two", BigEndian(2)}};
  model["renamed"] = {ObjectKind::kIndex, IdType::kBytes, {{"few", ""}, {"few", "more"}}};
  model["created"];
  model["sequence"].next = 43;
  model.erase("strings");
  model.erase("empty");
  return model;
}

Model LargeContent() {
  Model model = SmallContent();
  model["rows"].entries.emplace("past the hole", Filled(20 * 4096, 'p'));
  return model;
}

void WriteLargeSample(const fs::path& directory) {
  Database database = Must(Database::Open(directory / kLargeSample));
  Commit(database, [](WriteTxn& txn) {
    Must(Must(txn.OpenTable("scratch")).Put("hole", Filled(130 << 20, 0)));
    Store(txn, LargeContent());
  });
  Commit(database, [](WriteTxn& txn) { Must(txn.Drop("scratch")); });
}

void WriteSamples(const fs::path& directory) {
  fs::create_directories(directory);
  if (fs::exists(directory / kClosedSample) || fs::exists(directory / kUnreplayedSample)) {
    throw std::runtime_error(directory.string() + " holds samples already");
  }
  WriteClosed(directory / kClosedSample);
  WriteUnreplayed(directory / kUnreplayedSample);
}

}  // namespace ortet::test
