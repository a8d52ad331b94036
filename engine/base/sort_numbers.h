#pragma once

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace ortet::internal {

inline void SortNumbers(std::span<uint64_t> numbers) {
  constexpr size_t kWorthVectors = 12;
  if (numbers.size() < kWorthVectors) return std::sort(numbers.begin(), numbers.end());
  if (std::ranges::is_sorted(numbers)) return;
  hwy::Sorter()(numbers.data(), numbers.size(), hwy::SortAscending());
}

}  // namespace ortet::internal
