// stat, check, tree, page, trace, report and salvage.
#include <string>

#include "tests/tools/command_test.h"

namespace ortet::tools {
namespace {

class InspectingTest : public CommandTest {
 protected:
  // Adds the table "big" of 2,000 rows, and the index "hot" whose one key has as many ids.
  void LoadBig() const {
    std::string lines = R"({"create":"table","name":"big","key":["int"]})";
    for (int i = 0; i < 2000; ++i) {
      const std::string n = std::to_string(i);
      lines.append("\n{\"table\":\"big\",\"key\":[").append(n).append("],\"value\":\"v\"}");
      lines.append("\n{\"index\":\"hot\",\"key\":\"k\",\"id\":")
          .append(std::to_string(i * 1'000'000'007LL))
          .append("}");
    }
    LoadSample();
    Ok("ortet load db", lines);
  }

  // The page on one line of `ortet tree`, counted from 1.
  int PageOf(const std::string& name, int line) const {
    return std::stoi(
        Ok("ortet tree db " + name + " | awk 'NR == " + std::to_string(line) + " {print $2}'"));
  }

  // Copies "db" to `name`, with zeros in place of some pages.
  void Spoil(const std::string& name, int page, int pages = 1) const {
    Write(name, Read("db").replace(page * 4096, pages * 4096, pages * 4096, '\0'));
  }
};

TEST_F(InspectingTest, StatShowsTypesCountsAndTheHeaviestKeys) {
  LoadSample();
  const std::string text = Ok("ortet stat db | tr -s ' '");
  EXPECT_TRUE(Contains(text, "scores table (int desc, int) -> (string, double) 4 4 1\n"));
  EXPECT_TRUE(Contains(text, "player_ids sequence next 8\n"));
  EXPECT_TRUE(Contains(text, "by_city 3 75% [\"Oslo\"]\n"));
  EXPECT_TRUE(Contains(text, "writer none\n"));
  EXPECT_TRUE(Contains(Ok("ortet stat db --json"),
                       R"({"name":"by_city","kind":"index","key":["string"],"keys":2,"rows":4,)"
                       R"("depth":1,"id":"int","heaviest":[{"key":["Oslo"],"ids":3}],)"));
  EXPECT_TRUE(
      Contains(Ok("ortet stat db --deep --json"), R"("bytes_by_use":{"leaf":4096},"fill")"));
}

TEST_F(InspectingTest, StatSeesAWriterAndDoesNotWaitForIt) {
  LoadSample();
  EXPECT_TRUE(Contains(Ok("mkfifo in; ortet load db in 2>/dev/null & exec 3>in; "
                          "until ortet stat db --json | grep '\"writer_active\":true'; do "
                          "((SECONDS < 60)) || exit 1; done; "
                          "ortet check db; exec 3>&-; wait"),
                       "ok:"));
}

TEST_F(InspectingTest, OnlyADeepStatReadsTheLeaves) {
  LoadBig();
  Spoil("bad", PageOf("big", 3));
  EXPECT_TRUE(Contains(Ok("ortet stat bad --json"), R"("rows":2000,"depth":2)"));
  EXPECT_TRUE(Fails(3, "ortet check bad", "ortet stat bad --deep"));
}

TEST_F(InspectingTest, CheckNamesTheTableTheKeysAndTheNextCommand) {
  LoadBig();
  EXPECT_TRUE(Contains(Ok("ortet check db"), "ok: 4015 rows under 7 names"));
  EXPECT_TRUE(Contains(Ok("ortet check db --json"), R"({"ok":true,)"));

  const int first = std::stoi(Ok("ortet tree db big | sed -n '3s/.*from \\[//p'"));
  const int next = std::stoi(Ok("ortet tree db big | sed -n '4s/.*from \\[//p'"));
  Spoil("it's bad", PageOf("big", 3));
  const Outcome checked = Run("ortet check \"it's bad\"");
  EXPECT_EQ(checked.status, 3);
  EXPECT_TRUE(Contains(checked.out, "table \"big\", keys after [" + std::to_string(first - 1) +
                                        "] and before [" + std::to_string(next) +
                                        "]: " + std::to_string(next - first) + " rows"));
  EXPECT_TRUE(Contains(Run("ortet check \"it's bad\" --json").out,
                       "\"before\":[" + std::to_string(next) + "]"));

  EXPECT_EQ(Run(checked.out.substr(checked.out.rfind("ortet salvage"))).status, 3);
  EXPECT_EQ(Ok("ortet scan \"it's bad.salvaged\" big --count"),
            std::to_string(2000 - (next - first)) + "\n");
}

TEST_F(InspectingTest, CheckKeepsItsVerdictForFilesThatDoNotOpenAndPipesThatClose) {
  LoadSample();
  Write("foreign", "not a database");
  EXPECT_TRUE(Fails(3, "not an Ortet file", "ortet check foreign"));
  EXPECT_TRUE(Fails(3, "truncated", "head -c 20000 db > cut; ortet check cut | true"));
  EXPECT_TRUE(Contains(Run("ortet check cut --json").out, R"({"ok":false,)"));
  EXPECT_TRUE(Fails(4, "absent", "ortet check absent"));
}

TEST_F(InspectingTest, TreeListsNodesDownToADepth) {
  LoadBig();
  EXPECT_TRUE(Contains(Ok("ortet tree db"), "catalog leaf, 7 names"));
  EXPECT_EQ(Ok("ortet tree db big --depth 0 | wc -l"), "1\n");
  EXPECT_TRUE(Contains(Ok("ortet tree db big | sed -n 2p"), "full, from [0]\n"));
  EXPECT_TRUE(Contains(Ok("ortet tree db hot | sed -n 2p"), "2000 ids"));
  EXPECT_TRUE(Contains(Ok("ortet tree db hot --json"), R"("ids_of":"k")"));
  EXPECT_TRUE(Fails(1, "nothing is named", "ortet tree db absent"));
}

TEST_F(InspectingTest, PageDecodesANodeOrShowsHex) {
  LoadSample();
  const std::string page = "ortet page db " + std::to_string(PageOf("scores", 1));
  EXPECT_TRUE(Contains(Ok(page + " | tr -s ' '"), "0 [38,7] [\"grace\",-0.0]\n"));
  EXPECT_TRUE(Contains(Ok(page + " --json"), R"({"key":[38,7],"value":["grace",-0.0]})"));
  EXPECT_TRUE(Contains(Ok(page + " --hex"), "\n*\n"));
  EXPECT_TRUE(Contains(Ok("ortet page db 0"), "page 0: header\n0000  89 4f 72 74 65 74"));
  EXPECT_TRUE(Fails(1, "no page 99999", "ortet page db 99999"));
  Spoil("bad", PageOf("scores", 1));
  EXPECT_TRUE(Fails(3, "checksum", "ortet page bad " + std::to_string(PageOf("scores", 1))));
}

TEST_F(InspectingTest, TraceFollowsOneLookup) {
  LoadBig();
  const auto pages = [&](const std::string& arguments) {
    return Run("ortet trace db " + arguments + " | awk '{print $1 == \"page\" ? $3 : $0}'").out;
  };
  EXPECT_EQ(pages("big 5"), "catalog\ntable\ntable\nfound 1 row\n");
  EXPECT_EQ(pages("hot k"), "catalog\nindex\nfound 2000 ids\n");
  EXPECT_EQ(pages("hot k --id 7"), "catalog\nindex\nids\nids\nnot found\n");
  EXPECT_EQ(Run("ortet trace db big -5").status, 1);
  EXPECT_TRUE(Contains(Ok("ortet trace db tags red --id apple --json"), R"("found":true)"));
  EXPECT_TRUE(Fails(2, "needs an index", "ortet trace db big 5 --id 1"));
}

TEST_F(InspectingTest, ReportIsOnePageOnWhichStoredBytesStayText) {
  Ok("ortet load '<i>.db'", R"({"index":"<script>\"&","key":"</td><img src=x>","id":1}
                               {"index":"<script>\"&","key":"</td><img src=x>","id":2})");
  const std::string html = Ok("ortet report '<i>.db'");
  EXPECT_TRUE(Contains(html, "<title>&lt;i&gt;.db</title>"));
  EXPECT_TRUE(Contains(html, "&lt;script&gt;&quot;&amp;"));
  EXPECT_TRUE(Contains(html, "&lt;/td&gt;&lt;img src=x&gt;"));
  for (const char* markup : {"<script", "<img", "href", "url("})
    EXPECT_FALSE(Contains(html, markup));
  EXPECT_TRUE(Contains(Ok("ortet report '<i>.db' --json"),
                       R"("map":[{"page":0,"pages":3,"use":"header"})"));
}

TEST_F(InspectingTest, NoCommandPrintsAControlCharacterOrChangesTheFile) {
  Ok("ortet load db", R"({"index":"\u001b[2J","key":"\u009b\u0007","id":1}
                         {"index":"\u001b[2J","key":"\u009b\u0007","id":2})");
  const std::string before = Read("db");
  const std::string page = std::to_string(PageOf("$'\\e[2J'", 1));
  for (const std::string& command :
       {std::string("stat db --deep"), std::string("tree db"), std::string("report db"),
        "page db " + page, "page db --hex " + page, std::string("salvage db out"),
        std::string("check db"), std::string("trace db $'\\e[2J' --hex c29b07")}) {
    for (const char* form : {"", " --json"}) {
      const std::string text = Ok(std::string("rm -f out; ortet ").append(command).append(form));
      EXPECT_EQ(text.find_first_of("\x1b\x07\x9b"), std::string::npos) << command << form;
    }
  }
  EXPECT_TRUE(Read("db") == before);
}

TEST_F(InspectingTest, SalvageSaysWhatIsCurrentUncertainOrLost) {
  LoadSample();
  EXPECT_TRUE(Contains(Ok("ortet salvage db whole"), "Nothing is lost."));
  EXPECT_EQ(Ok("ortet dump whole"), kSample);
  EXPECT_TRUE(Fails(2, "exists", "ortet salvage db whole"));

  Spoil("bad", 0, 2);
  const Outcome outcome = Run("ortet salvage bad out --json");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_TRUE(Contains(outcome.out, R"({"name":"blobs.uncertain","kind":"table","rows":5,)"
                                    R"("certain":false,"source":"blobs"})"));
  EXPECT_EQ(Ok("ortet dump out | sed 's/\\.uncertain//'"), kSample);

  Write("foreign", std::string(20'000, 'x'));
  EXPECT_TRUE(Fails(3, "not an Ortet file", "ortet salvage foreign none"));
  EXPECT_FALSE(std::filesystem::exists(Path("none")));
}

}  // namespace
}  // namespace ortet::tools
