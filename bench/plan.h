// Which workloads run on which data.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "bench/dataset.h"
#include "bench/workloads.h"

namespace ortet::bench {

enum class Size { kSmoke, kQuick, kFull, kScale };

inline constexpr std::array<std::string_view, 4> kSizeNames = {"smoke", "quick", "full", "scale"};

// Indexes into arrays. All but the last are engines.
enum Contender : size_t { kOrtet, kLmdb, kRocksDb, kSqlite, kReference, kContenders };

inline constexpr std::array<std::string_view, kContenders> kContenderNames = {
    "ortet", "lmdb", "rocksdb", "sqlite", "reference"};

struct Case {
  const Workload* workload;
  DataSpec data;
  Access access = Access::kUniform;
  size_t operations = 0;
  std::array<size_t, kContenders> samples = {};

  // Such as "url, 8 B, 100k, Zipfian".
  std::string DescribeData() const;
};

// The rows that a size gives to data with small keys and values.
size_t UsualRows(Size size);

// Fewer rows than `rows` where keys or values are large.
size_t RowsThatFit(size_t rows, Shape shape, size_t value_size);

Case MakeCase(Size size, const Workload& workload, const DataSpec& data, Access access);

// Cases on the same data are adjacent, so that they share one load.
std::vector<Case> StandardPlan(Size size);

}  // namespace ortet::bench
