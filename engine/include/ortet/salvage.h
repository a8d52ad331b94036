// Copies every readable row of a damaged file to a new one. The original is only read.
//
// A row keeps its table's name only if an unbroken chain of checksums leads to it from the latest
// commit. All other rows go to tables and indexes named "<name>.uncertain": they may have been
// changed or erased since they were written.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/check.h"
#include "ortet/schema.h"

namespace ortet {

struct SalvagedObject {
  ObjectInfo info;     // In the new file.
  std::string source;  // Its name in the original, if that is known.
  bool certain = true;
};

struct SalvageReport {
  std::vector<SalvagedObject> objects;

  // What the certain objects lack. Empty if the new file holds all that the original did.
  std::vector<Fault> losses;
};

// The target appears whole or not at all, and AlreadyExists if it is there. DataLoss means that
// nothing in the file looks like Ortet's.
absl::StatusOr<SalvageReport> Salvage(const std::filesystem::path& path,
                                      const std::filesystem::path& target,
                                      const ProgressCallback& progress = {});

}  // namespace ortet
