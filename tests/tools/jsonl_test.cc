// load and dump in JSON Lines, and key, which shares their tuples.
#include "tests/tools/command_test.h"

namespace ortet::tools {
namespace {

using DumpTest = CommandTest;
using KeyTest = CommandTest;

class LoadTest : public CommandTest {
 protected:
  // The row lines of a new database with this input.
  std::string Rows(std::string_view input) const {
    return Ok(R"(rm -f db; ortet load db && ortet dump db | sed '/^{"dump\|^{"create/d')", input);
  }
};

TEST_F(DumpTest, GivesBackTheBytesThatWereLoaded) {
  LoadSample();
  EXPECT_EQ(Ok("ortet dump db"), kSample);
}

TEST_F(DumpTest, LosesNoValueOfAnyType) {
  const std::string dump = R"({"dump":"begin","version":1}
{"create":"table","name":"é \"\n","key":["decimal desc","bytes","bool","uuid"],"value":["int","float","tuple"]}
{"table":"é \"\n","key":[0.10000000000000000000000000000000001,"00ff",true,"123e4567-e89b-12d3-a456-426614174000"],"value":[-340282366920938463463374607431768211457,0.1,[1,1.0,"a\u0000",null,[],{"decimal":1.5},{"bytes":"ff"},{"float":2.5},{"double":"NaN"}]]}
{"table":"é \"\n","key":[null,null,null,null],"value":[null,"-Infinity",null]}
{"dump":"end"}
)";
  EXPECT_EQ(Ok("ortet load db && ortet dump db", dump), dump);
}

TEST_F(DumpTest, WritesTheNamedObjectsInOrderOrNothing) {
  LoadSample();
  EXPECT_EQ(Ok("ortet dump db tags player_ids tags | grep -o 'name\":\"[a-z_]*' | cut -c8-"),
            "player_ids\ntags\n");
  const Outcome outcome = Run("ortet dump db blobs users");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
}

TEST_F(LoadTest, TakesLinesAsPeopleSaveThem) {
  EXPECT_EQ(Rows("\xef\xbb\xbf"
                 R"({"table":"t","key":"b","value":"1"})"
                 "\r\n\r\n \t\n"
                 R"( { "value" : "\ud83d\ude00", "key" : "a", "table" : "t" } )"),
            R"({"table":"t","key":"a","value":"😀"}
{"table":"t","key":"b","value":"1"}
)");
}

TEST_F(LoadTest, InfersNumbersAsExactDecimalsAndSaysSo) {
  const std::string input = R"({"table":"t","key":[2],"value":"a"}
{"table":"t","key":1000000000000000000000000000001,"value":"b"}
{"table":"t","key":[1.50],"value":"c"}
)";
  EXPECT_EQ(Rows(input), R"({"table":"t","key":[1.5],"value":"c"}
{"table":"t","key":[2],"value":"a"}
{"table":"t","key":[1000000000000000000000000000001],"value":"b"}
)");
  EXPECT_TRUE(Contains(Run("ortet load other", input).err, "key (decimal), value raw bytes"));
}

TEST_F(LoadTest, MergesWithTheStoredTypesAndTheLastRowWins) {
  LoadSample();
  EXPECT_EQ(Ok("ortet load db --json", R"({"table":"scores","key":[38,7],"value":["x",1]}
{"table":"scores","key":["38",7.0],"value":["y","Infinity"]}
{"index":"by_city","key":"Bergen","id":"2"}
{"create":"sequence","name":"player_ids","next":3})"),
            "{\"rows\":3}\n");
  EXPECT_EQ(Ok("ortet get db scores [38,7]; ortet get db by_city Bergen"),
            "[\"y\",\"Infinity\"]\n2\n3\n");
  EXPECT_TRUE(Contains(Ok("ortet dump db player_ids"), "\"next\":8"));
}

TEST_F(LoadTest, TakesADumpsLinesInAnyOrderFromAFileOrAPipe) {
  Write("dump", kSample);
  EXPECT_EQ(Ok(R"(seq 1000 >seed
    for order in tac sort 'sort -r' 'shuf --random-source=seed' 'shuf --random-source=dump'; do
      rm -f db copy; $order dump >lines
      ortet load db lines --json | grep -qx '{"rows":15}' && ortet dump db | cmp - dump &&
        cat lines | ortet load copy && ortet dump copy | cmp - dump || echo $order
    done)"),
            "");
}

TEST_F(LoadTest, ALateCreateLineTypesAllTheRowsBeforeIt) {
  EXPECT_EQ(Ok(R"({ echo '{"table":"other","key":"k","value":"v"}'
      seq 20000 | sed 's/.*/{"table":"t","key":"&","value":-0.0}/'
      echo '{"create":"table","name":"t","key":["int desc"],"value":["double"]}'
      echo '{"table":"t","key":7,"value":1}'
    } | ortet load db --json; ortet scan db t --limit 1; ortet get db t 7)"),
            R"({"rows":20002}
{"table":"t","key":[20000],"value":[-0.0]}
[1.0]
)");
  const std::string row = R"({"table":"t","key":"a","value":""})"
                          "\n";
  const std::string create = R"({"create":"table","name":"t","key":["int"]})";
  EXPECT_TRUE(Fails(2, "ortet: line 2: ", "cat | ortet load new", "\n" + row + create));
  EXPECT_TRUE(
      Fails(2, "name is taken", "ortet load new", row + R"({"create":"index","name":"t"})"));
  EXPECT_TRUE(Fails(4, "lines first", "cat | TMPDIR=absent ortet load new", row + create));
  Ok("cat | TMPDIR=absent ortet load new", row);
}

TEST_F(LoadTest, InfersTheSameTypesInAnyOrder) {
  const std::string first = R"({"table":"t","key":"1","value":[null,2]})"
                            "\n";
  const std::string second = R"({"table":"t","key":2,"value":["a",NaN]})"
                             "\n";
  const std::string rows = R"({"table":"t","key":[1],"value":[null,2.0]}
{"table":"t","key":[2],"value":["a","NaN"]}
)";
  EXPECT_EQ(Rows(first + second), rows);
  EXPECT_EQ(Rows(second + first), rows);
  EXPECT_TRUE(Fails(2, "line 1: null does not tell", "ortet load new", first));
}

TEST_F(LoadTest, TakesNanAndInfinityWithoutQuotes) {
  EXPECT_EQ(
      Rows(R"({"create":"table","name":"t","value":["double","float","double","tuple"]}
{"table": "t", "key": "k", "value": [NaN, -Infinity, inf, [Infinity]]})"),
      R"({"table":"t","key":"k","value":["NaN","-Infinity","Infinity",[{"double":"Infinity"}]]})"
      "\n");
}

TEST_F(LoadTest, SortsShuffledRowsOfAnySize) {
  Ok(R"(row() { sed "s/.*/{\"table\":\"t\",\"key\":\"&\",\"value\":\"$1\"}/"; }
    large=$(head -c 70000 /dev/zero | tr '\0' x)
    { seq 10000 29999 | rev | row old; echo 11111 | row $large; seq 10000 29999 | rev | row new
      echo 21111 | row $large; } | ortet load db &&
    seq 10000 29999 | rev | sort | row new | sed "/21111/s/new/$large/" | cmp - <(ortet scan db t))");
}

TEST_F(LoadTest, BadInputNamesTheLineAndTheCauseAndChangesNothing) {
  LoadSample();
  const std::pair<const char*, const char*> cases[] = {
      {R"({"table":"blobs","key":"k"})", "\"value\" is missing"},
      {R"({"table":"blobs","key":"k","value":"v","vaule":1})", "unknown field \"vaule\""},
      {R"({"table":"blobs","key":"k","key":"l","value":"v"})", "\"key\" is given twice"},
      {R"({"table":"blobs","key":"k","key_hex":"00","value":"v"})", "both \"key\" and"},
      {R"({"table":"blobs","key":"k","value":"v","id":1})", "\"id\" does not belong"},
      {R"({"table":"blobs","key_hex":"0g","value":"v"})", "\"key_hex\": \"0g\" is not hex"},
      {R"({"table":"blobs","key":7,"value":"v"})", "\"key\": a string is needed"},
      {R"({"table":"scores","key":[1.5,1],"value":["a",1]})", "\"key\": column 1"},
      {R"({"table":"scores","key":[1],"value":["a",1]})", "\"key\": 1 column given"},
      {R"({"table":"scores","key":[1,1],"value":["a",1e999]})", "\"value\": column 2"},
      {R"({"table":"scores","key_hex":"00","value":["a",1]})", "the key does not fit"},
      {R"({"index":"by_city","key":["a"],"id":18446744073709551616})", "not a whole number"},
      {R"({"index":"blobs","key":"k","id":1})", "blobs"},
      {R"({"create":"table","name":"scores","key":["int"]})", "(int desc, int)"},
      {R"({"create":"table","name":"t","key":["integer"]})", "not a column type"},
      {R"({"dump":"begin","version":2})", "version 1, not 2"},
      {R"({"table":"blobs","key":"k","value":"v"} {})", "not valid JSON"},
      {R"({"table":"blobs","key":"k","value":"v"}],[1)", "not valid JSON"},
      {R"({"table":"scores","key":[01,1],"value":["a",1]})", "not valid JSON"},
      {R"({"table":"blobs","key":"k","value":"v)", "not valid JSON"},
      {"{\"table\":\"blobs\",\"key\":\"\xe9\",\"value\":\"v\"}", "not UTF-8"},
      {R"({"table":"scores","key":[1,1],"value":[NaN,1]})", "write null"},
      {R"({"table":"scores","key":[1,1],"value":[7,1]})", "in quotes"},
      {R"({"table":"blobs","key":"\udcff","value":"v"})", "key_hex"},
      {"{'table': 'blobs'}", "json.dumps"},
      {R"({"table":"blobs","key":"k","value":"v"},)", "one whole JSON object"},
      {"{\n}", "one whole JSON object"},
      {"{}\r{}\r", "not CR"},
      {"[1]", "must be a JSON object"},
      {"\xff\xfe{", "UTF-16"},
      {"VERSION=3", "--format lmdb"},
  };
  for (const auto& [line, cause] : cases) {
    const Outcome outcome = Run(
        "ortet load db", std::string(R"({"table":"blobs","key":"z","value":""})") + "\n\n" + line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_TRUE(Contains(outcome.err, "line 3: "));
    EXPECT_TRUE(Contains(outcome.err, cause));
  }
  EXPECT_EQ(Ok("ortet dump db"), kSample);
}

TEST_F(LoadTest, ADumpCutShortLeavesNoFile) {
  EXPECT_TRUE(Fails(2, "cut short", "head -n -1 | ortet load db", kSample));
  EXPECT_TRUE(Fails(4, "absent.jsonl", "ortet load db absent.jsonl"));
  EXPECT_EQ(Ok("ls"), "");
}

TEST_F(LoadTest, AnInterruptedLoadLeavesNoFile) {
  EXPECT_EQ(Ok(R"(mkfifo rows; ortet load db rows & exec 3>rows
    head -c 200000 /dev/zero | tr '\0' '\n' >&3; kill $!; wait $!; echo $?; ls)"),
            "143\nrows\n");
}

TEST_F(LoadTest, AFullDiskIsStatus4AndChangesNothing) {
  LoadSample();
  Ok(R"(seq 100000 | sed 's/.*/{"table":"t","key":"&","value":"& & & & & &"}/' >rows)");
  EXPECT_TRUE(Fails(4, "too large", "ulimit -f 1000; ortet load db rows"));
  EXPECT_TRUE(Fails(4, "too large", "ulimit -f 1000; ortet load new rows"));
  EXPECT_EQ(Ok("ortet dump db"), kSample);
  EXPECT_EQ(Ok("ls"), "db\nrows\n");
}

TEST_F(LoadTest, RefusesInputPastItsLimits) {
  EXPECT_TRUE(Fails(2, "line 1: the line is longer", "ortet load db /dev/zero --max-line 1"));
  EXPECT_TRUE(Fails(2, "nested past", "ortet load db",
                    std::string(100000, '[') + std::string(100000, ']')));
  EXPECT_TRUE(Fails(2, "line 1: ", "ortet load db",
                    R"({"table":"t","value":"","key":")" + std::string(1100000, 'k') + "\"}"));
}

TEST_F(KeyTest, ConvertsTuplesBetweenJsonAndHex) {
  EXPECT_EQ(Ok(R"(ortet key encode '[38,"a",null,0.5]')"),
            "152602610000"
            "21bfe0000000000000\n");
  EXPECT_EQ(Ok("ortet key encode -5; ortet key encode word"), "13fa\n02776f726400\n");
  EXPECT_EQ(Ok("ortet key encode '[38,1.50]' --types 'int desc, decimal'"), "40ead9410315010364\n");
  EXPECT_EQ(Ok("ortet key decode 40ead9410315010364"), "[38,{\"decimal\":1.5}]\n");
  EXPECT_EQ(Ok("ortet key decode --types 'int desc,decimal'", "40ead9410315010364"), "[38,1.5]\n");
}

TEST_F(KeyTest, PrintableSchemesSortAsTheirNumbersDo) {
  for (const std::string scheme : {"signed", "signed_b94_trim", "signed_b95"}) {
    EXPECT_EQ(Ok("s=" + scheme +
                 "; seq 200 -1 -200 | ortet key encode --scheme $s | LC_ALL=C sort | "
                 "ortet key decode --scheme $s"),
              Ok("seq -200 200"));
  }
  EXPECT_EQ(Ok("ortet key encode 4 --scheme pad --width 2"), "04\n");
  EXPECT_EQ(Ok("ortet key encode [38,7] --scheme composite --fields pad2,unsigned"), "38:! 7\n");
  EXPECT_EQ(Ok("ortet key decode '38:! 7' --scheme pad2:unsigned"), "[38,7]\n");
}

TEST_F(KeyTest, WhatDoesNotConvertIsBadInput) {
  EXPECT_TRUE(Fails(2, "cut short", "ortet key decode 15"));
  EXPECT_TRUE(Fails(2, "line 2", "ortet key encode --scheme unsigned", "1\n-1\n"));
  EXPECT_TRUE(Fails(2, "not valid JSON", "ortet key encode '[1,'"));
  EXPECT_TRUE(Fails(2, "scheme", "ortet key encode 1 --scheme roman"));
  EXPECT_TRUE(Fails(2, "encode or decode", "ortet key frob 1"));
}

}  // namespace
}  // namespace ortet::tools
