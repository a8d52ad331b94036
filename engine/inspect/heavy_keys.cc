#include "engine/inspect/heavy_keys.h"

#include <algorithm>
#include <queue>

namespace ortet::internal {
namespace {

constexpr size_t kKeysKept = 10;
constexpr int kPagesSearched = 256;

uint64_t IdsToBeat(const std::vector<HeavyKey>& heaviest) {
  return heaviest.size() < kKeysKept ? 1 : heaviest.back().ids;
}

struct Candidate {
  btree::Subtree tree;
  int level;

  // Every other key under it has at least one id.
  uint64_t most_ids() const { return tree.weight - tree.count + 1; }

  // A heavy key raises the mean of each node above it, and of the lowest the most.
  double mean_ids() const { return static_cast<double>(tree.weight) / tree.count; }
  bool operator<(const Candidate& other) const { return mean_ids() < other.mean_ids(); }
};

}  // namespace

void OfferKey(std::vector<HeavyKey>& heaviest, std::string_view key, uint64_t ids) {
  if (ids <= IdsToBeat(heaviest)) return;
  heaviest.insert(std::ranges::upper_bound(heaviest, ids, std::greater(), &HeavyKey::ids),
                  {std::string(key), ids});
  if (heaviest.size() > kKeysKept) heaviest.pop_back();
}

bool FindHeavyKeys(const btree::Tree& index, std::vector<HeavyKey>& heaviest) {
  const btree::PageSource& pages = *index.pages;
  std::priority_queue<Candidate> queue;
  queue.push({index.root, btree::ReadRoot(pages, index.root.ref, index.kind).level()});
  btree::KeyBuffer buffer;
  for (int pages_left = kPagesSearched; !queue.empty();) {
    const Candidate next = queue.top();
    queue.pop();
    if (next.most_ids() <= IdsToBeat(heaviest)) continue;
    if (pages_left-- == 0) return false;
    const btree::Node node = btree::ReadNode(pages, next.tree.ref, index.kind, next.level);
    for (int i = 0; i < node.count(); ++i) {
      if (!node.is_leaf()) {
        queue.push({node.Child(i), next.level - 1});
      } else if (const uint64_t ids = node.Total(i, i + 1).weight; ids > IdsToBeat(heaviest)) {
        OfferKey(heaviest, btree::WholeKey(pages, node.StoredKey(i, buffer)), ids);
      }
    }
  }
  return true;
}

}  // namespace ortet::internal
