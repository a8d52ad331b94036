// The layout of one tree node, leaf or inner, after the pager's page header. Only node/ may use
// this; the rest of the source goes through Node.
//
// offset size
//     26    2  number of slots
//     28    2  size of the prefix that all keys in the node share
//     30    2  offset of the heap
//     32   64  16 hints: the head of the last slot in each block of slots, or all ones past the end
//     96    2  dead bytes in the heap
//     98       the prefix, padded to a multiple of 8; then the slots, in key order
//              free space
//              the heap: one cell a slot, in any order
//   4064   32  zeros, so that a cell can be read in whole vectors
//
// A key is the prefix, then up to 4 bytes in its slot, then the rest at the start of its cell. The
// value follows in the cell.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "btree/base/memory.h"

namespace ortet::btree {

using pager::ExtentRef;
using pager::Page;

inline constexpr size_t kHeadSize = 4;

// No count of slots, prefix or rest of a key is read as more than this, whatever the page holds.
inline constexpr size_t kMaxField = 511;

// A key and a value in their stored forms.
struct Entry {
  std::string_view key;
  std::string_view value;
  bool in_extent = false;
};

//  bits 63-32  head: the 4 key bytes after the prefix, first byte highest, padded with zeros
//       31-23  size of the key after the prefix
//       22-12  size of the value, or all ones if it is in an extent
//       11-0   offset of the cell
// So slots, as integers, are ordered as their keys are, unless two longer keys share a head.
class Slot {
 public:
  static constexpr uint32_t kInExtent = 2047;
  static constexpr int kRestShift = 23;

  explicit Slot(uint64_t bits) : bits_(bits) {}
  Slot(uint32_t head, size_t rest_size, size_t value_code, size_t offset)
      : bits_(uint64_t{head} << 32 | rest_size << kRestShift | value_code << 12 | offset) {}

  uint64_t bits() const { return bits_; }
  uint32_t head() const { return bits_ >> 32; }
  size_t rest_size() const { return (bits_ >> kRestShift) & kMaxField; }
  size_t value_code() const { return (bits_ >> 12) & 2047; }
  size_t offset() const { return bits_ & 4095; }

  bool in_extent() const { return value_code() == kInExtent; }
  // Written so that the compiler makes no branch of it, which keys of mixed sizes would mispredict.
  size_t suffix_size() const { return rest_size() - std::min(rest_size(), kHeadSize); }
  size_t value_size() const { return in_extent() ? sizeof(ExtentRef) : value_code(); }
  size_t cell_size() const { return suffix_size() + value_size(); }

  Slot At(size_t offset) const { return Slot((bits_ & ~uint64_t{4095}) | offset); }

  // Writes the head and the suffix, and up to kCopySlack bytes of rubbish after them.
  void CopyRest(char* to, const char* cell) const {
    Store(to, std::byteswap(head()));
    CopyBlocks(to + kHeadSize, cell, suffix_size());
  }

 private:
  uint64_t bits_;
};

// Reads a page's fields, and assumes nothing of them.
class SlottedPage {
 public:
  static constexpr size_t kCountOffset = 26;
  static constexpr size_t kPrefixSizeOffset = 28;
  static constexpr size_t kHeapStartOffset = 30;
  static constexpr size_t kHintsOffset = 32;
  static constexpr size_t kDeadBytesOffset = 96;
  static constexpr size_t kPrefixOffset = 98;
  static constexpr size_t kHeapEnd = pager::kPageSize - kCopySlack;

  // A search compares the hints to find a block of slots, and then that block. A node with more
  // slots than the hints can tell apart has blocks of twice the size.
  static constexpr int kHintCount = 16;
  static constexpr int kBlockSlots = 16;
  static constexpr int kMaxSlotsInShortBlocks = (kHintCount + 1) * kBlockSlots;
  using Hints = std::array<char, kHintCount * kHeadSize>;

  SlottedPage(const Page& page) : page_(&page) {}  // NOLINT(google-explicit-constructor)

  static constexpr size_t SlotsOffset(size_t prefix_size) {
    return (kPrefixOffset + prefix_size + 7) & ~size_t{7};
  }
  static size_t ValueCode(const Entry& entry) {
    return entry.in_extent ? Slot::kInExtent : entry.value.size();
  }

  const Page& page() const { return *page_; }
  const char* bytes() const { return reinterpret_cast<const char*>(page_); }
  uint16_t Field(size_t offset) const { return Load<uint16_t>(bytes() + offset); }

  int count() const { return static_cast<int>(Size(kCountOffset)); }
  std::string_view prefix() const { return {bytes() + kPrefixOffset, Size(kPrefixSizeOffset)}; }
  size_t heap_start() const { return Field(kHeapStartOffset); }
  size_t dead_bytes() const { return Field(kDeadBytesOffset); }
  size_t slots_end() const { return SlotsOffset(prefix().size()) + count() * sizeof(Slot); }
  size_t used_bytes() const { return slots_end() + kHeapEnd - heap_start() - dead_bytes(); }

  // The level and the sizes as they are stored, to tell whether they have changed.
  uint64_t shape() const { return Load<uint64_t>(bytes() + offsetof(Page, kind)); }

  const char* hints() const { return bytes() + kHintsOffset; }
  uint32_t hint(int i) const { return Load<uint32_t>(hints() + i * kHeadSize); }
  int block_slots() const {
    return count() > kMaxSlotsInShortBlocks ? 2 * kBlockSlots : kBlockSlots;
  }

  // Writes the hints that the slots call for.
  void MakeHints(char* hints) const {
    const int step = block_slots();
    const char* head = slots() + step * sizeof(Slot) - kHeadSize;
    const int blocks = std::min(count() >> std::countr_zero<unsigned>(step), kHintCount);
    std::memset(hints, 0xff, sizeof(Hints));
    for (int i = 0; i < blocks; ++i, head += step * sizeof(Slot)) {
      std::memcpy(hints + i * kHeadSize, head, kHeadSize);
    }
  }

  const char* slots() const { return bytes() + SlotsOffset(prefix().size()); }
  // If damage has emptied the page, `i` may be -1, which still lies inside it.
  Slot slot(int i) const { return Slot(Load<uint64_t>(slots() + i * ptrdiff_t{sizeof(Slot)})); }
  const char* cell(Slot slot) const { return bytes() + slot.offset(); }
  std::string_view suffix(Slot slot) const { return {cell(slot), slot.suffix_size()}; }
  std::string_view value(Slot slot) const { return {suffix(slot).end(), slot.value_size()}; }

 private:
  size_t Size(size_t offset) const { return Load<uint64_t>(bytes() + offset) & kMaxField; }

  const Page* page_;
};

}  // namespace ortet::btree
