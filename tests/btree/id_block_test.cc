#include <gtest/gtest.h>

#include <random>
#include <set>
#include <string>
#include <vector>

#include "btree/ids/id_block_builder.h"

namespace ortet::btree {
namespace {

// A block's bytes, with the readable room after them that a page gives.
class StoredBlock {
 public:
  explicit StoredBlock(std::string_view bytes) : size_(bytes.size()), bytes_(bytes) {
    bytes_.append(8, '\xff');
  }
  IdBlock block() const { return IdBlock(std::string_view(bytes_).substr(0, size_)); }

 private:
  size_t size_;
  std::string bytes_;
};

std::vector<uint64_t> IdsOf(const IdBlock& block) {
  std::vector<uint64_t> ids;
  block.AppendTo(ids);
  return ids;
}

void ExpectSameAnswers(const IdBlock& block, const std::set<uint64_t>& ids, uint64_t probe) {
  ASSERT_EQ(IdsOf(block), std::vector(ids.begin(), ids.end()));
  const auto above = ids.lower_bound(probe);
  EXPECT_EQ(block.Contains(probe), ids.contains(probe));
  EXPECT_EQ(block.CountBelow(probe), std::distance(ids.begin(), above));
  std::array<uint64_t, 3> marked{};
  std::array<uint64_t, 3> wanted{};
  block.SetBits(probe, marked);
  for (auto id = above; id != ids.end() && *id - probe < 192; ++id) {
    wanted[(*id - probe) / 64] |= uint64_t{1} << (*id - probe) % 64;
  }
  EXPECT_EQ(marked, wanted);
}

TEST(IdBlock, AddsAndRemovesAgreeWithASetAtEveryDensity) {
  std::mt19937_64 random(1);
  for (int bits = 3; bits <= 64; ++bits) {
    SCOPED_TRACE(bits);
    const uint64_t mask = UINT64_MAX >> (64 - bits);
    const uint64_t base = bits % 2 == 0 ? UINT64_MAX - mask : bits / 4 * 3;
    const auto any_id = [&] { return base + (random() & mask); };
    IdBlockBuilder builder(IdBlockBuilder::kMaxLimit);
    std::set<uint64_t> ids = {any_id()};
    StoredBlock stored(builder.Encode({&*ids.begin(), 1}));
    int applied = 0;
    for (int step = 0; step < 600 && !HasFailure(); ++step) {
      const IdBlock block = stored.block();
      const bool shrinking = step >= 350 && ids.size() > 1;
      const uint64_t id = shrinking ? *std::next(ids.begin(), random() % ids.size()) : any_id();
      if (!shrinking && ids.contains(id)) continue;
      const IdBlock::Position at = block.LowerBound(id);
      const std::string_view next =
          shrinking ? builder.Without(block, at) : builder.With(block, at, id);
      if (next.empty()) continue;
      ++applied;
      stored = StoredBlock(next);
      if (ids.erase(id) == 0) ids.insert(id);
      ExpectSameAnswers(stored.block(), ids, step % 2 == 0 ? id : any_id());
    }
    EXPECT_GT(applied, 100);
  }
}

TEST(IdBlock, DenseIdsTakeABitEachAndNearOnesAByte) {
  const auto size_with_gap = [](uint64_t gap) {
    std::vector<uint64_t> ids;
    while (ids.size() < 800) ids.push_back(1'000'000 + gap * ids.size());
    return IdBlockBuilder(IdBlockBuilder::kMaxLimit).Encode(ids).size();
  };
  EXPECT_EQ(size_with_gap(1), 112);
  EXPECT_EQ(size_with_gap(255), 816);
  EXPECT_EQ(size_with_gap(256), 0) << "two bytes each is over the limit";
}

TEST(IdBlock, ABlockCutShortIsDamage) {
  IdBlockBuilder builder(IdBlockBuilder::kMaxLimit);
  const std::string_view whole = builder.Encode(std::vector<uint64_t>{5, 900, 70'000});
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(StoredBlock(whole.substr(0, size)).block(), pager::Error) << size;
  }
}

}  // namespace
}  // namespace ortet::btree
