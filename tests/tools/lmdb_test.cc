// load and dump with --format lmdb, against LMDB's own mdb_load and mdb_dump.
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
                  " && ortet dump db | sed '1d;$d'",
              text);
  }

  static std::string Database(const std::string& settings, const std::string& data) {
    return "VERSION=3\nformat=bytevalue\ntype=btree\n" + settings + "HEADER=END\n" + data +
           "DATA=END\n";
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
  Import(Database("database=t\n", " 5c\n 5c\n"));
  EXPECT_TRUE(Fails(2, "format=print", "mdb_dump -n -a -p env >text; " + load + " text"));
  for (const std::string flag : {"reversekey", "reversedup"}) {
    EXPECT_TRUE(Fails(2, flag, "mdb_load -n $$ && mdb_dump -n -a $$ >text; " + load + " text",
                      Database("database=t\ndupsort=1\n" + flag + "=1\n", " 6b\n 76\n")));
  }
  EXPECT_TRUE(Fails(2, "line 6: ", load, Database("database=t\n", " 6\n 76\n")));
  EXPECT_TRUE(Fails(2, "has no value", load, Database("database=t\n", " 6b\n")));
  EXPECT_FALSE(std::filesystem::exists(Path("new")));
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
