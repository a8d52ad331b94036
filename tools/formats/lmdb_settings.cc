#include "tools/formats/lmdb_settings.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "tools/frame/failure.h"
#include "tools/frame/text.h"

namespace ortet::tools {
namespace {

constexpr std::string_view kNameField = "name_hex";

std::vector<LmdbField> NumericFields() {
  std::vector<LmdbField> fields(kLmdbFlags.begin(), kLmdbFlags.end());
  fields.insert(fields.end(), {{"mapsize", &LmdbSettings::mapsize},
                               {"maxreaders", &LmdbSettings::maxreaders},
                               {"key_bytes", &LmdbSettings::key_bytes},
                               {"id_bytes", &LmdbSettings::id_bytes},
                               {"big_endian_ids", &LmdbSettings::big_endian_ids},
                               {"unnamed", &LmdbSettings::unnamed},
                               {"custom_order", &LmdbSettings::custom_order}});
  return fields;
}

bool HasSettingsTable(const ReadTxn& txn) {
  absl::StatusOr<ObjectInfo> found = txn.Describe(kLmdbSettingsTable);
  if (absl::IsNotFound(found.status())) return false;
  const ObjectInfo info = Must(std::move(found));
  return info.kind == ObjectKind::kTable && info.key.empty() && info.value.empty();
}

}  // namespace

LmdbSettings LmdbSettings::ImpliedBy(const ObjectInfo& info) {
  LmdbSettings settings;
  if (HasOneIntColumn(info.key)) {
    settings.integerkey = 1;
    settings.key_bytes = sizeof(uint64_t);
  }
  if (info.kind != ObjectKind::kIndex) return settings;
  settings.dupsort = 1;
  if (info.id == IdType::kInteger) {
    settings.dupfixed = 1;
    settings.integerdup = 1;
    settings.id_bytes = sizeof(uint64_t);
  }
  return settings;
}

LmdbSettings LmdbSettings::Parse(std::string_view text) {
  const std::vector<LmdbField> fields = NumericFields();
  LmdbSettings settings;
  for (const auto letters : std::views::split(text, ' ')) {
    const std::string_view word(letters);
    const size_t equals = word.find('=');
    const std::string_view name = word.substr(0, equals);
    const auto field = std::ranges::find(fields, name, &LmdbField::name);
    if (equals == word.npos || (field == fields.end() && name != kNameField)) {
      throw BadInput(
          std::format("{} holds the unknown setting {}", Quoted(kLmdbSettingsTable), Quoted(word)));
    }
    if (name == kNameField) {
      AppendFromHex(word.substr(equals + 1), settings.name);
    } else {
      settings.*field->member = ParseUint64(word.substr(equals + 1));
    }
  }
  return settings;
}

std::string LmdbSettings::ToString() const {
  std::vector<std::string> words;
  for (const auto& [field, member] : NumericFields()) {
    if (this->*member != 0) words.push_back(std::format("{}={}", field, this->*member));
  }
  if (!name.empty()) {
    words.push_back(std::format("{}={}", kNameField, absl::BytesToHexString(name)));
  }
  return absl::StrJoin(words, " ");
}

// The map takes address space but no disk, so it is generous: LMDB's pages may be a third full, a
// large value is rounded up to pages, and mdb_load's commits leave freed pages behind.
uint64_t MapBytesFor(uint64_t rows, uint64_t bytes) {
  constexpr uint64_t kMapBytesPerByte = 8;
  constexpr uint64_t kRowOverhead = 16;
  constexpr uint64_t kMebibyte = uint64_t{1} << 20;
  return ((rows * kRowOverhead + bytes) * kMapBytesPerByte / kMebibyte + 1) * kMebibyte;
}

bool HasOneIntColumn(const Columns& key) { return key == Columns{{ColumnType::kInt}}; }

StoredLmdbSettings ReadLmdbSettings(const ReadTxn& txn) {
  StoredLmdbSettings stored;
  if (!HasSettingsTable(txn)) return stored;
  RowCursor rows = Must(txn.OpenTable(kLmdbSettingsTable)).Scan();
  while (rows.Next()) stored.emplace(rows.key(), rows.value());
  Must(rows.status());
  return stored;
}

void StoreLmdbSettings(WriteTxn& txn, std::string_view name, const LmdbSettings& settings) {
  Must(Must(txn.OpenTable(kLmdbSettingsTable, {})).Put(name, settings.ToString()));
}

void EraseLmdbSettings(WriteTxn& txn, std::string_view name) {
  if (!HasSettingsTable(txn)) return;
  WriteTable table = Must(txn.OpenTable(kLmdbSettingsTable));
  if (Must(table.Erase(name)) && Must(table.Count()) == 0) Must(txn.Drop(kLmdbSettingsTable));
}

}  // namespace ortet::tools
