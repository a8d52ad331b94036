// A file that load cannot read is named for what it is, with a command that loads it.
#include "tests/tools/command_test.h"

namespace ortet::tools {
namespace {

using namespace std::string_view_literals;

using FileKindTest = CommandTest;

TEST_F(FileKindTest, TheSuggestedCommandLoadsTheRows) {
  Write("rows", R"({"table":"t","key":"k","value":"v"})"
                "\n");
  Write("text", "VERSION=3\ndatabase=t\nHEADER=END\n 6b\n 76\nDATA=END\n");
  Ok("gzip <rows >\"it's.gz\" && gzip -k text && tar cf rows.tar rows && ortet load a.ortet rows &&"
     "iconv -t UTF-16 rows >utf16 && iconv -t UTF-16BE rows >be && iconv -t UTF-32 rows >utf32 &&"
     "mkdir env && mdb_load -f text env && mdb_load -n -f text lone");
  const std::pair<const char*, const char*> cases[] = {
      {"\"it's.gz\"", "gzip"},
      {"text.gz --format lmdb", "gzip"},
      {"rows.tar", "tar archive"},
      {"a.ortet --format lmdb", "an Ortet database"},
      {"utf16", "UTF-16"},
      {"be", "UTF-16"},
      {"utf32", "UTF-32"},
      {"env", "LMDB environment"},
      {"env/data.mdb", "LMDB's data file"},
      {"env/lock.mdb --format lmdb", "LMDB's lock file"},
      {"lone --format lmdb", "LMDB's data file"},
      {"text", "mdb_dump's text"},
      {"rows --format lmdb", "JSON Lines"},
  };
  for (const auto& [arguments, kind] : cases) {
    const Outcome outcome = Run(std::string("rm -f db; ortet load db ") + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_FALSE(std::filesystem::exists(Path("db")));
    EXPECT_TRUE(Contains(outcome.err, kind));
    const std::string command = outcome.err.substr(outcome.err.find('\n') + 1);
    EXPECT_EQ(Ok(command + "ortet get db t k"), "v") << command;
  }
}

TEST_F(FileKindTest, OtherKindsAreKnownByTheirStartOnAPipeToo) {
  const std::pair<std::string_view, const char*> cases[] = {
      {"\x28\xb5\x2f\xfd\x04", "zstd -dc"},
      {"\3757zXZ\0"sv, "xz -dc"},
      {"BZh91AY", "bzip2 -dc"},
      {"PK\x03\x04", "unzip -p"},
      {"SQLite format 3\0"sv, "sqlite3"},
      {"key,value\na,1\n", "CSV"},
      {"key;value\n", "--ifs ';'"},
      {"key\tvalue\n", "tab-separated"},
      {"[\n  {\n", "jq -c '.[]'"},
      {R"([{"table":"t","key":"k","value":"v"}])", "jq -c '.[]'"},
      {"{\r\n  \"table\": \"t\",\r\n", "jq -c . "},
  };
  for (const auto& [start, advice] : cases) {
    EXPECT_TRUE(Fails(2, advice, "cat | ortet load db", start));
  }
}

TEST_F(FileKindTest, AFileInTheDatabasesPlaceIsNamedToo) {
  Write("rows", kSample);
  EXPECT_TRUE(Fails(3, "rows is JSON Lines", "ortet stat rows"));
  EXPECT_TRUE(Fails(2, "is a folder", "ortet load db ."));
}

}  // namespace
}  // namespace ortet::tools
