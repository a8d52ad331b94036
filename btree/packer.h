#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "btree/node.h"

namespace ortet::btree {

// Lays a run of entries, from up to two nodes and a few new ones, out in fresh nodes. Splitting,
// merging, shifting to a sibling and choosing a new prefix are all this. It copies nothing until
// Build, so what it is given must stay in place.
class Packer {
 public:
  // Where each node's entries end.
  using Cuts = absl::InlinedVector<int, 4>;

  Packer(PageKind kind, int level, uint32_t tree) : kind_(kind), level_(level), tree_(tree) {}

  // Entries must be added in key order.
  void Add(Node node, int begin, int end);
  void Add(const Entry& entry);

  int size() const { return size_; }
  int room() const { return kMaxEntries - size_; }

  // The bytes that one node of these entries would use.
  size_t NodeSize(int begin, int end) const;

  // As few nodes as can be, with all but the last full. `guess` is how many entries fill one.
  Cuts CutFull(int guess = kMaxEntries) const;

  // Two nodes of about the same size, or CutFull if those would not fit.
  Cuts CutInHalf() const;

  std::string_view StoredKey(int i, KeyBuffer& buffer) const;

  void Build(int begin, int end, Page& page) const;

 private:
  static constexpr int kMaxEntries = 2 * pager::kPageSize / sizeof(Slot) + 16;

  // Entries that lie in one node. A new entry is a run of its own, whose prefix is its whole key.
  struct Run {
    int end;
    bool is_new;
    std::string_view prefix;
    const char* base;  // Of the slots' offsets.
  };

  const Run& RunOf(int i) const;
  size_t SizeUnder(int begin, int end, size_t prefix_size) const;

  // An inner node's first entry stores no key.
  int FirstKeyed(int begin) const { return level_ == 0 ? begin : begin + 1; }
  size_t PrefixSize(int begin, int end) const;

  PageKind kind_;
  int level_;
  uint32_t tree_;
  int size_ = 0;
  absl::InlinedVector<Run, 8> runs_;
  std::array<uint64_t, kMaxEntries> slots_;
  // Apart from the slots, so that the sums over them are vectorised.
  std::array<int16_t, kMaxEntries> key_sizes_;
  std::array<int16_t, kMaxEntries> value_sizes_;
};

size_t SharedPrefixSize(std::string_view a, std::string_view b);

}  // namespace ortet::btree
