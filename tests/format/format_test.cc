#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "ortet/inspect.h"
#include "pager/base/checksum.h"
#include "pager/headers/headers.h"
#include "pager/log/log.h"
#include "pager/space/space_pages.h"
#include "tests/engine/file_content.h"
#include "tests/engine/fixture.h"
#include "tests/format/samples.h"

namespace ortet::test {
namespace {

namespace fs = std::filesystem;

// The parameter is a version of the format, or 0 for samples that this build writes afresh.
class FormatTest : public testing::TestWithParam<uint32_t> {
 protected:
  FormatTest() {
    if (GetParam() == 0) {
      WriteSamples(directory_.path());
    } else {
      fs::copy(fs::path(ORTET_SAMPLES) / std::to_string(GetParam()), directory_.path());
    }
    for (const fs::path& path : {closed_, unreplayed_}) {
      fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
    }
  }

  static void ExpectWhole(const Database& database, const Model& content) {
    const ReadTxn txn = Must(database.BeginRead());
    EXPECT_EQ(Difference(content, ReadModel(txn)), "");
    Must(txn.OpenTable("typed", TypedSchema()));
    ExpectSound(database);
  }

  const TemporaryDirectory directory_;
  const fs::path closed_ = directory_ / kClosedSample;
  const fs::path unreplayed_ = directory_ / kUnreplayedSample;
};

TEST_P(FormatTest, SamplesOpenWholeForReadingAndAreLeftAsTheyWere) {
  const std::string before = FileContent(closed_) + FileContent(unreplayed_);
  ExpectWhole(Must(Database::Open(closed_, {.read_only = true})), ClosedContent());
  ExpectWhole(Must(Database::Open(unreplayed_, {.read_only = true})), UnreplayedContent());
  EXPECT_TRUE(FileContent(closed_) + FileContent(unreplayed_) == before);
}

TEST_P(FormatTest, SamplesOpenWholeForWritingAndTakeChanges) {
  for (auto [path, content] :
       {std::pair(closed_, ClosedContent()), std::pair(unreplayed_, UnreplayedContent())}) {
    {
      Database database = Must(Database::Open(path));
      ExpectWhole(database, content);
      Must(database.Write(
          [](WriteTxn& txn) { return Must(txn.OpenTable("rows")).Put("z", "new"); }));
      Must(database.Compact());
    }
    content["rows"].entries.emplace("z", "new");
    ExpectWhole(Must(Database::Open(path)), content);
  }
}

TEST_P(FormatTest, TheClosedSampleUsesEveryKindOfPage) {
  const Database database = Must(Database::Open(closed_, {.read_only = true}));
  const std::vector<PageUse> uses = Must(Summarize(database, Detail::kMap)).uses;
  std::set<std::pair<NodeInfo::Kind, bool>> nodes;
  std::set<pager::SpaceRole> roles;
  std::set<bool> long_key_in_leaf;
  for (size_t number = 0; number < uses.size(); ++number) {
    const PageContent page = Must(InspectPage(closed_, number));
    if (uses[number] == PageUse::kFreeList) {
      pager::SpaceRole role{};
      std::memcpy(&role, page.bytes.data() + offsetof(pager::Page, tree), sizeof role);
      roles.insert(role);
    }
    if (uses[number] < PageUse::kCatalog || uses[number] > PageUse::kIds) continue;
    nodes.emplace(page.node->kind, page.node->level == 0);
    for (const PageEntry& entry : page.entries) {
      if (entry.key_overflow) long_key_in_leaf.insert(page.node->level == 0);
    }
  }
  EXPECT_EQ(nodes.size(), 10) << "five kinds of tree, each with leaves and inner nodes";
  EXPECT_EQ(roles.size(), 3);
  EXPECT_EQ(long_key_in_leaf.size(), 2);
  for (const PageUse use : {PageUse::kFree, PageUse::kOverflow}) {
    EXPECT_NE(std::ranges::find(uses, use), uses.end()) << ToString(use);
  }
}

TEST_P(FormatTest, TheLargeSampleOpensWholeAndItsHoleIsUsedAgain) {
  const fs::path path = directory_ / kLargeSample;
  if (GetParam() == 0) {
    WriteLargeSample(directory_.path());
  } else {
    ASSERT_EQ(std::system(absl::StrCat("gzip -d '", path.string(), ".gz'").c_str()), 0);
  }
  Database database = Must(Database::Open(path));
  ExpectWhole(database, LargeContent());
  const std::vector<PageUse> uses = Must(Summarize(database, Detail::kMap)).uses;
  int highest_level = 0;
  for (size_t number = 0; number < uses.size(); ++number) {
    if (uses[number] != PageUse::kFreeList) continue;
    const std::string bytes = Must(InspectPage(path, number)).bytes;
    highest_level = std::max<int>(highest_level, bytes[offsetof(pager::Page, level)]);
  }
  EXPECT_EQ(highest_level, 1) << "the map of free pages has no inner node";

  const uint64_t size = fs::file_size(path);
  const std::string value(1 << 20, 'n');
  Must(database.Write([&](WriteTxn& txn) { return Must(txn.OpenTable("rows")).Put("z", value); }));
  EXPECT_LE(fs::file_size(path), size);
  ExpectSound(database);
}

TEST_P(FormatTest, TheUnreplayedSampleHasRecordsAfterItsCheckpoint) {
  const pager::Storage storage(pager::RealFileSystem().Open(unreplayed_, false));
  EXPECT_EQ(pager::ReadLog(storage, pager::ReadHeaders(storage.file()).newest()).records, 3);
}

TEST_P(FormatTest, ANewerVersionIsRefusedByNameAndLeftAsItWas) {
  constexpr size_t kVersionOffset = 8;
  constexpr size_t kChecksumOffset = 104;
  constexpr uint32_t kNewer = pager::kFormatVersion + 1;
  const std::string sample = FileContent(closed_);

  // A later version may keep the header's checksum where it is, or not.
  for (const bool checksum_holds : {true, false}) {
    std::string bytes = sample;
    for (const size_t header : {size_t{0}, pager::kPageSize}) {
      std::memcpy(&bytes[header + kVersionOffset], &kNewer, sizeof kNewer);
      const uint64_t checksum = pager::Checksum({&bytes[header], kChecksumOffset});
      if (checksum_holds) std::memcpy(&bytes[header + kChecksumOffset], &checksum, sizeof checksum);
    }
    std::ofstream(closed_, std::ios::binary) << bytes;
    for (const bool read_only : {true, false}) {
      const absl::Status status = Database::Open(closed_, {.read_only = read_only}).status();
      EXPECT_EQ(status.code(), absl::StatusCode::kUnimplemented);
      EXPECT_TRUE(absl::StrContains(status.message(), absl::StrCat("format version ", kNewer)))
          << status;
    }
    EXPECT_TRUE(FileContent(closed_) == bytes);
  }
}

INSTANTIATE_TEST_SUITE_P(Versions, FormatTest, testing::Range(0U, pager::kFormatVersion + 1));

}  // namespace
}  // namespace ortet::test
