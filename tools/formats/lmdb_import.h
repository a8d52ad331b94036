// Turns the databases of an LMDB environment into tables and indexes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "tools/formats/lmdb.h"
#include "tools/formats/lmdb_settings.h"

namespace ortet::tools {

// Every call throws Failure on bad input.
class LmdbImporter {
 public:
  LmdbImporter(Loader& loader, const LmdbImport& options);

  void BeginDatabase(const std::optional<std::string>& name, const LmdbSettings& header);
  void TakeRow(std::string_view key, std::string_view value);
  void EndDatabase();

  // After the last database.
  void Finish();

 private:
  struct Imported {
    ObjectInfo info;
    LmdbSettings settings;
    uint64_t rows = 0;
    uint64_t bytes = 0;
  };

  std::string ChooseName(const std::optional<std::string>& name);
  void OpenTarget(uint64_t key_bytes, uint64_t id_bytes);
  bool FollowsInOrder(std::string_view key, std::string_view value) const;
  void AddId(std::string_view key, std::string_view id);
  void CheckNamedDatabasesCame() const;
  void Remember(Imported& database, uint64_t map_size);

  Loader& loader_;
  const LmdbImport& options_;
  const StoredLmdbSettings stored_;
  std::map<std::string, Imported> imported_;
  bool met_unnamed_ = false;
  std::set<std::string> names_;     // Those in headers.
  std::set<std::string> recorded_;  // Those that the main database lists.

  Imported current_;
  Loader::Target* target_ = nullptr;  // Opened at the first row, which shows the integers' size.
  bool integer_keys_ = false;
  std::string previous_key_;
  std::string previous_id_;
};

}  // namespace ortet::tools
