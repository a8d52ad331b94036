// Runs a plan under Google Benchmark and prints the table as results come in.
#pragma once

#include <filesystem>
#include <vector>

#include "bench/plan.h"

namespace ortet::bench {

struct RunOptions {
  std::filesystem::path directory;
  double min_seconds = 0;
};

// Returns whether every sample ran and gave the right results.
bool RunPlan(const std::vector<Case>& plan, const RunOptions& options);

}  // namespace ortet::bench
