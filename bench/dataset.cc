#include "bench/dataset.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace ortet::bench {
namespace {

// One key in this many is left out of the rows.
constexpr size_t kSpareEvery = 9;

KeyList Draw(const KeyList& from, size_t count) {
  std::mt19937_64 random(3);
  std::vector<uint32_t> order(from.size());
  std::iota(order.begin(), order.end(), 0);
  KeyList drawn;
  for (size_t i = 0; i < count; ++i) {
    std::swap(order[i], order[i + random() % (order.size() - i)]);
  }
  for (size_t i = 0; i < count; ++i) drawn.Add(from[order[i]]);
  return drawn;
}

const KeyList& DrawOnce(std::map<size_t, KeyList>& lists, const KeyList& from, size_t count) {
  const auto [list, added] = lists.try_emplace(std::min(count, from.size()));
  if (added) list->second = Draw(from, list->first);
  return list->second;
}

}  // namespace

Values::Values(size_t size, uint32_t version)
    : buffer_(size, '\0'), version_(uint64_t{version} << 32) {
  std::minstd_rand random(4);
  std::generate(buffer_.begin(), buffer_.end(), [&] { return 'a' + random() % 26; });
}

Dataset::Dataset(const DataSpec& spec)
    : spec_(spec), touched_first_(Touch(Values(spec.value_size).For(0))) {
  const KeyList keys = MakeKeys(spec.shape, spec.rows + spec.rows / (kSpareEvery - 1) + 1);
  for (size_t i = 0; i < keys.size(); ++i) {
    const bool between = spec.shape != Shape::kDense && i % kSpareEvery == kSpareEvery - 1;
    if (between || sorted_.size() == spec.rows) {
      spare_.Add({keys[i].key, static_cast<uint32_t>(spec.rows + spare_.size())});
    } else {
      sorted_.Add({keys[i].key, static_cast<uint32_t>(sorted_.size())});
    }
  }
}

const KeyList& Dataset::Probes(size_t count, Access access) {
  const auto [list, added] = probes_.try_emplace({count, access});
  KeyList& probes = list->second;
  if (!added) return probes;
  std::mt19937_64 random(5);
  if (access == Access::kUniform) {
    while (probes.size() < count) probes.Add(sorted_[random() % rows()]);
    return probes;
  }
  std::discrete_distribution<uint64_t> rank(rows(), 0.5, rows() + 0.5,
                                            [](double x) { return std::pow(x, -0.99); });
  constexpr uint64_t kPrime = 2'654'435'761;  // Above any row count, so ranks map to distinct rows.
  while (probes.size() < count) probes.Add(sorted_[(rank(random) + 1) * kPrime % rows()]);
  return probes;
}

const KeyList& Dataset::Shuffled(size_t count) { return DrawOnce(shuffled_, sorted_, count); }

const KeyList& Dataset::Absent(size_t count) { return DrawOnce(absent_, spare_, count); }

Digest Dataset::ValueDigest(const KeyList& keys) const {
  Digest digest;
  for (size_t i = 0; i < keys.size(); ++i) digest.Add(Touched(keys[i].row));
  return digest;
}

Digest Dataset::ScanDigest(bool backward) const {
  Digest digest;
  for (size_t i = 0; i < rows(); ++i) {
    const Entry entry = sorted_[backward ? rows() - 1 - i : i];
    digest.Add(entry.key, Touched(entry.row));
  }
  return digest;
}

}  // namespace ortet::bench
