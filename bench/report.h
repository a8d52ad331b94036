// The results as a Markdown table.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "bench/plan.h"

namespace ortet::bench {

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
