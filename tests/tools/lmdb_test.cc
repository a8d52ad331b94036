// load and dump with --format lmdb, against LMDB's own mdb_load and mdb_dump.
#include <format>

#include "tests/tools/command_test.h"

namespace ortet::tools {
namespace {

class LmdbTest : public CommandTest {
 protected:
  // Puts the databases into a real environment, "env", and loads what mdb_dump makes of it.
  std::string Import(const std::string& text, const std::string& dump_options = "-a",
                     const std::string& load_options = "") const {
    return Ok("rm -f db env*; mdb_load -n env && mdb_dump -n " + dump_options +
                  " env | ortet load db --format lmdb " + load_options +
                  " && ortet dump db | sed '1d;$d;/\"ortet.lmdb\"/d'",
              text);
  }

  static std::string Database(const std::string& settings, const std::string& data) {
    return "VERSION=3\nformat=bytevalue\ntype=btree\n" + settings + "HEADER=END\n" + data +
           "DATA=END\n";
  }

  // Expects the environment that `export_command` gives to be as "env" is.
  void ExpectSameInLmdb(const std::string& export_command, const std::string& option = "-a") const {
    const std::string show = " | grep -av ^mapsize";
    EXPECT_EQ(Ok("rm -f back*; " + export_command + " | mdb_load -n back && mdb_dump -n " + option +
                 " back" + show),
              Ok("mdb_dump -n " + option + " env" + show));
  }

  static std::string Print(const std::string& data) {
    return "VERSION=3\nformat=print\ndatabase=t\nHEADER=END\n" + data + "DATA=END\n";
  }
};

TEST_F(LmdbTest, ImportsTablesAndDuplicates) {
  EXPECT_EQ(Import(Database("database=t\n", " 61\n \n 5c\n ff00\n") + Database("database=u\n", "") +
                   Database("database=v\ndupsort=1\n", " 6b\n 62\n 6b\n 61\n")),
            R"({"create":"table","name":"t"}
{"table":"t","key":"\\","value_hex":"ff00"}
{"table":"t","key":"a","value":""}
{"create":"table","name":"u"}
{"create":"index","name":"v","id":"bytes"}
{"index":"v","key":"k","id":"a"}
{"index":"v","key":"k","id":"b"}
)");
}

TEST_F(LmdbTest, ImportsIntegerKeysAndDuplicatesAsIntegers) {
  EXPECT_EQ(Import(Database("database=i\nintegerkey=1\ndupsort=1\nintegerdup=1\n",
                            " 00010000\n ffffffffffffffff\n 02000000\n 0001000000000000\n")),
            R"({"create":"index","name":"i","key":["int"]}
{"index":"i","key":[2],"id":256}
{"index":"i","key":[256],"id":18446744073709551615}
)");
}

TEST_F(LmdbTest, ConvertsOtherEightByteIdsOnRequest) {
  const std::string text = Database("database=i\ndupsort=1\n", " 6b\n 0000000000000100\n");
  EXPECT_TRUE(Contains(Import(text, "-a", "--ids be"), "\"id\":256}"));
  EXPECT_TRUE(Contains(Import(text, "-a", "--ids le"), "\"id\":281474976710656}"));
  EXPECT_TRUE(Fails(2, "8 bytes, not 1", "ortet load new --format lmdb --ids be",
                    Database("database=i\ndupsort=1\n", " 6b\n 00\n")));
}

TEST_F(LmdbTest, AnUnnamedDatabaseNeedsAName) {
  const std::string text = Database("", " 6b\n 76\n");
  EXPECT_TRUE(Fails(2, "--name", "ortet load new --format lmdb", text));
  EXPECT_TRUE(
      Contains(Import(text, "", "--name main"), R"({"table":"main","key":"k","value":"v")"));
  EXPECT_EQ(Ok("ortet dump db --format lmdb --unnamed | mdb_load -n copy && "
               "mdb_dump -n copy | sed 1,/HEADER/d"),
            " 6b\n 76\nDATA=END\n");
}

TEST_F(LmdbTest, RefusesByNameWhatItCannotReadRight) {
  const std::string load = "ortet load new --format lmdb";
  EXPECT_TRUE(
      Fails(2, "one size", load,
            Database("database=t\nintegerkey=1\n", " 01000000\n \n 0200000000000000\n \n")));
  EXPECT_TRUE(Fails(2, "line 6: ", load, Database("database=t\n", " 6\n 76\n")));
  EXPECT_TRUE(Fails(2, "has no value", load, Database("database=t\n", " 6b\n")));
  EXPECT_FALSE(std::filesystem::exists(Path("new")));
}

TEST_F(LmdbTest, EveryCombinationOfFlagsAndSizesComesBack) {
  const char* const flags[] = {"reversekey", "dupsort",    "integerkey",
                               "dupfixed",   "integerdup", "reversedup"};
  std::string text;
  for (int set = 0; set < 64; ++set) {
    std::string settings;
    for (int i = 0; i < 6; ++i) {
      if ((set >> i & 1) != 0) settings += std::format("{}=1\n", flags[i]);
    }
    // LMDB itself loses the rows of such a database.
    if (settings.contains("dupfixed") && !settings.contains("dupsort")) continue;
    for (const size_t size : {0, 2, 4, 8}) {
      // With both flags, LMDB compares 4 bytes of a shorter id.
      if (size == 2 && settings.contains("dupfixed") && settings.contains("integerdup")) continue;
      std::string rows;
      for (const char* key : {"0200", "0001", "ff80"}) {
        for (const char* value : {"0300", "0002"}) {
          if (size > 0) rows += std::format(" {0:0<{2}}\n {1:0<{2}}\n", key, value, 2 * size);
        }
      }
      text += Database(std::format("database={}-{}\n{}", set, size, settings), rows);
    }
  }
  Import(text);
  EXPECT_EQ(Run("ortet dump db --format lmdb").err, "");
  ExpectSameInLmdb("ortet dump db --format lmdb");
  ExpectSameInLmdb("ortet dump db | ortet load copy && ortet dump copy --format lmdb");
}

TEST_F(LmdbTest, IdsThatWereConvertedOnRequestComeBackAsTheyWere) {
  for (const char* option : {"--ids le", "--ids be"}) {
    Import(Database("database=i\ndupsort=1\n", " 6b\n 0000000000000100\n 6b\n 0100000000000000\n"),
           "-a", option);
    ExpectSameInLmdb("ortet dump db --format lmdb");
  }
  const std::string mixed =
      Database("database=i\ndupsort=1\nintegerdup=1\n", " 61\n 01000000\n 62\n 0100000000000000\n");
  EXPECT_TRUE(Fails(2, "--ids bytes", "ortet load new --format lmdb", mixed));
  Import(mixed, "-a", "--ids bytes");
  ExpectSameInLmdb("ortet dump db --format lmdb");
}

TEST_F(LmdbTest, OddNamesAndALoneEmptyDuplicateComeBack) {
  std::string text = Database("database=e\ndupsort=1\n", " 6b\n \n");
  for (const std::string& name : {std::string("a=b c"), std::string("cr\r"), std::string("\xff"),
                                  std::string(511, 'n'), std::string("ortet.lmdb")}) {
    text += Database("database=" + name + "\n", " 6b\n 76\n");
  }
  Import(text);
  ExpectSameInLmdb("ortet dump db --format lmdb");
}

TEST_F(LmdbTest, TheUnnamedDatabaseComesBackUnnamed) {
  Import(Database("integerkey=1\n", " 01000000\n 76\n"), "", "--name main");
  ExpectSameInLmdb("ortet dump db --format lmdb", "");
  EXPECT_TRUE(Contains(Run("ortet dump db main --format lmdb").err, "--unnamed"));
}

TEST_F(LmdbTest, RecordsOfNamedDatabasesAreNeverRows) {
  const std::string load = " | ortet load db --format lmdb --name main";
  Ok("mdb_load -n env", Database("database=a\n", " 6b\n 76\n") + Database("database=e\n", ""));
  EXPECT_TRUE(Fails(2, "2 named databases", "mdb_dump -n env" + load));
  Ok("mdb_load -n env", Database("", " 6d\n " + std::string(96, '0') + "\n"));
  EXPECT_TRUE(Contains(Run("mdb_dump -n env" + load).err, "mdb_dump -a"));
  EXPECT_EQ(Ok("ortet scan db main --count"), "1\n");
  Ok("{ mdb_dump -n env; mdb_dump -n -a env; }" + load);
  ExpectSameInLmdb("ortet dump db --format lmdb");
  EXPECT_TRUE(Contains(Ok("mdb_dump -n back"), " 6d\n 0000"));
}

TEST_F(LmdbTest, ALargeMapAndManyReadersComeBack) {
  Import(Database("database=t\nmapsize=8589934592\nmaxreaders=510\n", ""));
  EXPECT_TRUE(Contains(Ok("ortet dump db --format lmdb"), "mapsize=8589934592\nmaxreaders=510\n"));
}

TEST_F(LmdbTest, TheLossOfACustomOrderIsNamedBothWays) {
  for (const std::string& text :
       {Database("database=t\n", " 62\n \n 61\n \n"),
        Database("database=t\nintegerkey=1\n", " 00010000\n \n 01000000\n \n"),
        Database("database=t\ndupsort=1\n", " 61\n 62\n 61\n 61\n")}) {
    EXPECT_TRUE(Contains(Run("rm -f db; ortet load db --format lmdb", text).err, "comparator"));
    EXPECT_TRUE(Contains(Run("ortet dump db --format lmdb").err, "comparator"));
  }
}

TEST_F(LmdbTest, SettingsFollowTheirTable) {
  Import(Database("database=t\nintegerkey=1\n", " 01000000\n 76\n"));
  ExpectSameInLmdb("ortet dump db t | ortet load copy && ortet dump copy --format lmdb");
  EXPECT_EQ(Ok("ortet drop copy t && ortet dump copy | wc -l"), "2\n");
  EXPECT_TRUE(Contains(Run(R"(ortet dump db | sed '/ortet.lmdb/!s/"t"/"u"/' | ortet load copy &&
                              ortet dump copy --format lmdb)")
                           .err,
                       "if it was renamed"));
}

TEST_F(LmdbTest, AnExportRefusesRowsThatNoLongerFitTheirSettings) {
  const std::pair<const char*, const char*> cases[] = {
      {"ortet put db n 4294967296 1", "the key 4294967296"},
      {"ortet put db n -1 1", "4-byte integers"},
      {"ortet put db n 1 4294967296", "the id 4294967296"},
      {"ortet put db f k ab", "one size"},
      {"ortet put db f k ''", "1 to 511 bytes"},
  };
  for (const auto& [change, cause] : cases) {
    Import(
        Database("database=f\ndupsort=1\ndupfixed=1\n", " 6b\n 76\n") +
        Database("database=n\nintegerkey=1\ndupsort=1\nintegerdup=1\n", " 01000000\n 01000000\n"));
    EXPECT_TRUE(Fails(2, cause, std::string(change) + " && ortet dump db --format lmdb >text"));
    EXPECT_EQ(Read("text"), "");
  }
}

TEST_F(LmdbTest, PrintedTextLoadsWhereItHasOneMeaning) {
  const std::string load = "rm -f db; ortet load db --format lmdb ";
  const std::string get = " && ortet get db t k";
  for (const std::string value : {"plain", R"(C:\temp\41\)", R"(\\host\share)"}) {
    EXPECT_EQ(Ok(load + get, Print(" k\n " + value + "\n")), value);
  }
  EXPECT_EQ(Ok(load + get, Print(" k\n \\\\\n l\n \\\n")), R"(\\)");
  for (const std::string value : {R"(C:\data)", R"(a\\b)", R"(\x\\0a)"}) {
    EXPECT_TRUE(Fails(2, "line 6: in format=print", load, Print(" k\n " + value + "\n")));
  }
  const std::string text = Print(" k\n a\\\\b\\0a\n");
  EXPECT_EQ(Ok(load + "--backslashes doubled" + get, text), "a\\b\n");
  EXPECT_EQ(Ok(load + "--backslashes single" + get, text), "a\\\\b\n");
  EXPECT_TRUE(Fails(2, "neither", load + "--backslashes doubled", Print(" k\n \\x\n")));
}

TEST_F(LmdbTest, DupfixedWithoutDuplicatesIsLeftOut) {
  const std::string text = Database("database=t\ndupfixed=1\n", " 6b\n 76\n");
  EXPECT_TRUE(Contains(Run("ortet load db --format lmdb", text).err, "dupfixed"));
  EXPECT_FALSE(Contains(Ok("ortet dump db --format lmdb"), "dupfixed"));
}

TEST_F(LmdbTest, TakesTextAsEditorsSaveIt) {
  const std::string load = "ortet load db --format lmdb";
  EXPECT_EQ(Ok(load + " && ortet get db t k",
               "\xef\xbb\xbfVERSION=3 \r\ndatabase=t\r\nHEADER=END\t\r\n 61\r\n \r\n 6b \r\n 76\r\n"
               "DATA=END \r\n  \r\n"),
            "v");
  EXPECT_TRUE(Fails(2, "not CR", load, "VERSION=3\rdatabase=t\r"));
}

TEST_F(LmdbTest, InputCutShortAnywhereIsAnError) {
  const std::string text = Database("database=t\n", " 6b\n 7677\n");
  for (size_t size = 0; size < text.size() - 1; size += 3) {
    EXPECT_EQ(Run("ortet load new --format lmdb", text.substr(0, size)).status, 2) << size;
  }
  EXPECT_FALSE(std::filesystem::exists(Path("new")));
}

TEST_F(LmdbTest, AnExportComesBackThroughLmdbWhole) {
  LoadSample();
  Ok(R"(ortet erase db blobs '' && ortet load db)", R"({"create":"table","name":"n","key":["int"]}
{"table":"n","key":[2],"value":"a"}
{"table":"n","key":[256],"value":"b"})");
  const Outcome exported = Run("ortet dump db --format lmdb | mdb_load -n env");
  EXPECT_EQ(exported.status, 0);
  EXPECT_TRUE(Contains(exported.err, "\"player_ids\" is left out"));
  // The text has no columns, so they are declared first.
  EXPECT_EQ(Ok(R"(ortet dump db | grep '^{"create' | ortet load copy &&
                  mdb_dump -n -a env | ortet load copy --format lmdb && ortet dump copy)"),
            Ok("ortet dump db"));
}

TEST_F(LmdbTest, AnExportSetsALargeEnoughMap) {
  // Values just over half a page waste the most.
  Ok(R"(value=$(head -c 2050 /dev/zero | tr '\0' v)
    seq 1500 | sed "s/.*/{\"table\":\"t\",\"key\":\"&\",\"value\":\"$value\"}/" | ortet load db)");
  EXPECT_TRUE(Contains(Ok("ortet dump db --format lmdb | mdb_load -n env && mdb_stat -n -s t env"),
                       "Entries: 1500"));
}

TEST_F(LmdbTest, AnExportRefusesKeysThatLmdbCannotHoldBeforeItWrites) {
  for (const size_t size : {0, 512}) {
    Ok("rm -f db; ortet put db a k v && ortet put db t '" + std::string(size, 'k') + "' v");
    EXPECT_TRUE(Fails(2, "1 to 511 bytes", "ortet dump db --format lmdb >text"));
    EXPECT_EQ(Read("text"), "");
  }
}

}  // namespace
}  // namespace ortet::tools
