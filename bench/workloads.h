// What each workload is called, how much of it runs, and what Ortet aims for in it.
#pragma once

#include <span>
#include <string_view>

#include "bench/dataset.h"

namespace ortet::bench {

struct Target {
  enum class Kind {
    kNone,
    kTimesLmdb,        // LMDB's figure is at least `value` times Ortet's.
    kShareOfLmdb,      // Ortet's is at most `value` times LMDB's.
    kShareOfBaseline,  // Ortet's is at most `value` times the reference's.
    kAtMost,           // Ortet's is at most `value`.
  };

  Kind kind = Kind::kNone;
  double value = 0;
  size_t least_rows = 0;  // The target is not meant for less data.
};

enum class Unit { kNanoseconds, kBytes };

// One line of the results. Less is always better.
struct Figure {
  std::string_view label;
  Unit unit;
  Target target;
};

// What runs beside the engines.
enum class Reference {
  kNone,
  kMemory,    // The same values touched in a plain array.
  kDisk,      // The same bytes written to a plain file and flushed.
  kFlush,     // One block overwritten and flushed.
  kBaseline,  // Ortet, doing the simpler job that the target names.
};

inline bool IsBandwidth(Reference reference) {
  return reference == Reference::kMemory || reference == Reference::kDisk;
}

struct Workload {
  std::string_view name;
  std::string_view description;
  Target target = {};

  // In one sample, at the quick and the full size. 0 where the dataset decides.
  size_t quick_operations = 0;
  size_t full_operations = 0;

  Reference reference = Reference::kNone;

  // Names the sample's detail, where it is shown.
  Figure (*detail)(const DataSpec&) = nullptr;

  // The data that it runs on, if it does not run on all.
  bool (*fits)(const DataSpec&) = nullptr;
};

// Those that leave the shared table as it was loaded come before those that change it.
std::span<const Workload> AllWorkloads();

// Fails if there is none of this name.
const Workload& FindWorkload(std::string_view name);

}  // namespace ortet::bench
