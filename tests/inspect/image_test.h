#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "btree/node/mutable_node.h"
#include "tests/engine/fixture.h"
#include "tests/inspect/sample.h"

namespace ortet::test {

// A node whose slots a test can set as it likes.
struct ForgedNode : btree::MutableNode {
  using MutableNode::MutableNode, MutableNode::SetSlot, MutableNode::slot;
};

// The sample, in a file that stays sound, and an image of it for the test to spoil.
class ImageTest : public testing::Test {
 protected:
  std::vector<uint32_t> Nodes(const std::string& name, int level) const {
    return NodesOf(sound_, name, level);
  }
  std::vector<uint32_t> IdNodes(const std::string& name, int level) const {
    return NodesOf(sound_, name, level, true);
  }
  std::vector<PageEntry> Entries(uint32_t page) const {
    return Must(InspectPage(sound_, page)).entries;
  }

  // The first overflow of a key, or of a value, in the table "rows".
  PageEntry EntryWith(std::optional<Overflow> PageEntry::* overflow) const {
    for (const uint32_t leaf : Nodes("rows", 0)) {
      for (const PageEntry& entry : Entries(leaf)) {
        if (entry.*overflow) return entry;
      }
    }
    throw std::logic_error("the sample has no overflow");
  }

  // Changes a node, and leaves every checksum right.
  template <typename Change>
  void Forge(uint32_t number, Change change) {
    pager::Page page = image_.Get(number);
    change(ForgedNode(page), page);
    image_.Set(number, page);
    image_.Reseal(number);
  }

  // Writes the image out.
  std::filesystem::path Spoiled() const {
    WriteFile(directory_ / "spoiled", image_.bytes());
    return directory_ / "spoiled";
  }

  static Database Open(const std::filesystem::path& path) {
    return Must(Database::Open(path, {.read_only = true}));
  }

  TemporaryDirectory directory_;
  const std::filesystem::path sound_ = directory_ / "sound";
  const Sample sample_ = MakeSample(sound_);
  FileImage image_ = sample_.image;
};

}  // namespace ortet::test
