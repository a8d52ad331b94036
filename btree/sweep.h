// Compaction sweeps over a tree a little at a time, and other writers change the tree in between.
// A sweep goes on from its bookmark until the effort is spent, always gets somewhere, and returns
// whether it has reached the end. It changes no key, value or id.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "pager/page.h"

namespace ortet::btree {

class Writer;

// Holds only keys, so it is a valid place in any tree.
struct Bookmark {
  int phase = 0;
  std::string key;
  std::unique_ptr<Bookmark> nested;  // In the tree of ids under `key`.
};

// The work that one transaction may do, measured in bytes written.
class Effort {
 public:
  explicit Effort(uint64_t limit) : limit_(limit) {}

  void Add(uint64_t bytes) { bytes_ += bytes; }
  void AddWritten(uint64_t pages) { Add(pages * pager::kPageSize); }
  void AddRead(uint64_t pages) { Add(pages * pager::kPageSize / 4); }

  uint64_t bytes() const { return bytes_; }
  bool spent() const { return bytes_ >= limit_; }

 private:
  uint64_t limit_;
  uint64_t bytes_ = 0;
};

// Fills nodes and blocks of ids, and moves sets that fit back inline. What is full is left alone.
bool Pack(Writer& writer, Bookmark& at, Effort& effort);

using ShouldMove = std::function<bool(pager::PageNumber first, uint64_t pages)>;

// Writes afresh each node and extent that should move, and the nodes that lead to it.
bool Relocate(Writer& writer, Bookmark& at, Effort& effort, const ShouldMove& should_move);

}  // namespace ortet::btree
