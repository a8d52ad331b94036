// get, scan, query, put, erase, drop, compact and backup.
#include <algorithm>
#include <random>

#include "tests/tools/command_test.h"

namespace ortet::tools {
namespace {

class SampleTest : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    LoadSample();
  }

  // The keys that a scan prints, on one line.
  std::string Keys(const std::string& arguments) const {
    return Ok("ortet scan db " + arguments +
              R"( | sed -E 's/.*"key(_hex)?":(.*),"(value|id).*/\2/' | paste -sd ' ')");
  }
};

using GetTest = SampleTest;
using ScanTest = SampleTest;
using QueryTest = SampleTest;
using PutTest = CommandTest;
using EraseTest = SampleTest;
using DropTest = SampleTest;
using CompactTest = SampleTest;
using BackupTest = SampleTest;

TEST_F(GetTest, WritesARawValuesExactBytesToAPipe) {
  EXPECT_EQ(Ok("ortet get db blobs 'raw text'"), std::string("\xff\0", 2));
  EXPECT_EQ(Ok("ortet get db blobs FF --hex"), "é");
  EXPECT_EQ(Ok("ortet get db blobs ''"), "");
}

TEST_F(GetTest, TakesATypedKeyAsJsonOrAsAWord) {
  EXPECT_EQ(Ok("ortet get db scores '[38, 933795693162799156]'"), "[\"ada\",0.5]\n");
  for (const char* key : {"Oslo", "'\"Oslo\"'", "'[\"Oslo\"]'"}) {
    EXPECT_EQ(Ok(std::string("ortet get db by_city ") + key), "7\n9\n18446744073709551615\n");
  }
  EXPECT_EQ(Ok("ortet get db tags red"), "apple\n\\xff\n");
}

TEST_F(GetTest, WritesRowLinesAsJson) {
  EXPECT_EQ(Ok("ortet get db blobs ada --json; ortet get --json db by_city Bergen"),
            R"({"table":"blobs","key":"ada","value":"Lovelace"}
{"index":"by_city","key":["Bergen"],"id":3}
)");
}

TEST_F(GetTest, TellsWhatIsAbsentFromWhatDoesNotFit) {
  EXPECT_TRUE(Fails(1, "has no key \"bob\"", "ortet get db blobs bob"));
  EXPECT_TRUE(Fails(1, "has no key", "ortet get db by_city Paris"));
  EXPECT_TRUE(Fails(1, "nothing is named", "ortet get db users ada"));
  EXPECT_TRUE(Fails(2, "1 column given for (int desc, int)", "ortet get db scores 38"));
  EXPECT_TRUE(Fails(2, "column 2", "ortet get db scores '[38,1.5]'"));
  EXPECT_TRUE(Fails(2, "not hex", "ortet get db blobs f --hex"));
  EXPECT_TRUE(Fails(2, "is a sequence", "ortet get db player_ids 1"));
}

TEST_F(ScanTest, PrintsTheDumpsRowLines) {
  EXPECT_EQ(Ok("ortet scan db scores; ortet scan db tags"),
            Ok(R"(ortet dump db | grep -e '^{"table":"scores' -e '^{"index":"tags')"));
}

TEST_F(ScanTest, BoundsAreInStoredOrder) {
  EXPECT_EQ(Keys("blobs --from ada --to 'raw text'"), "\"ada\" \"alan\"\n");
  EXPECT_EQ(Keys("scores --from 10"), "[10,2] [-5,1]\n");
  EXPECT_EQ(Keys("scores --from '[38,8]' --to -5"), "[38,933795693162799156] [10,2]\n");
  EXPECT_EQ(Keys("scores --from 10 --reverse"), "[-5,1] [10,2]\n");
  EXPECT_EQ(Ok("ortet scan db scores --from 10 --to 38"), "");
}

TEST_F(ScanTest, APrefixIsBytesOfARawKeyAndWholeColumnsOfATypedOne) {
  EXPECT_EQ(Keys("blobs --prefix a"), "\"ada\" \"alan\"\n");
  EXPECT_EQ(Keys("blobs --prefix ff --hex"), "\"ff\"\n");
  EXPECT_EQ(Keys("scores --prefix 38"), "[38,7] [38,933795693162799156]\n");
  EXPECT_EQ(Ok("ortet scan db by_city --prefix Os"), "");
}

TEST_F(ScanTest, AfterResumesInTheDirectionOfTheScan) {
  EXPECT_EQ(Keys("scores --after '[38,7]' --limit 2"), "[38,933795693162799156] [10,2]\n");
  EXPECT_EQ(Keys("scores --after 38"), "[10,2] [-5,1]\n");
  EXPECT_EQ(Keys("blobs --after alan --reverse"), "\"ada\" \"\"\n");
}

TEST_F(ScanTest, CountsWhatItWouldPrint) {
  for (const char* arguments : {"by_city", "by_city --offset 1 --limit 2", "blobs --offset 9",
                                "blobs --limit 0", "scores --prefix 38 --reverse --offset 1"}) {
    const std::string scan = std::string("ortet scan db ") + arguments;
    EXPECT_EQ(Ok(scan + " --count"), Ok(scan + " | wc -l")) << arguments;
  }
  EXPECT_EQ(Ok("ortet scan db by_city --offset 2 --limit 1"),
            "{\"index\":\"by_city\",\"key\":[\"Oslo\"],\"id\":9}\n");
}

TEST_F(QueryTest, PrintsTheDistinctIdsThatMatchInEveryIndex) {
  Ok(R"(for pair in 17,3 30,7 30,3 41,9; do
          echo "{\"index\":\"by_age\",\"key\":${pair%,*},\"id\":${pair#*,}}"
        done | ortet load db)");
  const std::string query = "ortet query db --where by_age ge 17 ";
  EXPECT_EQ(Ok(query), "3\n7\n9\n");
  EXPECT_EQ(Ok(query + "--where by_city eq Oslo"), "7\n9\n");
  EXPECT_EQ(Ok(query + "--where by_city ilike 'o%' --where by_age lt 40.5 --json"), "{\"id\":7}\n");
  EXPECT_EQ(Ok(query + "--reverse --offset 1 --limit 1"), "7\n");
  EXPECT_EQ(Ok(query + "--count --limit 2"), "2\n");
  EXPECT_EQ(Ok(query + "--where by_city in []"), "");
  EXPECT_EQ(Ok("ortet query db --where tags in '[\"red\"]'"), "apple\n\\xff\n");

  const Outcome explained = Run(query + "--where by_city eq Bergen --explain");
  EXPECT_EQ(explained.out, "3\n");
  EXPECT_TRUE(Contains(explained.err, "by_city"));
}

TEST_F(QueryTest, PrintsOneTablesRowsAndComparesByValue) {
  const auto scan = [this](const std::string& bounds) { return Ok("ortet scan db " + bounds); };
  EXPECT_EQ(Ok("ortet query db --where scores gt -5"), scan("scores --to -5"));
  EXPECT_EQ(Ok("ortet query db --where scores le 10.5"), scan("scores --from 10"));
  EXPECT_EQ(Ok("ortet query db --where scores in '[[38,7],10]' --count"), "2\n");
  EXPECT_EQ(Ok("ortet query db --where scores eq [38,7]"), scan("scores --limit 1"));
  EXPECT_EQ(Ok("ortet query db --where blobs like a%"), scan("blobs --prefix a"));
  EXPECT_EQ(Ok("ortet query db --where blobs ge ff --hex"), scan("blobs --from ff --hex"));
  Ok("ortet load db", R"({"create":"index","name":"by_price","key":["double"]}
{"index":"by_price","key":0.1,"id":1})");
  EXPECT_EQ(Ok("ortet query db --where by_price eq 0.1"), "1\n");
}

TEST_F(QueryTest, SaysWhatIsWrongWithACondition) {
  EXPECT_TRUE(Fails(2, "--where", "ortet query db"));
  EXPECT_TRUE(Fails(2, "--where", "ortet query db --where scores eq"));
  EXPECT_TRUE(Fails(2, "ilike", "ortet query db --where scores = 1"));
  EXPECT_TRUE(Fails(2, "column 1", "ortet query db --where scores eq ada"));
  EXPECT_TRUE(Fails(2, "JSON array", "ortet query db --where scores in 1,2"));
  EXPECT_TRUE(Fails(2, "not combine", "ortet query db --where by_city eq a --where tags eq a"));
  EXPECT_TRUE(Fails(2, "not combine", "ortet query db --where blobs eq a --where by_city eq a"));
  EXPECT_TRUE(Fails(1, "nothing is named", "ortet query db --where users eq 1"));
}

TEST_F(PutTest, CreatesAPrivateFileAndOverwritesAKey) {
  Ok("ortet put db users ada Byron && ortet put db users ada Lovelace");
  EXPECT_EQ(Ok("ortet get db users ada; stat -c ' %a' db; ls"), "Lovelace 600\ndb\n");
}

TEST_F(PutTest, TakesAnyBytesFromStandardInput) {
  std::string photo(300'000, '\0');
  std::ranges::generate(photo, std::mt19937(1));
  Write("photo", photo);
  Ok("ortet put db t k <photo; ortet get db t k | cmp - photo");
}

TEST_F(PutTest, StandardInputIsNeverHexAndAnIdFromItMayEndItsLine) {
  EXPECT_EQ(Ok("printf raw | ortet put db t 61 --hex && ortet get db t a"), "raw");
  EXPECT_EQ(Ok("echo 7 | ortet put db ids k --index && ortet get db ids k"), "7\n");
}

TEST_F(PutTest, AFailureThroughADanglingLinkKeepsTheLinkAndLeavesNoFile) {
  EXPECT_TRUE(Fails(2, "whole number", "ln -s target link; ortet put link ids k x --index"));
  EXPECT_EQ(Ok("ls"), "link\n");
}

TEST_F(PutTest, TakesWordsThatLookLikeOptionsOrLists) {
  Ok("ortet put db t -5 -1.5 && ortet put db t '' '' && ortet put db -- '[a,b]' --help ++");
  EXPECT_EQ(Ok("ortet get db t -5; ortet get db t ''; ortet get db '[a,b]' -- --help"), "-1.5++");
  EXPECT_TRUE(Contains(Ok("ortet dump db t '[a,b]'"), R"("table":"[a,b]")"));
}

TEST_F(PutTest, WritesTypedRowsAndIds) {
  LoadSample();
  Ok(R"(ortet put db scores '[1,2]' '["bob",2]' && ortet put db by_city Bergen 1 &&
        ortet put db tags 726564 41 --hex && ortet put db fresh k 5 --index)");
  EXPECT_EQ(Ok("ortet get db scores [1,2]; ortet get db by_city Bergen; ortet get db tags red; "
               "ortet get db fresh k"),
            "[\"bob\",2.0]\n1\n3\nA\napple\n\\xff\n5\n");
  EXPECT_TRUE(Fails(2, "not a whole number", "ortet put db by_city Oslo -1"));
}

TEST_F(PutTest, AFailureLeavesNoNewFile) {
  EXPECT_TRUE(Fails(2, "not hex", "ortet put db t k v --hex"));
  EXPECT_TRUE(Fails(2, "name", "ortet put db '' k v"));
  EXPECT_EQ(Ok("ls"), "");
}

TEST_F(EraseTest, RemovesAKeyOrOneId) {
  Ok("ortet erase db blobs ada && ortet erase db by_city Oslo 9 && ortet erase db tags red");
  EXPECT_EQ(Ok("ortet get db by_city Oslo"), "7\n18446744073709551615\n");
  EXPECT_TRUE(Fails(1, "has no key", "ortet erase db blobs ada"));
  EXPECT_TRUE(Fails(1, "has no key", "ortet erase db tags red"));
  EXPECT_TRUE(Fails(1, "has no id", "ortet erase db by_city Oslo 9"));
  EXPECT_TRUE(Fails(1, "nothing is named", "ortet erase db users ada"));
  EXPECT_TRUE(Fails(2, "blobs", "ortet erase db blobs alan 7"));
}

TEST_F(DropTest, RemovesEachKindOfObject) {
  Ok("for name in blobs by_city player_ids scores; do ortet drop db $name || exit; done");
  EXPECT_EQ(Ok("ortet dump db"), Ok("ortet dump db tags"));
  EXPECT_TRUE(Fails(1, "nothing is named", "ortet drop db blobs"));
}

TEST_F(CompactTest, ShrinksTheFileAndKeepsItsRows) {
  Ok("head -c 8000000 /dev/zero | ortet put db big k && head -c 200000 /dev/zero | "
     "ortet put db above k && ortet drop db big");
  const std::string rows = Ok("ortet dump db");
  ASSERT_GT(std::filesystem::file_size(Path("db")), 8000000U);
  const std::string report = Ok("ortet compact db --json");
  const auto size = std::filesystem::file_size(Path("db"));
  EXPECT_LT(size, 1000000U);
  EXPECT_TRUE(Contains(report, "\"bytes_after\":" + std::to_string(size) + "}"));
  EXPECT_TRUE(Ok("ortet dump db") == rows);
}

TEST_F(BackupTest, CopiesEverythingAndReplacesOnlyIfForced) {
  const std::string report = Ok("ortet backup db copy --json");
  EXPECT_EQ(report, "{\"bytes\":" + std::to_string(Read("copy").size()) + "}\n");
  Ok("ortet drop db blobs");
  EXPECT_TRUE(Fails(2, "--force", "ortet backup db copy"));
  EXPECT_EQ(Ok("ortet dump copy"), kSample);
  EXPECT_EQ(Ok("ortet backup db copy --force && ortet dump copy"), Ok("ortet dump db"));
  EXPECT_TRUE(Fails(4, "nowhere", "ortet backup db nowhere/copy"));
}

}  // namespace
}  // namespace ortet::tools
