#include "tools/formats/lmdb_import.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <format>
#include <ranges>
#include <utility>

#include "ortet/column.h"
#include "ortet/tuple.h"
#include "tools/formats/kind_name.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

constexpr uint64_t kDefaultMaxReaders = 126;

// LMDB's integers are the machine's own unsigned int or size_t.
bool IsIntegerSize(uint64_t size) { return size == sizeof(uint32_t) || size == sizeof(uint64_t); }

uint64_t NativeInteger(std::string_view bytes) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

// The main database has a row for each named one: 4 bytes of padding, 2 of flags and 2 of depth,
// then five words that count three kinds of page and the entries, and give the root page.
bool IsRecordOfDatabase(std::string_view value) {
  constexpr size_t kStart = 8;
  constexpr size_t kWords = 5;
  constexpr uint64_t kFlagBits = 0x807e;
  constexpr uint64_t kDeepest = 32;
  constexpr uint64_t kMostPages = uint64_t{1} << 40;
  const size_t size = (value.size() - kStart) / kWords;
  if (!IsIntegerSize(size) || value.size() != kStart + kWords * size) return false;
  if (NativeInteger(value.substr(0, 4)) != 0) return false;
  if ((NativeInteger(value.substr(4, 2)) & ~kFlagBits) != 0) return false;

  const auto word = [&](size_t i) { return NativeInteger(value.substr(kStart + i * size, size)); };
  const uint64_t depth = NativeInteger(value.substr(6, 2));
  const uint64_t branches = word(0);
  const uint64_t leaves = word(1);
  const uint64_t entries = word(3);
  const uint64_t root = word(4);
  if (depth == 0) return leaves == 0 && entries == 0 && root == UINT64_MAX >> (64 - 8 * size);
  return depth <= kDeepest && branches >= depth - 1 && branches < leaves && leaves <= entries &&
         std::max(leaves, root) < kMostPages && root >= 2;
}

// Whether one of LMDB's own comparisons, or an export, puts `a` before `b`. An export writes byte
// strings in our order, whatever their flags.
bool Precedes(std::string_view a, std::string_view b, bool from_the_back, bool integers) {
  if (!integers && a < b) return true;
  const auto to_byte = [](char c) { return static_cast<uint8_t>(c); };
  return from_the_back &&
         std::ranges::lexicographical_compare(a | std::views::reverse, b | std::views::reverse, {},
                                              to_byte, to_byte);
}

// The settings that decide what the rows' bytes mean.
LmdbSettings LayoutOf(LmdbSettings settings) {
  settings.mapsize = 0;
  settings.maxreaders = 0;
  settings.custom_order = 0;
  return settings;
}

}  // namespace

LmdbImporter::LmdbImporter(Loader& loader, const LmdbImport& options)
    : loader_(loader), options_(options), stored_(ReadLmdbSettings(loader.txn())) {}

void LmdbImporter::BeginDatabase(const std::optional<std::string>& name,
                                 const LmdbSettings& header) {
  current_ = Imported();
  current_.settings = header;
  current_.info.name = ChooseName(name);
  current_.info.kind = header.dupsort != 0 ? ObjectKind::kIndex : ObjectKind::kTable;
  target_ = nullptr;

  // The flag has no use there, and makes LMDB 0.9.24 lose the rows.
  if (header.dupfixed != 0 && header.dupsort == 0) {
    current_.settings.dupfixed = 0;
    loader_.Remark(Quoted(current_.info.name) + " has dupfixed without dupsort, which is left out");
  }
}

std::string LmdbImporter::ChooseName(const std::optional<std::string>& name) {
  if (!name) {
    if (!options_.name) {
      throw BadInput(
          "this database has no name; give it one with --name, or use `mdb_dump -a` if the "
          "environment holds named databases");
    }
    if (std::exchange(met_unnamed_, true)) throw BadInput("a second database has no name");
    if (options_.name == kLmdbSettingsTable) throw BadInput("that --name is kept for settings");
    current_.settings.unnamed = 1;
    return *options_.name;
  }
  names_.insert(*name);
  if (name->size() <= kMaxNameSize && IsUtf8(*name) && name != kLmdbSettingsTable) return *name;

  constexpr size_t kKeptBytes = 40;  // Escapes make up to four of each.
  std::string substitute = std::format("{}~{:08x}", Escaped(name->substr(0, kKeptBytes)),
                                       static_cast<uint32_t>(std::hash<std::string>()(*name)));
  loader_.Remark(std::format("{} cannot be a name here, so it is {} until it is exported",
                             Quoted(*name), substitute));
  current_.settings.name = *name;
  return substitute;
}

void LmdbImporter::OpenTarget(uint64_t key_bytes, uint64_t id_bytes) {
  ObjectInfo& info = current_.info;
  LmdbSettings& settings = current_.settings;

  // The text carries no columns, so an export goes back into the types that are there.
  if (const Loader::Target* stored = loader_.Find(info.name, info.kind)) {
    info.key = stored->info.key;
    info.value = stored->info.value;
  } else if (settings.unnamed != 0) {
    loader_.Remark(std::format("created the {} {}", KindName(info.kind), Quoted(info.name)));
  }
  if (settings.integerkey != 0) settings.key_bytes = key_bytes;
  integer_keys_ = IsIntegerSize(settings.key_bytes);
  if (integer_keys_) info.key = {{ColumnType::kInt}};

  if (info.kind == ObjectKind::kIndex && options_.ids != LmdbIds::kBytes) {
    if (settings.integerdup != 0) {
      settings.id_bytes = id_bytes;
    } else if (options_.ids != LmdbIds::kAsFlagged) {
      settings.id_bytes = sizeof(uint64_t);
      settings.big_endian_ids = options_.ids == LmdbIds::kBigEndian ? 1 : 0;
    }
  }
  info.id = IsIntegerSize(settings.id_bytes) ? IdType::kInteger : IdType::kBytes;
  target_ = &loader_.Open(info);
}

void LmdbImporter::TakeRow(std::string_view key, std::string_view value) {
  const LmdbSettings& settings = current_.settings;
  if (settings.unnamed != 0 && settings.dupsort == 0 && settings.integerkey == 0 &&
      IsRecordOfDatabase(value)) {
    recorded_.emplace(key.substr(0, key.find('\0')));
    return;
  }
  if (target_ == nullptr) {
    OpenTarget(key.size(), value.size());
  } else if (!FollowsInOrder(key, value)) {
    current_.settings.custom_order = 1;
  }
  previous_key_ = key;
  if (settings.dupsort != 0) previous_id_ = value;

  if (settings.integerkey != 0 && key.size() != settings.key_bytes) {
    throw BadInput(std::format("integerkey needs keys of one size, not of {} and {} bytes",
                               settings.key_bytes, key.size()));
  }
  std::string encoded;
  if (integer_keys_) {
    encoded = Key<uint64_t>::Encode(NativeInteger(key));
    key = encoded;
  }
  if (settings.dupsort != 0) {
    AddId(key, value);
  } else {
    loader_.Apply(*target_, Change::Put(key, value));
  }
  ++current_.rows;
  current_.bytes += key.size() + value.size();
}

bool LmdbImporter::FollowsInOrder(std::string_view key, std::string_view value) const {
  const LmdbSettings& settings = current_.settings;
  if (settings.dupsort == 0 || key != previous_key_) {
    const bool from_the_back = settings.reversekey != 0 || settings.integerkey != 0;
    return Precedes(previous_key_, key, from_the_back, integer_keys_);
  }
  const bool from_the_back = settings.reversedup != 0 || settings.integerdup != 0 ||
                             options_.ids == LmdbIds::kLittleEndian;
  const bool integers = settings.integerdup != 0 && current_.info.id == IdType::kInteger;
  return Precedes(previous_id_, value, from_the_back, integers);
}

void LmdbImporter::AddId(std::string_view key, std::string_view id) {
  const LmdbSettings& settings = current_.settings;
  if (settings.id_bytes != 0 && id.size() != settings.id_bytes) {
    if (settings.integerdup == 0) {
      throw BadInput(std::format("--ids needs 8 bytes, not {}", id.size()));
    }
    throw BadInput(std::format(
        "integerdup has values of {} and of {} bytes; --ids bytes keeps them as they are",
        settings.id_bytes, id.size()));
  }
  if (current_.info.id == IdType::kBytes) return loader_.Apply(*target_, Change::Add(key, id));
  const uint64_t number = NativeInteger(id);
  loader_.Apply(*target_,
                Change::Add(key, settings.big_endian_ids != 0 ? std::byteswap(number) : number));
}

void LmdbImporter::EndDatabase() {
  const std::string& name = current_.info.name;
  const auto earlier = imported_.find(name);
  if (target_ == nullptr) {
    LmdbSettings known;
    if (earlier != imported_.end()) {
      known = earlier->second.settings;
    } else if (stored_.contains(name)) {
      known = LmdbSettings::Parse(stored_.at(name));
    }
    OpenTarget(known.key_bytes != 0 ? known.key_bytes : sizeof(uint64_t),
               known.id_bytes != 0 ? known.id_bytes : sizeof(uint64_t));
  }
  if (earlier != imported_.end()) {
    if (LayoutOf(earlier->second.settings) != LayoutOf(current_.settings)) {
      throw BadInput(Quoted(name) + " comes twice, with different settings");
    }
    current_.settings.custom_order |= earlier->second.settings.custom_order;
    current_.rows += earlier->second.rows;
    current_.bytes += earlier->second.bytes;
  }
  imported_[name] = current_;
}

void LmdbImporter::Finish() {
  if (imported_.empty()) throw BadInput("the input is empty, which mdb_dump's text never is");
  if (options_.name && !met_unnamed_) {
    loader_.Remark("--name was not used: every database in the input has a name");
  }
  CheckNamedDatabasesCame();
  uint64_t map_size = kSpareMapBytes;
  for (const Imported& database : imported_ | std::views::values) {
    map_size += MapBytesFor(database.rows, database.bytes);
  }
  for (Imported& database : imported_ | std::views::values) Remember(database, map_size);
}

void LmdbImporter::CheckNamedDatabasesCame() const {
  std::vector<std::string> missing;
  std::ranges::set_difference(recorded_, names_, std::back_inserter(missing));
  if (missing.empty()) return;
  const std::string message =
      std::format("the input lists {}, such as {}, without the rows; `mdb_dump -a` writes those",
                  Counted(missing.size(), "named database"), Quoted(missing.front()));
  if (loader_.rows() == 0) throw BadInput(message);
  loader_.Remark(message);
}

void LmdbImporter::Remember(Imported& database, uint64_t map_size) {
  const std::string& name = database.info.name;
  LmdbSettings& settings = database.settings;
  if (settings.mapsize <= map_size) settings.mapsize = 0;
  if (settings.maxreaders <= kDefaultMaxReaders) settings.maxreaders = 0;

  if (const auto stored = stored_.find(name); stored != stored_.end()) {
    const LmdbSettings before = LmdbSettings::Parse(stored->second);
    if (LayoutOf(before) != LayoutOf(settings)) {
      loader_.Remark(std::format("LMDB's settings for {} change from {} to {}", Quoted(name),
                                 Quoted(stored->second), Quoted(settings.ToString())));
    }
    settings.mapsize = std::max(settings.mapsize, before.mapsize);
    settings.maxreaders = std::max(settings.maxreaders, before.maxreaders);
  }
  if (settings.custom_order != 0) {
    loader_.Remark(Quoted(name) +
                   " is not in LMDB's own order, as if its program sets a custom comparator; that "
                   "order is lost");
  } else if ((settings.reversekey != 0 || settings.integerkey != 0) && database.info.key.empty()) {
    loader_.Remark(std::format("{} has {}, but its keys are in byte order here", Quoted(name),
                               settings.reversekey != 0 ? "reversekey" : "integerkey"));
  }
  if (settings.dupsort != 0 && settings.reversedup != 0 && settings.integerdup == 0) {
    loader_.Remark(Quoted(name) + " has reversedup, but its ids are in ascending order here");
  }

  if (settings == LmdbSettings::ImpliedBy(database.info)) {
    EraseLmdbSettings(loader_.txn(), name);
  } else {
    StoreLmdbSettings(loader_.txn(), name, settings);
  }
}

}  // namespace ortet::tools
