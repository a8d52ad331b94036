// Seeded keys, values and ids, in the shapes that trouble a tree.
#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "ortet/cursor.h"
#include "tests/engine/model.h"

namespace ortet::test {

struct DataProfile {
  uint64_t keys = 400;        // Distinct keys to draw from.
  uint64_t longest_run = 60;  // Items in one batch or bulk load.
  uint64_t longest_value = 9000;
  uint64_t flood_percent = 5;     // Batches that are, besides, long enough to go to the backlog.
  uint64_t long_key_percent = 3;  // Keys around, and far past, the size that a page holds.
};

class RandomData {
 public:
  RandomData(uint64_t seed, const DataProfile& profile) : random_(seed), profile_(profile) {}

  uint64_t Below(uint64_t bound) { return random_() % bound; }
  bool Percent(uint64_t chance) { return Below(100) < chance; }

  // Small more often than large.
  uint64_t Skewed(uint64_t most) { return Below(Below(Below(most + 1) + 1) + 1); }
  uint64_t RunLength() { return 1 + Skewed(profile_.longest_run); }
  uint64_t BatchLength() { return RunLength() + (Percent(profile_.flood_percent) ? 250 : 0); }

  std::string Key() { return KeyNumbered(Below(profile_.keys)); }
  std::string Value();
  KeyRange Range();
  Direction AnyDirection() { return Percent(50) ? Direction::kForward : Direction::kBackward; }

  // Often one that the object holds. In an index, a few keys get most of the ids.
  Entry EntryFor(const ModelObject& object);
  Entry NewEntryFor(const ModelObject& object);

 private:
  std::string KeyNumbered(uint64_t number) const;
  uint64_t Id();

  std::mt19937_64 random_;
  DataProfile profile_;
};

}  // namespace ortet::test
