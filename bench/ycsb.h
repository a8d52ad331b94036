// The operation mixes of YCSB's core workloads A, B and E.
#pragma once

#include <vector>

#include "bench/trial.h"

namespace ortet::bench {

struct YcsbMix {
  unsigned write_percent;
  bool scans;  // Scans of 1 to 100 rows with inserts, in place of gets with overwrites.
};

struct YcsbScript {
  struct Step {
    bool write;
    uint8_t scan_rows;  // 0 for a get or a write.
  };

  std::vector<Step> steps;
  KeyList keys;  // One for each step.
  KeyList written;
  Digest expected;  // Of all values read.
};

YcsbScript MakeYcsbScript(const Trial& trial, YcsbMix mix);

}  // namespace ortet::bench
