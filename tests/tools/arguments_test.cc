// Arguments reach a command byte for byte, and are read as their column's type.
#include "tests/tools/command_test.h"

namespace ortet::tools {
namespace {

class ArgumentsTest : public CommandTest {
 protected:
  void Create(const std::string& types) const {
    Ok("ortet load db", R"({"create":"table","name":"t",)" + types + "}");
  }
};

TEST_F(ArgumentsTest, EveryWordArrivesAsItIs) {
  EXPECT_EQ(Ok(R"(for w in '{}' '[[11]]' '[a,b]' '[]' %% ++ -- - -x --hex --x= a= _41 _. '"q"' ' ' \
                           $'\xff\n' ''; do
      hex=$(printf %s "$w" | od -An -tx1 | tr -d ' \n')
      ortet put db t -- "$w" "$w" || echo put "$w"
      ortet get db t "$hex" --hex | cmp -s - <(printf %s "$w") || echo get "$w"
      row=$(ortet get db t "$hex" --hex --json)
      [[ $(ortet scan db t --from "$w" --limit 1) == "$row" ]] || echo from "$w"
      [[ $(ortet scan db t --from="$w" --limit 1) == "$row" ]] || echo from= "$w"
      [[ $(ortet query db --where t eq "$w") == "$row" ]] || echo where "$w"
    done)"),
            "");
}

TEST_F(ArgumentsTest, EveryNameInAListArrivesAsItIs) {
  EXPECT_EQ(Ok(R"(set -- '{}' '[[11]]' '[a,b]' %% ++ -5 -- -x
      for w; do ortet put db -- "$w" k v; done
      ortet dump db "${@:1:6}" -- "${@:7}" | grep -c '"table":')"),
            "8\n");
  EXPECT_TRUE(Fails(1, "nothing is named \"\"", "ortet dump db ''"));
  EXPECT_TRUE(Fails(2, "--a_b{}", "ortet dump db '--a_b{}'"));
}

TEST_F(ArgumentsTest, AWordForAStringColumnIsThatString) {
  Create(R"("key":["string"],"value":["string"])");
  EXPECT_EQ(Ok(R"(for w in 2048 true null 1e3 007 1.50 -5 NaN ' 7' '{}' '[draft]'; do
      ortet put db t "$w" "$w"
      row="{\"table\":\"t\",\"key\":[\"$w\"],\"value\":[\"$w\"]}"
      [[ $(ortet get db t "$w" --json) == "$row" ]] || echo get $w
      [[ $(ortet scan db t --prefix "$w") == "$row" ]] || echo scan $w
      [[ $(ortet query db --where t eq "$w") == "$row" ]] || echo query $w
      ortet trace db t "$w" >out || echo trace $w
      ortet erase db t "$w" || echo erase $w
    done)"),
            "");
  EXPECT_EQ(Ok("ortet put db t [null] '\"a\"' && ortet scan db t"),
            "{\"table\":\"t\",\"key\":[null],\"value\":[\"a\"]}\n");
  EXPECT_TRUE(Fails(1, "a null is '[null]'", "ortet get db t null"));
  EXPECT_EQ(Ok("ortet key encode 2048 --types string"), "023230343800\n");
}

TEST_F(ArgumentsTest, EachElementOfAnArrayIsReadAsItsColumnsType) {
  Create(R"("key":["string","bytes","int","double"])");
  const std::string row = R"({"table":"t","key":["007","2048",7,"-Infinity"],"value":"v"})"
                          "\n";
  Ok("ortet put db t [007,2048,007,-Infinity] v && ortet put db t [1e3,00ff,1e3,1] w");
  EXPECT_EQ(Ok("ortet scan db t --to 1e3"), row);
  EXPECT_EQ(Ok("ortet scan db t --prefix [007]"), row);
  EXPECT_EQ(Ok("ortet query db --where t in [007,true]"), row);
  EXPECT_EQ(Ok(R"(ortet get db t '["1e3","00ff",1000,1.0]')"), "w");
  EXPECT_TRUE(Fails(2, "not valid JSON", R"(ortet scan db t --prefix '["007",')"));
  EXPECT_TRUE(Fails(2, "not hex", "ortet scan db t --prefix [a,1e3]"));
}

TEST_F(ArgumentsTest, AListOfRawKeysMayHoldNumbers) {
  EXPECT_EQ(Ok("ortet put db t 007 v && ortet query db --where t in [7,007] --count"), "1\n");
}

TEST_F(ArgumentsTest, WhatAMisspeltNameCreatesIsReported) {
  EXPECT_EQ(Run("ortet put db users k v").err,
            "ortet: created the database db\nortet: created the table \"users\"\n");
  EXPECT_EQ(Run("ortet put db users l v").err, "");
  EXPECT_EQ(Run("ortet put db ids k 1 --index").err, "ortet: created the index \"ids\"\n");
  const std::string row = R"({"table":"userz","key":"k","value":"v"})";
  EXPECT_TRUE(Contains(Run("ortet load db", row).err, "created the table \"userz\""));
  EXPECT_EQ(Run("ortet load db", row).err, "ortet: loaded 1 row\n");
  EXPECT_TRUE(Contains(Run("ortet load bd", row).err, "created the database bd"));
}

}  // namespace
}  // namespace ortet::tools
