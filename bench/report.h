// The results as a Markdown table.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "bench/plan.h"

namespace ortet::bench {

// Indexes into the arrays below. All but the last are engines.
enum Contender : size_t { kOrtet, kLmdb, kRocksDb, kSqlite, kReference, kContenders };

inline constexpr std::array<std::string_view, kContenders> kContenderNames = {
    "ortet", "lmdb", "rocksdb", "sqlite", "reference"};

// One contender's samples of one case.
struct Measurements {
  std::vector<double> nanoseconds;  // For each operation.
  std::vector<double> details;
  bool failed = false;
};

using CaseResults = std::array<Measurements, kContenders>;

std::string TableHeader();

// A line for the time, and another if the workload has a detail.
std::string TableLines(const Case& test, const CaseResults& results);

}  // namespace ortet::bench
