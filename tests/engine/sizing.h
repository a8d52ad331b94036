// For tests of space, which run scaled down unless ORTET_FULL_SCALE is set.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tests/engine/fixture.h"

namespace ortet::test {

uint64_t Scaled(uint64_t small, uint64_t full);

// A bijection, so distinct numbers give distinct keys, in no order.
uint64_t Scramble(uint64_t number);

// Bytes that depend on both arguments.
std::string ValueOf(uint64_t seed, size_t size);

// A hash of all that the transaction sees, for content too large for a Model.
uint64_t Digest(const ReadTxn& txn);

// The size of a closed file into which all that the transaction sees has been bulk loaded.
uint64_t BulkLoadedBytes(const ReadTxn& txn);

// Prints the ratio, and fails the test if it is above `most`.
void ExpectRatio(std::string_view what, uint64_t bytes, uint64_t baseline, double most);

class SpaceTest : public DatabaseTest {
 protected:
  SpaceTest() { options_.durability = Durability::kDeferred; }

  uint64_t FileBytes() const { return std::filesystem::file_size(path()); }

  // Rows [0, count), under scrambled keys, in one transaction.
  template <typename SizeOf>
  void Load(std::string_view name, uint64_t count, SizeOf size_of) {
    WriteTxn txn = BeginWrite();
    WriteTable table = Must(txn.OpenTable(name));
    for (uint64_t i = 0; i < count; ++i) Must(table.Put(KeyOf(i), ValueOf(i, size_of(i))));
    Must(txn.Commit());
  }
  void LoadEven(std::string_view name, uint64_t count, size_t size) {
    Load(name, count, [&](uint64_t) { return size; });
  }

  // Erases all of rows [0, count) but each `keep`th.
  void Thin(std::string_view name, uint64_t count, uint64_t keep);

  static std::string KeyOf(uint64_t row);
};

}  // namespace ortet::test
