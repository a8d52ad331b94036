// Assertions are for our own mistakes, so nothing that a file holds may trip one. Many of a tree's
// invariants, such as the order of its keys, are only as true as the pages that it was read from.
// Those are asserted while a test vouches for its files.
#pragma once

#include <atomic>
#include <cassert>

namespace ortet::btree {

// While one exists, the process promises to open no file that is damaged or forged.
class TrustedFiles {
 public:
  TrustedFiles() { ++holders_; }
  TrustedFiles(const TrustedFiles&) = delete;
  TrustedFiles& operator=(const TrustedFiles&) = delete;
  ~TrustedFiles() { --holders_; }

  static bool promised() { return holders_.load(std::memory_order_relaxed) != 0; }

 private:
  static inline std::atomic<int> holders_ = 0;
};

// For asserting what damage could make false.
inline bool UnlessDamaged(bool holds) { return holds || !TrustedFiles::promised(); }

}  // namespace ortet::btree
