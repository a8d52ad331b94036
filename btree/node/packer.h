#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "btree/node/node.h"

namespace ortet::btree {

// Lays a run of entries, from some nodes and new ones, out in fresh nodes. Splitting,
// merging, shifting to a sibling and choosing a new prefix are all this. It copies nothing until
// Build, so what it is given must stay in place.
class Packer {
 public:
  // Where each node's entries end.
  using Cuts = absl::InlinedVector<int, 4>;

  Packer(PageKind kind, int level, uint32_t tree) : kind_(kind), level_(level), tree_(tree) {}
  Packer(Packer&&) = delete;

  // Entries must be added in key order.
  void Add(Node node, int begin, int end);
  void Add(const Entry& entry) {
    assert(room() > 0);
    const int i = size_++;
    slots_[i] = Slot(0, 0, SlottedPage::ValueCode(entry), 0).bits();
    key_sizes_[i] = static_cast<int16_t>(entry.key.size());
    value_sizes_[i] = static_cast<int16_t>(entry.value.size());
    NewRun() = {i + 1, static_cast<uint16_t>(entry.key.size()), true, entry.key.data(),
                entry.value.data()};
  }

  // Adds a whole node, with `inserted` before its entry `index`. An inner node that follows another
  // needs `separator`, the stored key that its first entry lacks.
  void AddNode(Node node, std::string_view separator = {}, int index = 0,
               std::span<const Entry> inserted = {});

  int size() const { return size_; }
  int room() const { return kMaxEntries - size_; }

  // The bytes that one node of these entries would use.
  size_t NodeSize(int begin, int end) const;

  // As few nodes as can be, with all but the last full. `guess` is how many entries fill one.
  Cuts CutFull(int guess = kMaxEntries) const;

  // Two nodes of about the same size, or CutFull if those would not fit.
  Cuts CutInHalf() const;
  // One node, if it would have this many bytes to spare.
  Cuts CutIfFull(size_t spare) const {
    return NodeSize(0, size_) + spare <= kNodeCapacity ? Cuts{size_} : CutInHalf();
  }
  void EvenOutLastTwo(Cuts& cuts) const;

  std::string_view StoredKey(int i, KeyBuffer& buffer) const;

  void Build(int begin, int end, Page& page) const;

 private:
  static constexpr int kMaxEntries = 2 * pager::kPageSize / sizeof(Slot) + 16;

  // Entries that lie in one node. A new entry is a run of its own, whose prefix is its whole key.
  struct Run {
    int end;
    uint16_t prefix_size;
    bool is_new;
    const char* prefix_data;
    const char* base;  // Of the slots' offsets.

    std::string_view prefix() const { return {prefix_data, prefix_size}; }
  };

  Run& NewRun() {
    if (run_count_ == std::ssize(few_runs_)) [[unlikely]] {
      many_runs_ = std::make_unique_for_overwrite<Run[]>(kMaxEntries);
      runs_ = many_runs_.get();
      std::ranges::copy(few_runs_, runs_);
    }
    return runs_[run_count_++];
  }
  const Run& RunOf(int i) const;
  // Where to cut the entries from `begin` on into two nodes of about one size, if they fit in two.
  std::optional<int> Middle(int begin) const;
  size_t SizeUnder(int begin, int end, size_t prefix_size) const;

  // An inner node's first entry stores no key.
  int FirstKeyed(int begin) const { return level_ == 0 ? begin : begin + 1; }
  size_t PrefixSize(int begin, int end) const;

  PageKind kind_;
  int level_;
  uint32_t tree_;
  int size_ = 0;
  int run_count_ = 0;
  // A split has few runs. Room here for the most that a merge has would overflow a small stack.
  std::array<Run, 32> few_runs_;
  std::unique_ptr<Run[]> many_runs_;
  Run* runs_ = few_runs_.data();
  std::array<uint64_t, kMaxEntries> slots_;
  // Apart from the slots, so that the sums over them are vectorised.
  std::array<int16_t, kMaxEntries> key_sizes_;
  std::array<int16_t, kMaxEntries> value_sizes_;
};

}  // namespace ortet::btree
