#include <algorithm>
#include <format>

#include "tools/formats/lmdb.h"
#include "tools/formats/lmdb_import.h"
#include "tools/frame/failure.h"

namespace ortet::tools {
namespace {

struct Header {
  std::optional<std::string> name;
  LmdbSettings settings;
  bool print = false;
  bool duplicates = false;
  bool fixed_address = false;
};

bool IsSet(std::string_view flag, std::string_view value) {
  if (value != "0" && value != "1") {
    throw BadInput(std::format("{} is 0 or 1, not {}", flag, Quoted(value)));
  }
  return value == "1";
}

void Expect(std::string_view setting, std::string_view value, std::string_view expected) {
  if (value == expected) return;
  throw BadInput(std::format("{} must be {}, not {}", setting, expected, Quoted(value)));
}

void TakeSetting(std::string_view setting, std::string_view value, Header& header) {
  const auto flag = std::ranges::find(kLmdbFlags, setting, &LmdbField::name);
  if (flag != kLmdbFlags.end()) {
    header.settings.*flag->member = IsSet(setting, value) ? 1 : 0;
  } else if (setting == "VERSION") {
    Expect(setting, value, "3");
  } else if (setting == "type") {
    Expect(setting, value, "btree");
  } else if (setting == "format") {
    header.print = value == "print";
    if (!header.print) Expect(setting, value, "bytevalue");
  } else if (setting == "database") {
    header.name = value;
  } else if (setting == "duplicates") {
    header.duplicates = IsSet(setting, value);
  } else if (setting == "mapsize") {
    header.settings.mapsize = ParseUint64(value);
  } else if (setting == "maxreaders") {
    header.settings.maxreaders = ParseUint64(value);
  } else if (setting == "mapaddr") {
    header.fixed_address = true;
  } else if (setting != "db_pagesize") {
    throw BadInput("unknown setting " + Quoted(setting));
  }
}

std::string_view WithoutTrailingBlanks(std::string_view line) {
  while (line.ends_with(' ') || line.ends_with('\t')) line.remove_suffix(1);
  return line;
}

class LmdbReader {
 public:
  LmdbReader(LineReader& lines, Loader& loader, const LmdbImport& options)
      : lines_(lines), loader_(loader), importer_(loader, options), print_(options.backslashes) {}

  void Read() {
    lines_.ForEach([this](std::string_view line) { TakeLine(line); });
    if (expected_ != Expected::kDatabase) throw lines_.CutShort("DATA=END");
    print_.Finish();
    importer_.Finish();
    if (fixed_address_) loader_.Remark("the environment's fixed address, mapaddr, is lost");
  }

 private:
  enum class Expected { kDatabase, kSetting, kKey, kValue };

  void TakeLine(std::string_view whole) {
    const std::string_view line = WithoutEditorMarks(whole);
    if (expected_ == Expected::kKey || expected_ == Expected::kValue) return TakeData(line);
    const std::string_view trimmed = WithoutTrailingBlanks(line);
    if (trimmed.empty()) return;
    if (expected_ == Expected::kDatabase) {
      header_ = {};
      crlf_ = whole.ends_with('\r');
      expected_ = Expected::kSetting;
    }
    if (line.starts_with("database=")) {
      // Where other lines have no carriage return, one after a name is part of it.
      TakeHeader(crlf_ ? line : whole);
    } else if (line.contains('\r')) {
      throw BadInput("lines must end in LF or CRLF, not CR");
    } else {
      TakeHeader(trimmed);
    }
  }

  void TakeHeader(std::string_view line) {
    const size_t equals = line.find('=');
    if (equals == line.npos) throw BadInput(Quoted(line) + " is not a line of mdb_dump's header");
    if (line != "HEADER=END") {
      return TakeSetting(line.substr(0, equals), line.substr(equals + 1), header_);
    }
    if (header_.duplicates && header_.settings.dupsort == 0) {
      throw BadInput("duplicates without dupsort are refused: their order would be lost");
    }
    fixed_address_ = fixed_address_ || header_.fixed_address;
    importer_.BeginDatabase(header_.name, header_.settings);
    expected_ = Expected::kKey;
  }

  void TakeData(std::string_view line) {
    const bool is_key = expected_ == Expected::kKey;
    const std::string_view trimmed = WithoutTrailingBlanks(line);
    if (trimmed == "DATA=END") {
      if (!is_key) throw BadInput("the last key has no value");
      importer_.EndDatabase();
      expected_ = Expected::kDatabase;
      return;
    }
    if (!line.starts_with(' ')) {
      throw BadInput("a space and a key or value, or DATA=END, is needed, not " + Quoted(line));
    }
    std::string& bytes = is_key ? key_ : value_;
    bytes.clear();
    if (header_.print) {
      print_.Append(line.substr(1), lines_.line_number(), bytes);
    } else if (!trimmed.empty()) {
      AppendFromHex(trimmed.substr(1), bytes);
    }
    if (!is_key) importer_.TakeRow(key_, value_);
    expected_ = is_key ? Expected::kValue : Expected::kKey;
  }

  LineReader& lines_;
  Loader& loader_;
  LmdbImporter importer_;
  PrintDecoder print_;
  Expected expected_ = Expected::kDatabase;
  Header header_;
  bool crlf_ = false;
  bool fixed_address_ = false;
  std::string key_;
  std::string value_;
};

}  // namespace

void LoadLmdb(LineReader& lines, Loader& loader, const LmdbImport& options) {
  LmdbReader(lines, loader, options).Read();
}

}  // namespace ortet::tools
