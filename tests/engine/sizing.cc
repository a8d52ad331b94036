#include "tests/engine/sizing.h"

#include <cstdlib>
#include <cstring>
#include <iostream>

#include "tests/engine/model.h"

namespace ortet::test {
namespace {

// Calls `on_row(key, value)` for a table's rows, and `on_pair(key, id)` for an index's pairs.
template <typename OnRow, typename OnPair>
void ReadAll(const ReadTxn& txn, const ObjectInfo& info, OnRow on_row, OnPair on_pair) {
  if (info.kind == ObjectKind::kTable) {
    RowCursor rows = Must(txn.OpenTable(info.name)).Scan();
    while (rows.Next()) on_row(rows.key(), rows.value());
    Must(rows.status());
  } else if (info.kind == ObjectKind::kIndex) {
    PairCursor pairs = Must(txn.OpenIndex(info.name)).Scan();
    while (pairs.Next()) {
      info.id == IdType::kBytes ? on_pair(pairs.key(), pairs.id_bytes())
                                : on_pair(pairs.key(), pairs.id());
    }
    Must(pairs.status());
  }
}

void BulkLoad(const ReadTxn& source, const std::filesystem::path& path) {
  Database database = Must(Database::Open(path));
  WriteTxn txn = Must(database.BeginWrite());
  for (const ObjectInfo& info : Must(source.List())) {
    std::optional<WriteTable> table;
    std::optional<WriteIndex> index;
    if (info.kind == ObjectKind::kTable) table = Must(txn.OpenTable(info.name));
    if (info.kind == ObjectKind::kIndex) index = Must(txn.OpenIndex(info.name, {.id = info.id}));
    if (info.kind == ObjectKind::kSequence) Must(txn.SetSequence(info.name, info.next));
    ReadAll(
        source, info, [&](auto key, auto value) { Must(table->Append(key, value)); },
        [&](auto key, auto id) { Must(index->Append(key, id)); });
  }
  Must(txn.Commit());
}

}  // namespace

uint64_t Scaled(uint64_t small, uint64_t full) {
  return std::getenv("ORTET_FULL_SCALE") != nullptr ? full : small;
}

uint64_t Scramble(uint64_t number) {
  for (int round = 0; round < 2; ++round) number = (number ^ number >> 31) * 0x9e3779b97f4a7c15;
  return number ^ number >> 29;
}

std::string ValueOf(uint64_t seed, size_t size) {
  std::string value(size, static_cast<char>(seed));
  const std::string stamp = BigEndian(Scramble(seed + size));
  for (size_t at = 0; at < size; at += 1024) stamp.copy(&value[at], size - at);
  return value;
}

uint64_t Digest(const ReadTxn& txn) {
  uint64_t digest = 0;
  const auto mix = [&]<typename... Parts>(const Parts&... parts) {
    ((digest = Scramble(digest + std::hash<Parts>()(parts))), ...);
  };
  for (const ObjectInfo& info : Must(txn.List())) {
    mix(info.name, info.kind, info.rows, info.next);
    ReadAll(txn, info, mix, mix);
  }
  return digest;
}

uint64_t BulkLoadedBytes(const ReadTxn& txn) {
  const TemporaryDirectory directory;
  BulkLoad(txn, directory / "fresh.ortet");
  return std::filesystem::file_size(directory / "fresh.ortet");
}

void ExpectRatio(std::string_view what, uint64_t bytes, uint64_t baseline, double most) {
  const double ratio = static_cast<double>(bytes) / static_cast<double>(baseline);
  std::cout << what << ": " << bytes << " / " << baseline << " = " << ratio << '\n' << std::flush;
  EXPECT_LE(ratio, most) << what;
}

void SpaceTest::Thin(std::string_view name, uint64_t count, uint64_t keep) {
  WriteTxn txn = BeginWrite();
  WriteTable table = Must(txn.OpenTable(name));
  for (uint64_t i = 0; i < count; ++i) {
    if (i % keep != 0) Agree(Must(table.Erase(KeyOf(i))));
  }
  Must(txn.Commit());
}

std::string SpaceTest::KeyOf(uint64_t row) { return BigEndian(Scramble(row)); }

}  // namespace ortet::test
