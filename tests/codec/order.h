#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ortet/datum.h"
#include "ortet/tuple.h"

namespace ortet::test {

// One value in each layout, followed by a column at either extreme.
struct Encodings {
  std::string ascending_low, ascending_high;
  std::string descending_low, descending_high;
};

// Bytes compare transitively, so it is enough to compare neighbours.
inline void ExpectOrdered(const std::vector<Encodings>& all) {
  for (size_t i = 0; i < all.size(); ++i) {
    ASSERT_LT(all[i].ascending_low, all[i].ascending_high) << i;
    ASSERT_LT(all[i].descending_low, all[i].descending_high) << i;
    if (i == 0) continue;
    ASSERT_LT(all[i - 1].ascending_high, all[i].ascending_low) << i;
    ASSERT_LT(all[i].descending_high, all[i - 1].descending_low) << i;
  }
}

template <typename Codec>
std::string RoundTrip(const typename Codec::Decoded& tuple, Layout layout) {
  std::string bytes = Codec::Encode(tuple);
  typename Codec::Decoded decoded;
  EXPECT_TRUE(Codec::DecodeTo(bytes, decoded).ok() && decoded == tuple &&
              (layout == Layout::kKey ? CheckKey : CheckValue)(bytes, Codec::columns()).ok())
      << Datum(tuple).ToString();
  return bytes;
}

// Distinct, ascending values must sort so, after null, and come back from every layout.
template <typename T>
void ExpectOrderAndRoundTrip(const std::vector<T>& ascending) {
  using Nullable = std::optional<T>;
  using Last = std::optional<Decimal>;  // Has both the lowest and the highest code.
  std::vector<Nullable> values = {std::nullopt};
  values.insert(values.end(), ascending.begin(), ascending.end());
  std::vector<Encodings> all;
  for (const Nullable& value : values) {
    using Up = Key<Nullable, Last>;
    using Down = Key<Desc<Nullable>, Last>;
    all.push_back({RoundTrip<Up>({value, {}}, Layout::kKey),
                   RoundTrip<Up>({value, Decimal()}, Layout::kKey),
                   RoundTrip<Down>({value, {}}, Layout::kKey),
                   RoundTrip<Down>({value, Decimal()}, Layout::kKey)});
    RoundTrip<Value<Nullable, int>>({value, 127}, Layout::kValue);  // Whose byte is the escape.
  }
  ExpectOrdered(all);
}

}  // namespace ortet::test
