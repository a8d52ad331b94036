#include "tools/formats/file_kind.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <fstream>

#include "absl/strings/str_replace.h"
#include "tools/frame/text.h"

namespace ortet::tools {
namespace {

using namespace std::string_view_literals;

constexpr auto kJsonl = FileKind::Text::kJsonl;
constexpr auto kLmdb = FileKind::Text::kLmdb;

constexpr std::string_view kMainCaution = "for its unnamed database, leave out -a and add --name";
constexpr std::string_view kNamesCaution = "put in your own names for TABLE, KEY and VALUE";
constexpr std::string_view kRowCaution =
    R"(each line must be one whole JSON object, such as {"table":"t","key":"k","value":"v"})";

constexpr FileKind kLmdbFolder{"an LMDB environment", "mdb_dump -a FILE", kLmdb, kMainCaution};
constexpr FileKind kLmdbData{"LMDB's data file", "mdb_dump -n -a FILE", kLmdb, kMainCaution};
constexpr FileKind kLmdbLock{"LMDB's lock file", "mdb_dump -a ENVIRONMENT", kLmdb, kMainCaution};
constexpr std::string_view kLmdbMagic = "\xde\xc0\xef\xbe";

struct Signature {
  size_t offset;
  std::string_view bytes;
  FileKind kind;
};

constexpr Signature kSignatures[] = {
    {0, "\x1f\x8b", {"compressed with gzip", "gzip -dc FILE"}},
    {0, "\x28\xb5\x2f\xfd", {"compressed with zstd", "zstd -dc FILE"}},
    {1, "\x2a\x4d\x18", {"compressed with zstd", "zstd -dc FILE"}},  // A skippable frame is first.
    {0, "\3757zXZ", {"compressed with xz", "xz -dc FILE"}},
    {0, "\x5d\0\0"sv, {"compressed with lzma", "xz -dc FILE"}},
    {0, "BZh", {"compressed with bzip2", "bzip2 -dc FILE"}},
    {0, "\x04\x22\x4d\x18", {"compressed with lz4", "lz4 -dc FILE"}},
    {0, "PK\x03\x04", {"a zip archive", "unzip -p FILE"}},
    {0, "7z\xbc\xaf", {"a 7-Zip archive", "7z x -so FILE"}},
    {257, "ustar", {"a tar archive", "tar -xOf FILE"}},
    {0, "\x89Ortet", {kOrtetDatabase, "ortet dump FILE", kJsonl}},
    {0,
     "SQLite format 3",
     {"an SQLite database",
      R"sql(sqlite3 FILE "select json_object('table','TABLE','key',KEY,'value',VALUE) from TABLE")sql",
      kJsonl, kNamesCaution}},
    {0, kLmdbMagic, kLmdbLock},
    // After a page's header, whose size depends on the version and the machine.
    {12, kLmdbMagic, kLmdbData},
    {16, kLmdbMagic, kLmdbData},
    {24, kLmdbMagic, kLmdbData},
    {0, "\xff\xfe\0\0"sv, {"UTF-32", "iconv -f UTF-32 -t UTF-8 FILE"}},
    {0, "\0\0\xfe\xff"sv, {"UTF-32", "iconv -f UTF-32 -t UTF-8 FILE"}},
    {0, "\xff\xfe", {"UTF-16", "iconv -f UTF-16 -t UTF-8 FILE"}},
    {0, "\xfe\xff", {"UTF-16", "iconv -f UTF-16 -t UTF-8 FILE"}},
    {0, "{\0"sv, {"UTF-16", "iconv -f UTF-16LE -t UTF-8 FILE"}},
    {0, "V\0"sv, {"UTF-16", "iconv -f UTF-16LE -t UTF-8 FILE"}},
    {0, "\0{"sv, {"UTF-16", "iconv -f UTF-16BE -t UTF-8 FILE"}},
    {0, "\0V"sv, {"UTF-16", "iconv -f UTF-16BE -t UTF-8 FILE"}},
};

std::string_view WithoutLeading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::optional<FileKind> KindOfText(std::string_view start) {
  start = WithoutLeading(start, "\xef\xbb\xbf\x1e \t\r\n");
  const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
  if (line.starts_with("VERSION=")) return FileKind{"mdb_dump's text", "", kLmdb};
  if (line.starts_with('[') && WithoutLeading(start.substr(1), " \t\r\n").starts_with('{')) {
    return FileKind{"a JSON array", "jq -c '.[]' FILE", kJsonl, kRowCaution};
  }
  if (line.starts_with('{')) {
    const size_t last = line.find_last_not_of(" \t");
    const bool goes_on = line[last] == '{' || (line[last] == ',' && !line.contains('}'));
    if (goes_on && WithoutLeading(start.substr(line.size()), " \t\r\n").starts_with('"')) {
      return FileKind{"pretty-printed JSON", "jq -c . FILE", kJsonl, kRowCaution};
    }
    return FileKind{"JSON Lines", "", kJsonl};
  }
  if (line.starts_with('[') || line.starts_with('#') || start.contains('\0')) return std::nullopt;
  if (line.contains('\t')) {
    return FileKind{"tab-separated text",
                    R"(jq -Rc 'split("\t") | {table:"TABLE",key:.[0],value:.[1]}' FILE)", kJsonl,
                    "put in your own name for TABLE, and leave out a header"};
  }
  if (std::ranges::count(line, ';') > std::ranges::count(line, ',')) {
    return FileKind{"CSV with semicolons",
                    "mlr --icsv --ifs ';' --ojsonl -S put "
                    R"('$*={"table":"TABLE","key":$KEY,"value":$VALUE}' FILE)",
                    kJsonl, kNamesCaution};
  }
  if (line.contains(',')) {
    return FileKind{
        "CSV",
        R"(mlr --icsv --ojsonl -S put '$*={"table":"TABLE","key":$KEY,"value":$VALUE}' FILE)",
        kJsonl, kNamesCaution};
  }
  return std::nullopt;
}

}  // namespace

std::optional<FileKind> KindOfStart(std::string_view start) {
  for (const auto& [offset, bytes, kind] : kSignatures) {
    if (offset < start.size() && start.substr(offset).starts_with(bytes)) return kind;
  }
  return KindOfText(start);
}

std::optional<FileKind> KindOfFile(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path + "/data.mdb", ignored)) return kLmdbFolder;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::string start(kTellingBytes, '\0');
  std::ifstream file(path, std::ios::binary);
  start.resize(file.read(start.data(), kTellingBytes).gcount());
  return KindOfStart(start);
}

std::string HowToLoad(const FileKind& kind, const std::optional<std::string>& input,
                      std::string_view database, bool lmdb_was_asked) {
  std::string file = input ? PathWord(*input) : "FILE";
  std::string_view command = kind.command;

  // Read alone, the data file would not be locked against the environment's writers.
  const std::filesystem::path path = input.value_or("");
  if (kind.text == kLmdb && (path.filename() == "data.mdb" || path.filename() == "lock.mdb")) {
    command = kLmdbFolder.command;
    file = PathWord(path.has_parent_path() ? path.parent_path().native() : ".");
  }
  std::string line = "ortet load " + PathWord(database);
  if (!command.empty()) {
    line = absl::StrReplaceAll(std::string(command), {{"FILE", file}}) + " | " + line;
  } else if (input) {
    line += " " + file;
  }
  if (kind.text == kLmdb || (kind.text == FileKind::Text::kAsPacked && lmdb_was_asked)) {
    line += " --format lmdb";
  }
  return std::format("{} is {}{}{}; run:\n  {}", input ? Escaped(*input) : "the input",
                     kind.description, kind.caution.empty() ? "" : "; ", kind.caution, line);
}

}  // namespace ortet::tools
