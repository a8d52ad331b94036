#include <algorithm>
#include <bit>
#include <format>

#include "ortet/tuple.h"
#include "tools/formats/lmdb.h"
#include "tools/formats/lmdb_settings.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

// LMDB's limit as it is built by default. It holds for duplicates and names too.
constexpr size_t kLongestKey = 511;

using IntegerKey = Key<uint64_t>;

// One database of the text.
struct Export {
  const ObjectInfo* info;
  LmdbSettings settings;
  bool imported = false;  // The settings were stored, so a program relies on them.
  bool main = false;
  uint64_t bytes = 0;

  bool integer_keys() const { return settings.integerkey != 0 && HasOneIntColumn(info->key); }
  const std::string& name() const { return settings.name.empty() ? info->name : settings.name; }
};

size_t IntegerSize(uint64_t setting) {
  return setting == sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
}

std::string_view BytesOf(const uint64_t& number, size_t size) {
  return {reinterpret_cast<const char*>(&number), size};
}

Failure Misfit(const Export& database, std::string_view rule, std::string_view found) {
  return BadInput(std::format("LMDB {}, but {} has {}", rule, Quoted(database.info->name), found));
}

Failure TooWide(const Export& database, size_t size, std::string_view found) {
  return Misfit(database, std::format("had unsigned {}-byte integers here", size), found);
}

// Calls `visit` with each key, and with its value or id as LMDB is to hold it.
template <typename Visit>
void ForEachRow(const ReadTxn& txn, const Export& database, const Visit& visit) {
  const ObjectInfo& info = *database.info;
  if (info.kind == ObjectKind::kTable) {
    RowCursor rows = internal::Object::Open(txn, info.name).Rows();
    while (rows.Next()) visit(rows.key(), rows.value());
    return CheckCursor(rows);
  }
  const size_t size = IntegerSize(database.settings.id_bytes);
  const bool swap = database.settings.big_endian_ids != 0 && size == sizeof(uint64_t);
  PairCursor pairs = internal::Object::Open(txn, info.name).Pairs();
  while (pairs.Next()) {
    if (info.id == IdType::kBytes) {
      visit(pairs.key(), pairs.id_bytes());
      continue;
    }
    const uint64_t id = swap ? std::byteswap(pairs.id()) : pairs.id();
    if (size == sizeof(uint32_t) && id > UINT32_MAX) {
      throw TooWide(database, size, std::format("the id {}", id));
    }
    visit(pairs.key(), BytesOf(id, size));
  }
  CheckCursor(pairs);
}

Failure BadSize(const Export& database, std::string_view what, std::string_view bytes) {
  return Misfit(database, std::format("holds {}s of 1 to {} bytes", what, kLongestKey),
                std::format("one of {}: {}", bytes.size(), Quoted(bytes)));
}

// Reads every row, to refuse what mdb_load would refuse or change, and to size the map.
class Survey {
 public:
  explicit Survey(Export& database) : database_(database), integers_(database.integer_keys()) {}

  void operator()(std::string_view key, std::string_view value) {
    CheckKeySize(key);
    if (integers_) CheckInteger(key);
    if (database_.info->kind == ObjectKind::kIndex && database_.info->id == IdType::kBytes) {
      CheckId(key, value);
    }
    database_.bytes += key.size() + value.size();
  }

 private:
  void CheckKeySize(std::string_view key) const {
    if (key.empty() || key.size() > kLongestKey) throw BadSize(database_, "key", key);
    const LmdbSettings& settings = database_.settings;
    if (settings.integerkey != 0 && !integers_ && key.size() != settings.key_bytes) {
      throw TooWide(database_, settings.key_bytes, "the key " + Quoted(key));
    }
  }

  void CheckInteger(std::string_view key) {
    const size_t size = IntegerSize(database_.settings.key_bytes);
    const absl::StatusOr<uint64_t> number = IntegerKey::Decode(key);
    if (number.ok() && (size == sizeof(uint64_t) || *number <= UINT32_MAX)) return;
    if (database_.imported) {
      throw TooWide(database_, size,
                    number.ok() ? std::format("the key {}", *number) : "a key that is none");
    }
    database_.settings.integerkey = 0;
    integers_ = false;
  }

  // mdb_load drops an empty id that is not alone, and pads or cuts one of another fixed size.
  void CheckId(std::string_view key, std::string_view id) {
    if (id.size() > kLongestKey) throw BadSize(database_, "id", id);
    if (key != key_) {
      key_ = key;
      first_id_size_ = id.size();
      return;
    }
    if (first_id_size_ == 0) throw BadSize(database_, "id", "");
    const LmdbSettings& settings = database_.settings;
    if ((settings.dupfixed != 0 || settings.integerdup != 0) && id.size() != first_id_size_) {
      throw Misfit(database_, "needs one size for a key's ids, as dupfixed or integerdup is set",
                   std::format("{} and {} bytes under {}", first_id_size_, id.size(), Quoted(key)));
    }
  }

  Export& database_;
  bool integers_;
  std::string key_;
  size_t first_id_size_ = 0;
};

class LmdbWriter {
 public:
  explicit LmdbWriter(const ReadTxn& txn) : txn_(txn), stored_(ReadLmdbSettings(txn)) {}

  void Add(const ObjectInfo& info) {
    if (info.name == kLmdbSettingsTable && !stored_.empty()) return;
    if (info.kind == ObjectKind::kSequence) {
      remarks_.push_back("LMDB has no sequences, so " + Quoted(info.name) + " is left out");
      return;
    }
    Export& database = databases_.emplace_back(&info, LmdbSettings::ImpliedBy(info));
    TakeStoredSettings(database);
    Survey survey(database);
    ForEachRow(txn_, database, std::ref(survey));
    if (!info.value.empty() || (!info.key.empty() && !database.integer_keys())) {
      remarks_.push_back("LMDB has no columns, so " + Quoted(info.name) +
                         " is written as encoded tuples");
    }
    if (database.settings.custom_order != 0) {
      remarks_.push_back(Quoted(info.name) +
                         " came in the order of a custom comparator, which mdb_load lacks: its "
                         "program will miss rows unless it puts them in itself");
    }
  }

  void ChooseMain(LmdbMain main) {
    const auto was_main = [](const Export& database) { return database.settings.unnamed != 0; };
    if (main == LmdbMain::kTheOnlyOne) {
      if (databases_.size() != 1) throw BadInput("--unnamed needs exactly one table or index");
      databases_.front().main = true;
    } else if (main == LmdbMain::kAsImported && std::ranges::count_if(databases_, was_main) == 1) {
      const auto database = std::ranges::find_if(databases_, was_main);
      database->main = databases_.size() == 1 || CanListTheOthers(*database);
    }
    for (const Export& database : databases_) {
      if (database.main) continue;
      CheckName(database.name());
      if (was_main(database)) {
        remarks_.push_back(Quoted(database.name()) +
                           " was LMDB's unnamed database but is written with this name; dump it "
                           "alone with --unnamed to have none");
      }
    }
    // mdb_load keeps the latest name for a header that has none.
    std::ranges::stable_partition(databases_, &Export::main);
  }

  void Write(Output& out, Progress& progress) const {
    uint64_t map_size = kSpareMapBytes;
    uint64_t imported_map_size = 0;
    uint64_t max_readers = 0;
    for (const Export& database : databases_) {
      map_size += MapBytesFor(database.info->rows, database.bytes);
      imported_map_size = std::max(imported_map_size, database.settings.mapsize);
      max_readers = std::max(max_readers, database.settings.maxreaders);
    }
    for (const Export& database : databases_) {
      out.Line("VERSION=3\nformat=bytevalue");
      if (!database.main) out.Line("database=" + database.name());
      out.Line(std::format("type=btree\nmapsize={}", std::max(map_size, imported_map_size)));
      if (max_readers != 0) out.Line(std::format("maxreaders={}", max_readers));
      for (const auto& [flag, member] : kLmdbFlags) {
        if (database.settings.*member != 0) out.Line(std::format("{}=1", flag));
      }
      out.Line("HEADER=END");
      WriteRows(database, out, progress);
    }
  }

  // Settings do not follow an object that a program renames.
  void RemarkOnStraySettings() {
    if (std::ranges::all_of(databases_, &Export::imported)) return;
    for (const auto& [name, settings] : stored_) {
      if (!absl::IsNotFound(txn_.Describe(name).status())) continue;
      remarks_.push_back(
          std::format("{} is gone, and its LMDB settings with it; if it was renamed, first run: "
                      "ortet put DB {} "
                      "NEW_NAME {}",
                      Quoted(name), kLmdbSettingsTable, ShellWord(settings)));
    }
  }

  const std::vector<std::string>& remarks() const { return remarks_; }

 private:
  void TakeStoredSettings(Export& database) {
    const ObjectInfo& info = *database.info;
    const auto stored = stored_.find(info.name);
    if (stored == stored_.end()) return;
    const LmdbSettings settings = LmdbSettings::Parse(stored->second);
    database.imported = (settings.dupsort != 0) == (info.kind == ObjectKind::kIndex) &&
                        (settings.integerkey == 0 || info.key.empty() || HasOneIntColumn(info.key));
    if (database.imported) {
      database.settings = settings;
    } else {
      remarks_.push_back(std::format("{} no longer fits its LMDB settings, {}, which are left out",
                                     Quoted(info.name), Quoted(stored->second)));
    }
  }

  // The main database holds the others' names as keys.
  bool CanListTheOthers(const Export& main) const {
    if (main.settings.dupsort != 0 || main.settings.integerkey != 0) return false;
    const ReadTable table = Must(txn_.OpenTable(main.info->name));
    return std::ranges::none_of(databases_, [&](const Export& other) {
      return &other != &main && Must(table.Get(other.name())).has_value();
    });
  }

  static void CheckName(const std::string& name) {
    if (name.contains('\0') || name.contains('\n') || name.size() > kLongestKey) {
      throw BadInput("mdb_load cannot read the name " + Quoted(name));
    }
  }

  void WriteRows(const Export& database, Output& out, Progress& progress) const {
    const bool integers = database.integer_keys();
    const size_t size = IntegerSize(database.settings.key_bytes);
    ForEachRow(txn_, database, [&](std::string_view key, std::string_view value) {
      out.Write(' ');
      if (integers) {
        out.WriteHex(BytesOf(Must(IntegerKey::Decode(key)), size));
      } else {
        out.WriteHex(key);
      }
      out.Write("\n ");
      out.WriteHex(value);
      out.EndLine();
      progress.Add(1);
    });
    out.Line("DATA=END");
  }

  const ReadTxn& txn_;
  const StoredLmdbSettings stored_;
  std::vector<Export> databases_;
  std::vector<std::string> remarks_;
};

}  // namespace

std::vector<std::string> DumpLmdb(const ReadTxn& txn, std::span<const ObjectInfo> objects,
                                  LmdbMain main, Output& out, Progress& progress) {
  LmdbWriter writer(txn);
  for (const ObjectInfo& info : objects) writer.Add(info);
  writer.ChooseMain(main);
  writer.RemarkOnStraySettings();
  writer.Write(out, progress);
  return writer.remarks();
}

}  // namespace ortet::tools
