// What an LMDB database is besides its rows. Where the catalog does not imply it, an import keeps
// it for the export in an ordinary table, as text under the object's name.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "ortet/transaction.h"

namespace ortet::tools {

inline constexpr std::string_view kLmdbSettingsTable = "ortet.lmdb";

// Zero is "not set".
struct LmdbSettings {
  // As mdb_dump's header names them.
  uint64_t reversekey = 0;
  uint64_t dupsort = 0;
  uint64_t integerkey = 0;
  uint64_t dupfixed = 0;
  uint64_t integerdup = 0;
  uint64_t reversedup = 0;
  uint64_t mapsize = 0;
  uint64_t maxreaders = 0;

  uint64_t key_bytes = 0;  // Of each integer.
  uint64_t id_bytes = 0;
  uint64_t big_endian_ids = 0;
  uint64_t unnamed = 0;
  uint64_t custom_order = 0;
  std::string name;  // LMDB's, if Ortet's differs.

  // What an object with no stored settings is exported with.
  static LmdbSettings ImpliedBy(const ObjectInfo& info);

  // From, and to, "integerkey=1 key_bytes=4". Parse throws Failure.
  static LmdbSettings Parse(std::string_view text);
  std::string ToString() const;

  friend bool operator==(const LmdbSettings&, const LmdbSettings&) = default;
};

struct LmdbField {
  std::string_view name;
  uint64_t LmdbSettings::* member;
};

inline constexpr auto kLmdbFlags = std::to_array<LmdbField>({
    {"reversekey", &LmdbSettings::reversekey},
    {"dupsort", &LmdbSettings::dupsort},
    {"integerkey", &LmdbSettings::integerkey},
    {"dupfixed", &LmdbSettings::dupfixed},
    {"integerdup", &LmdbSettings::integerdup},
    {"reversedup", &LmdbSettings::reversedup},
});

// An export's map is this, and MapBytesFor each database.
inline constexpr uint64_t kSpareMapBytes = uint64_t{64} << 20;
uint64_t MapBytesFor(uint64_t rows, uint64_t bytes);

bool HasOneIntColumn(const Columns& key);

// The text of the settings for each name that has some.
using StoredLmdbSettings = std::map<std::string, std::string, std::less<>>;
StoredLmdbSettings ReadLmdbSettings(const ReadTxn& txn);

void StoreLmdbSettings(WriteTxn& txn, std::string_view name, const LmdbSettings& settings);

// The table goes with its last row.
void EraseLmdbSettings(WriteTxn& txn, std::string_view name);

}  // namespace ortet::tools
