// How full and how deep the writer leaves a tree. model_test.cc checks the content.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "btree/edit/writer.h"
#include "btree/ids/byte_set.h"
#include "btree/ids/integer_set.h"
#include "pager/pager.h"

namespace ortet::btree {
namespace {

struct Shape {
  int height = 0;
  uint64_t leaves = 0;
  uint64_t leaf_bytes = 0;
  size_t longest_separator = 0;

  double fill() const {
    return static_cast<double>(leaf_bytes) / static_cast<double>(leaves * kNodeCapacity);
  }
};

class ShapeTest : public testing::Test {
 protected:
  Writer NewTree(PageKind kind = PageKind::kRows) { return {*txn_, kind, {}, 1}; }

  Shape ShapeOf(const Writer& writer) const {
    Shape shape;
    Measure(ReadRoot(*txn_, writer.root().ref, writer.tree().kind), shape);
    return shape;
  }

  std::vector<uint64_t> Shuffled(uint64_t count) {
    std::vector<uint64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::shuffle(numbers, random_);
    return numbers;
  }

  static bool IsNested(const Writer& index) { return NestedTree::Is(Find(index.tree(), "key")); }

 private:
  void Measure(Node node, Shape& shape) const {
    shape.height = std::max(shape.height, node.level() + 1);
    if (node.is_leaf()) {
      ++shape.leaves;
      shape.leaf_bytes += node.used_bytes();
      return;
    }
    for (int i = 0; i < node.count(); ++i) {
      KeyBuffer buffer;
      shape.longest_separator = std::max(shape.longest_separator, node.StoredKey(i, buffer).size());
      Measure(ReadChild(*txn_, node, i), shape);
    }
  }

  std::mt19937_64 random_{1};
  std::shared_ptr<pager::Pager> pager_ = pager::Pager::OpenInMemory({}, nullptr);
  std::unique_ptr<pager::Transaction> txn_ = pager_->BeginWrite();
};

TEST_F(ShapeTest, AscendingKeysLeaveLeavesFull) {
  Writer writer = NewTree();
  for (uint64_t i = 0; i < 100'000; ++i) writer.Put(BlockKey(i).view(), "value");
  EXPECT_GT(ShapeOf(writer).fill(), 0.99);
}

TEST_F(ShapeTest, RandomKeysFillLeavesBetterThanSplittingAloneWould) {
  Writer writer = NewTree();
  for (const uint64_t i : Shuffled(60'000))
    writer.Put(BlockKey(i).view(), std::string(i % 60, 'v'));
  EXPECT_GT(ShapeOf(writer).fill(), 0.76);
}

TEST_F(ShapeTest, ErasingMergesLeavesAndLowersTheTree) {
  Writer writer = NewTree();
  for (const uint64_t i : Shuffled(20'000)) writer.Put(BlockKey(i).view(), std::string(100, 'v'));
  ASSERT_EQ(ShapeOf(writer).height, 3);
  for (const uint64_t i : Shuffled(20'000)) {
    ASSERT_TRUE(writer.Erase(BlockKey(i).view()));
    if (writer.root().count == 2000) {
      EXPECT_GT(ShapeOf(writer).fill(), 0.3);
    } else if (writer.root().count == 10) {
      EXPECT_EQ(ShapeOf(writer).height, 1);
    }
  }
  EXPECT_EQ(writer.root().count, 0);
}

TEST_F(ShapeTest, SeparatorsAreOnlyAsLongAsTheyMustBe) {
  Writer writer = NewTree();
  for (const uint64_t i : Shuffled(2000)) {
    writer.Put(std::string(BlockKey(i).view()).append(300, 'k'), {});
  }
  EXPECT_EQ(ShapeOf(writer).longest_separator, 8);
}

TEST_F(ShapeTest, ASharedPrefixIsStoredOnceALeaf) {
  Writer writer = NewTree();
  for (uint64_t i = 0; i < 4000; ++i)
    writer.Put(std::string(300, 'k').append(BlockKey(i).view()), {});
  EXPECT_LE(ShapeOf(writer).leaves, 10);
}

TEST_F(ShapeTest, IntegerIdsOverflowWhenBloatedAndReturnWhenFew) {
  Writer index = NewTree(PageKind::kIndex);
  for (const uint64_t i : Shuffled(5000)) {
    ASSERT_TRUE(IntegerSet::Add(index, "key", i * 1000));
    ASSERT_TRUE(index.root().weight > 100 || !IsNested(index));
  }
  EXPECT_TRUE(IsNested(index));
  for (const uint64_t i : Shuffled(4950)) ASSERT_TRUE(IntegerSet::Remove(index, "key", i * 1000));
  EXPECT_FALSE(IsNested(index));
  EXPECT_EQ(index.root().weight, 50);
}

TEST_F(ShapeTest, ByteIdsOverflowWhenBloatedAndReturnWhenFew) {
  Writer index = NewTree(PageKind::kIndex);
  for (const uint64_t i : Shuffled(5000)) {
    ASSERT_TRUE(ByteSet::Add(index, "key", std::to_string(i)));
    ASSERT_TRUE(index.root().weight > 100 || !IsNested(index));
  }
  EXPECT_TRUE(IsNested(index));
  for (const uint64_t i : Shuffled(4950))
    ASSERT_TRUE(ByteSet::Remove(index, "key", std::to_string(i)));
  EXPECT_FALSE(IsNested(index));
  EXPECT_EQ(index.root().weight, 50);
}

}  // namespace
}  // namespace ortet::btree
