// Verifies a whole database: every checksum, the order of keys and ids, every count, that typed
// rows fit their columns, and that each page is exactly one of live, pending or free.
//
// It looks at one snapshot, so writers go on meanwhile. It reads with pread, so a bad sector is a
// fault in the report and not a signal.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/cursor.h"
#include "ortet/database.h"
#include "ortet/schema.h"

namespace ortet {

// One fault, or a run of damaged pages with no readable key between them.
struct Fault {
  enum class Scope : uint8_t {
    kFile,     // Headers, the log or the record of free space.
    kCatalog,  // The keys are names, and all that is stored under them is out of reach.
    kObject,   // One table or index.
  };

  Scope scope = Scope::kFile;
  std::string message = {};  // Of the first page, if there are several.
  std::optional<uint32_t> page = {};
  uint64_t pages = 1;

  ObjectInfo object = ObjectInfo();

  // The keys affected. The bounds may be cut short, and then do not fit the object's columns;
  // `after` and `before` are the nearest whole keys on either side that can be read.
  KeyRange keys = {};
  std::optional<std::string> after = {};
  std::optional<std::string> before = {};

  // How many rows, pairs or names cannot be read.
  uint64_t rows = 0;

  bool single_key() const { return keys == KeyRange::Only(keys.begin); }
};

struct CheckReport {
  std::vector<Fault> faults;
  uint64_t pages = 0;
  uint64_t objects = 0;
  uint64_t rows = 0;

  // OK, or DataLoss with the first few faults.
  absl::Status status() const;
};

// Told, now and then and on the calling thread, how many bytes have been read.
using ProgressCallback = std::function<void(uint64_t bytes)>;

// Goes on after a fault. An error means that the check could not be made.
absl::StatusOr<CheckReport> Check(const Database& database, const ProgressCallback& progress = {});

// Check, with the faults as the status.
absl::Status Verify(const Database& database);

}  // namespace ortet
