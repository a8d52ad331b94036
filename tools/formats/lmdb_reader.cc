#include <algorithm>
#include <array>
#include <cstring>

#include "ortet/tuple.h"
#include "tools/formats/line_reader.h"
#include "tools/formats/lmdb.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

// These say nothing about what the rows mean.
constexpr std::array<std::string_view, 5> kIgnoredSettings = {"mapsize", "mapaddr", "maxreaders",
                                                              "db_pagesize", "dupfixed"};

struct Header {
  std::optional<std::string> name;
  bool duplicates = false;
  bool dupsort = false;
  bool integerkey = false;
  bool integerdup = false;
};

bool IsSet(std::string_view flag, std::string_view value) {
  if (value != "0" && value != "1") {
    throw BadInput(std::string(flag) + " is 0 or 1, not " + Quoted(value));
  }
  return value == "1";
}

void Expect(std::string_view setting, std::string_view value, std::string_view expected) {
  if (value == expected) return;
  throw BadInput(std::string(setting) + " must be " + std::string(expected) + ", not " +
                 Quoted(value));
}

void TakeSetting(std::string_view setting, std::string_view value, Header& header) {
  if (setting == "VERSION") {
    Expect(setting, value, "3");
  } else if (setting == "type") {
    Expect(setting, value, "btree");
  } else if (setting == "format") {
    if (value == "print") {
      throw BadInput("format=print has ambiguous backslashes; run mdb_dump without -p");
    }
    Expect(setting, value, "bytevalue");
  } else if (setting == "database") {
    header.name = value;
  } else if (setting == "duplicates") {
    header.duplicates = IsSet(setting, value);
  } else if (setting == "dupsort") {
    header.dupsort = IsSet(setting, value);
  } else if (setting == "integerkey") {
    header.integerkey = IsSet(setting, value);
  } else if (setting == "integerdup") {
    header.integerdup = IsSet(setting, value);
  } else if (setting == "reversekey" || setting == "reversedup") {
    if (IsSet(setting, value)) {
      throw BadInput(std::string(setting) + " is refused: Ortet compares bytes from the front, " +
                     "so the order would change");
    }
  } else if (std::ranges::find(kIgnoredSettings, setting) == kIgnoredSettings.end()) {
    throw BadInput("unknown setting " + Quoted(setting));
  }
}

// LMDB's integers are the machine's own unsigned int or size_t.
uint64_t NativeInteger(std::string_view bytes, std::string_view flag) {
  static_assert(std::endian::native == std::endian::little);
  if (bytes.size() != sizeof(uint32_t) && bytes.size() != sizeof(uint64_t)) {
    throw BadInput(std::string(flag) + " needs 4 or 8 bytes, not " + std::to_string(bytes.size()));
  }
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

class LmdbReader final : public LoadFormat {
 public:
  LmdbReader(Loader& loader, LmdbImport options) : loader_(loader), options_(std::move(options)) {}

  void TakeLine(std::string_view line) override {
    line = WithoutEditorMarks(line);
    if (expected_ == Expected::kKey || expected_ == Expected::kValue) {
      TakeData(line);
    } else if (!line.empty()) {
      TakeHeader(line);
    }
  }

  void Finish() override {
    if (expected_ != Expected::kDatabase) {
      throw BadInput("the input is cut short: DATA=END is missing");
    }
    if (target_ == nullptr) throw BadInput("the input is empty, which mdb_dump's text never is");
    if (options_.name && !met_unnamed_) {
      loader_.Remark("--name was not used: every database in the input has a name");
    }
  }

 private:
  enum class Expected { kDatabase, kSetting, kKey, kValue };

  void TakeHeader(std::string_view line) {
    if (expected_ == Expected::kDatabase) header_ = {};
    expected_ = Expected::kSetting;
    const size_t equals = line.find('=');
    if (equals == line.npos) throw BadInput(Quoted(line) + " is not a line of mdb_dump's header");
    if (line != "HEADER=END") {
      return TakeSetting(line.substr(0, equals), line.substr(equals + 1), header_);
    }
    target_ = &loader_.Open(DescribeTarget());
    expected_ = Expected::kKey;
  }

  ObjectInfo DescribeTarget() {
    if (header_.duplicates && !header_.dupsort) {
      throw BadInput("duplicates without dupsort are refused: their order would be lost");
    }
    ObjectInfo info;
    info.name = header_.name ? *header_.name : NameOfUnnamed();
    info.kind = header_.dupsort ? ObjectKind::kIndex : ObjectKind::kTable;
    info.id = header_.integerdup || options_.id_order ? IdType::kInteger : IdType::kBytes;

    // The text carries no columns, so an export goes back into the types that are there.
    if (const Loader::Target* stored = loader_.Find(info.name, info.kind)) {
      info.key = stored->info().key;
      info.value = stored->info().value;
    }
    if (header_.integerkey) info.key = {{ColumnType::kInt}};
    return info;
  }

  std::string NameOfUnnamed() {
    if (!options_.name) {
      throw BadInput(
          "this database has no name; give it one with --name, or use `mdb_dump -a` if the "
          "environment holds named databases");
    }
    if (std::exchange(met_unnamed_, true)) throw BadInput("a second database has no name");
    return *options_.name;
  }

  void TakeData(std::string_view line) {
    const bool is_key = expected_ == Expected::kKey;
    if (line == "DATA=END") {
      if (!is_key) throw BadInput("the last key has no value");
      expected_ = Expected::kDatabase;
      return;
    }
    if (!line.starts_with(' ')) {
      throw BadInput("a space and hex, or DATA=END, is needed, not " + Quoted(line));
    }
    std::string& bytes = is_key ? key_ : value_;
    bytes.clear();
    AppendFromHex(line.substr(1), bytes);
    if (!is_key) {
      Store();
    } else if (header_.integerkey) {
      key_ = Key<uint64_t>::Encode(NativeInteger(key_, "integerkey"));
    }
    expected_ = is_key ? Expected::kValue : Expected::kKey;
  }

  void Store() {
    if (!header_.dupsort) {
      loader_.Put(*target_, key_, value_);
    } else if (header_.integerdup) {
      loader_.Add(*target_, key_, NativeInteger(value_, "integerdup"));
    } else if (options_.id_order) {
      if (value_.size() != sizeof(uint64_t)) {
        throw BadInput("--ids needs 8 bytes, not " + std::to_string(value_.size()));
      }
      if (options_.id_order != std::endian::native) std::ranges::reverse(value_);
      loader_.Add(*target_, key_, NativeInteger(value_, "--ids"));
    } else {
      loader_.Add(*target_, key_, std::string_view(value_));
    }
  }

  Loader& loader_;
  LmdbImport options_;
  Expected expected_ = Expected::kDatabase;
  Header header_;
  bool met_unnamed_ = false;
  Loader::Target* target_ = nullptr;
  std::string key_;
  std::string value_;
};

}  // namespace

std::unique_ptr<LoadFormat> NewLmdbReader(Loader& loader, LmdbImport options) {
  return std::make_unique<LmdbReader>(loader, std::move(options));
}

}  // namespace ortet::tools
