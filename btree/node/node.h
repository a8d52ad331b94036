// The layout of one tree node, leaf or inner, after the pager's page header.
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
// value follows in the cell. An inner node's values are Subtrees, and each key is a lower bound
// for its subtree, except that the first is not stored.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "btree/base/bytes.h"
#include "pager/base/page.h"
#include "pager/pages/page_source.h"

namespace ortet::btree {

using pager::ExtentRef;
using pager::Page;
using pager::PageKind;
using pager::PageRef;
using pager::PageSource;

inline constexpr int kMaxHeight = 32;
inline constexpr size_t kPrefixOffset = 98;
inline constexpr size_t kHeapEnd = pager::kPageSize - kCopySlack;
inline constexpr size_t kHeadSize = 4;

// A search compares the hints to find a block of slots, and then that block. A node with more
// slots than the hints can tell apart has blocks of twice the size.
inline constexpr int kHintCount = 16;
inline constexpr int kBlockSlots = 16;
inline constexpr int kMaxSlotsInShortBlocks = (kHintCount + 1) * kBlockSlots;
using Hints = std::array<uint32_t, kHintCount>;

// A longer key is stored as this many of its bytes and then the ExtentRef of the whole key. The
// prefix and head never reach the reference, so a short key compares right with the stored form.
inline constexpr size_t kMaxShortKey = 480;
inline constexpr size_t kLongKeySize = kMaxShortKey + sizeof(ExtentRef);
inline constexpr size_t kMaxPrefix = kMaxShortKey - kHeadSize;

// A longer value is stored as its ExtentRef.
inline constexpr size_t kMaxInlineValue = 2000;

// No count of slots, prefix or rest of a key is read as more than this, whatever the page holds.
inline constexpr size_t kMaxField = 511;

using KeyBuffer = std::array<char, 2 * (kMaxField + 1) + kCopySlack>;

// A tree, or a child of an inner node. `count` is its number of keys, and it has no page if that
// is 0. `weight` is the number of ids under those keys, and is stored only in weighted trees;
// elsewhere it equals the count.
struct Subtree {
  PageRef ref;
  uint64_t count = 0;
  uint64_t weight = 0;
};

constexpr bool IsWeighted(PageKind kind) {
  return kind == PageKind::kIndex || kind == PageKind::kIdBlocks;
}

constexpr size_t ChildSize(PageKind kind) {
  return IsWeighted(kind) ? sizeof(Subtree) : offsetof(Subtree, weight);
}

// A value in a weighted tree starts with its weight as a varint. In an index it may instead be a
// whole tree of ids, stored as this.
struct [[gnu::packed]] NestedTree {
  uint8_t zero = 0;
  PageKind kind;
  char root[sizeof(Subtree)];

  NestedTree(PageKind tree_kind, const Subtree& tree) : kind(tree_kind) { Store(root, tree); }

  static bool Is(std::string_view value) { return value[0] == 0; }
  static PageKind Kind(std::string_view value) { return static_cast<PageKind>(value[1]); }
  static Subtree Root(std::string_view value) { return Load<Subtree>(value.data() + 2); }

  // For a reader. Zeros would otherwise pass for an empty set.
  static Subtree CheckedRoot(std::string_view value) {
    const Subtree tree = Root(value);
    if (value.size() != sizeof(NestedTree) || tree.count == 0) {
      ThrowMalformed("a set of ids is malformed");
    }
    return tree;
  }
};

inline uint64_t WeightOf(PageKind kind, std::string_view value) {
  if (!IsWeighted(kind)) return 1;
  return NestedTree::Is(value) ? NestedTree::Root(value).weight : TakeVarint(value);
}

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

  static uint32_t HeadOf(std::string_view rest) {
    if (rest.size() >= kHeadSize) return __builtin_bswap32(Load<uint32_t>(rest.data()));
    uint32_t head = 0;
    for (size_t i = 0; i < rest.size(); ++i) {
      head |= uint32_t{static_cast<uint8_t>(rest[i])} << (24 - 8 * i);
    }
    return head;
  }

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
    Store(to, __builtin_bswap32(head()));
    CopyBlocks(to + kHeadSize, cell, suffix_size());
  }

 private:
  uint64_t bits_;
};

// A key and a value in their stored forms.
struct Entry {
  std::string_view key;
  std::string_view value;
  bool in_extent = false;

  size_t value_code() const { return in_extent ? Slot::kInExtent : value.size(); }
};

// The gap before the first key that is not below the one sought, and whether that key equals it.
struct Gap {
  int index;
  bool found;
  // If the key is not found: how the head in the slot before the gap compares with its own.
  bool follows_same_head = false;
  bool follows_higher_head = false;
};

inline std::optional<ExtentRef> LongKeyExtent(std::string_view stored_key) {
  if (stored_key.size() != kLongKeySize) return std::nullopt;
  return Load<ExtentRef>(stored_key.data() + kMaxShortKey);
}

// For a key that is about to be written elsewhere.
inline std::string_view ConfirmedKey(const PageSource& pages, std::string_view stored_key) {
  const auto extent = LongKeyExtent(stored_key);
  return extent ? pages.ConfirmExtent(*extent) : stored_key;
}

inline std::string_view WholeKey(const PageSource& pages, std::string_view stored_key) {
  const auto extent = LongKeyExtent(stored_key);
  return extent ? pages.ReadExtent(*extent) : stored_key;
}

// A view of a page that ValidateNode has passed, or that we built. If the page has been damaged
// since, every access still stays inside it and the page's length that follows.
class Node {
 public:
  explicit Node(const Page& page) : page_(&page) {}

  static constexpr size_t SlotsOffset(size_t prefix_size) {
    return (kPrefixOffset + prefix_size + 7) & ~size_t{7};
  }

  const Page& page() const { return *page_; }
  const char* bytes() const { return reinterpret_cast<const char*>(page_); }
  PageKind kind() const { return page_->kind; }
  int level() const { return page_->level & (kMaxHeight - 1); }
  bool is_leaf() const { return level() == 0; }

  int count() const { return static_cast<int>(Size(kCountOffset)); }
  std::string_view prefix() const { return {bytes() + kPrefixOffset, Size(kPrefixSizeOffset)}; }
  size_t heap_start() const { return Field(kHeapStartOffset); }
  size_t dead_bytes() const { return Field(kDeadBytesOffset); }
  size_t slots_end() const { return SlotsOffset(prefix().size()) + count() * sizeof(Slot); }
  size_t used_bytes() const { return slots_end() + kHeapEnd - heap_start() - dead_bytes(); }

  // The level and the sizes as they are stored, to tell whether they have changed.
  uint64_t shape() const { return Load<uint64_t>(bytes() + offsetof(Page, kind)); }
  bool SizesAreInRange() const {
    return (Field(kCountOffset) | Field(kPrefixSizeOffset)) <= int{kMaxField};
  }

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
  Slot slot(int i) const { return Slot(Load<uint64_t>(slots() + i * sizeof(Slot))); }
  const char* cell(Slot slot) const { return bytes() + slot.offset(); }

  std::string_view StoredKey(int i, KeyBuffer& buffer) const {
    const std::string_view shared = prefix();
    const Slot own = slot(i);
    CopyBlocks(buffer.data(), shared.data(), shared.size());
    own.CopyRest(buffer.data() + shared.size(), cell(own));
    return {buffer.data(), shared.size() + own.rest_size()};
  }

  bool HasPrefixOf(std::string_view key) const {
    const size_t size = prefix().size();
    if (size >= sizeof(uint64_t) || key.size() < sizeof(uint64_t)) return key.starts_with(prefix());
    return WordsStartAlike(key.data(), prefix().data(), size);
  }

  // True only if a leaf's keys are all below this one. It may miss that, but is quick.
  bool EndsBelow(std::string_view key) const {
    if (key.size() > kMaxShortKey || !HasPrefixOf(key)) return false;
    key.remove_prefix(prefix().size());
    const Slot last = slot(count() - 1);
    if (const uint32_t head = Slot::HeadOf(key); head != last.head()) return head > last.head();
    return key.size() > kHeadSize &&
           key.substr(kHeadSize) > std::string_view(cell(last), last.suffix_size());
  }

  std::string_view StoredValue(Slot slot) const {
    return {cell(slot) + slot.suffix_size(), slot.value_size()};
  }
  std::string_view StoredValue(int i) const { return StoredValue(slot(i)); }

  std::string_view Value(const PageSource& pages, Slot slot) const {
    const char* value = cell(slot) + slot.suffix_size();
    if (slot.in_extent()) [[unlikely]] {
      return pages.ReadExtent(Load<ExtentRef>(value));
    }
    return {value, slot.value_code()};
  }

  std::optional<ExtentRef> KeyExtent(int i) const {
    if (prefix().size() + slot(i).rest_size() != kLongKeySize) return std::nullopt;
    return Load<ExtentRef>(StoredValue(i).data() - sizeof(ExtentRef));
  }

  std::optional<ExtentRef> ValueExtent(int i) const {
    if (!slot(i).in_extent()) return std::nullopt;
    return Load<ExtentRef>(StoredValue(i).data());
  }

  bool HasNestedTree(int i) const {
    return kind() == PageKind::kIndex && is_leaf() && NestedTree::Is(StoredValue(i));
  }

  // Of an entry in a leaf.
  bool OwnsPages(int i) const { return slot(i).in_extent() || KeyExtent(i) || HasNestedTree(i); }

  Subtree Child(int i) const {
    const char* child = cell(slot(i)) + slot(i).suffix_size();
    const auto count = Load<uint64_t>(child + offsetof(Subtree, count));
    return {Load<PageRef>(child), count,
            IsWeighted(kind()) ? Load<uint64_t>(child + offsetof(Subtree, weight)) : count};
  }

  // The count and weight of what lies under slots [begin, end).
  Subtree Total(int begin, int end) const;

 protected:
  static constexpr size_t kCountOffset = 26;
  static constexpr size_t kPrefixSizeOffset = 28;
  static constexpr size_t kHeapStartOffset = 30;
  static constexpr size_t kHintsOffset = 32;
  static constexpr size_t kDeadBytesOffset = 96;

 private:
  uint16_t Field(size_t offset) const { return Load<uint16_t>(bytes() + offset); }
  size_t Size(size_t offset) const { return Load<uint64_t>(bytes() + offset) & kMaxField; }

  const Page* page_;
};

// Throws DataLoss unless every access through Node stays inside the page.
void ValidateNode(const Page& page);

[[noreturn]] void ThrowMisplacedNode(PageRef ref);

// Since levels must fall, no damaged file can make a descent loop.
inline Node ExpectNode(const Page& page, PageRef ref, PageKind kind, int level) {
  if (page.kind != kind || page.level != level) [[unlikely]] {
    ThrowMisplacedNode(ref);
  }
  return Node(page);
}

inline Node ReadNode(const PageSource& pages, PageRef ref, PageKind kind, int level) {
  return ExpectNode(pages.Read(ref, ValidateNode), ref, kind, level);
}

inline Node ReadRoot(const PageSource& pages, PageRef ref, PageKind kind) {
  const Page& page = pages.Read(ref, ValidateNode);
  if (page.kind != kind) [[unlikely]] {
    ThrowMisplacedNode(ref);
  }
  return Node(page);
}

inline Node ReadChild(const PageSource& pages, Node parent, int i) {
  return ReadNode(pages, parent.Child(i).ref, parent.kind(), parent.level() - 1);
}

// For a node that is about to be taken apart: if it is not going to be verified as it is read, this
// verifies it.
inline void ConfirmIfTrusted(const PageSource& pages, PageRef ref) {
  if (!ref.dirty() && pages.Peek(ref) != nullptr) pages.Confirm(ref);
}

inline Node ReadConfirmedChild(const PageSource& pages, Node parent, int i) {
  ConfirmIfTrusted(pages, parent.Child(i).ref);
  return ReadChild(pages, parent, i);
}

// Everything needed to read one tree.
struct Tree {
  const PageSource* pages = nullptr;
  PageKind kind = PageKind::kRows;
  Subtree root;
};

}  // namespace ortet::btree
