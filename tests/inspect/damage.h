// Seeded damage of the kinds that disks and operators do to a closed file: flipped bits, zeroed
// pages and sectors, swapped or stale pages, and truncation.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "tests/inspect/sample.h"

namespace ortet::test {

struct DamagedCopy {
  uint64_t seed = 0;
  std::string bytes;
  std::string description;
};

// Calls `use_sample` with each sample, sound and at `path`, and then `try_copy` with damaged copies
// of it until that returns false. ORTET_DAMAGED_COPIES sets how many there are in all, and
// ORTET_DAMAGE_SEED the first seed.
void ForEachDamagedCopy(const std::filesystem::path& path, uint64_t default_copies,
                        const std::function<void(const Sample&)>& use_sample,
                        const std::function<bool(const Sample&, const DamagedCopy&)>& try_copy);

}  // namespace ortet::test
