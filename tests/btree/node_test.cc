#include <gtest/gtest.h>

#include "btree/node/mutable_node.h"
#include "btree/node/packer.h"

namespace ortet::btree {
namespace {

// A forged child can give its parent a separator that lies outside the parent's prefix.
TEST(NodeTest, RefusesAKeyShorterThanItsPrefixEvenBetweenTwoOthers) {
  Packer packer(PageKind::kRows, 0, 1);
  packer.Add({"a long shared prefix, first", ""});
  packer.Add({"a long shared prefix, second", ""});
  Page page{};
  packer.Build(0, 2, page);
  MutableNode node(page);
  EXPECT_FALSE(node.TryInsert(1, {"short", ""}));
  EXPECT_TRUE(node.TryInsert(1, {"a long shared prefix, middle", ""}));
  EXPECT_NO_THROW(ValidateNode(page));
}

}  // namespace
}  // namespace ortet::btree
