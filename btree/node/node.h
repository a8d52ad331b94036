// One tree node, leaf or inner, as a sorted array of entries. An inner node's values are Subtrees,
// and each key is a lower bound for its subtree, except that the first is not stored.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "btree/base/bytes.h"
#include "btree/base/invariants.h"
#include "btree/node/slotted_page.h"
#include "pager/pages/page_source.h"

namespace ortet::btree {

using pager::PageKind;
using pager::PageRef;
using pager::PageSource;

inline constexpr int kMaxHeight = 32;
inline constexpr size_t kMaxEntriesInNode = kMaxField;

// The most that a node's used_bytes() can be, and what an entry adds besides its key and value.
inline constexpr size_t kNodeCapacity = SlottedPage::kHeapEnd;
inline constexpr size_t kEntryOverhead = sizeof(Slot);

// A longer key is stored as this many of its bytes and then the ExtentRef of the whole key. The
// prefix and head never reach the reference, so a short key compares right with the stored form.
inline constexpr size_t kMaxShortKey = 480;
inline constexpr size_t kLongKeySize = kMaxShortKey + sizeof(ExtentRef);
inline constexpr size_t kMaxPrefix = kMaxShortKey - kHeadSize;

// A longer value is stored as its ExtentRef.
inline constexpr size_t kMaxInlineValue = 2000;

using KeyBuffer = std::array<char, 2 * (kMaxField + 1) + kCopySlack>;

// A tree, or a child of an inner node. `count` is its number of keys, and it has no page if that
// is 0. `weight` is the number of ids under those keys, and is stored only in weighted trees;
// elsewhere it equals the count.
struct Subtree {
  PageRef ref;
  uint64_t count = 0;
  uint64_t weight = 0;

  void Add(const Subtree& other) {
    count += other.count;
    weight += other.weight;
  }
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

// The gap before the first key that is not below the one sought, and whether that key equals it.
struct Gap {
  int index;
  bool found;
  // For CheckGap: how the head in the slot before the gap compares with that of the missing key.
  bool follows_same_head = false;
  bool follows_higher_head = false;
};

inline std::optional<ExtentRef> LongKeyExtent(std::string_view stored_key) {
  if (stored_key.size() != kLongKeySize) return std::nullopt;
  return Load<ExtentRef>(stored_key.data() + kMaxShortKey);
}

// The whole key with its checksum verified afresh, since it is about to be written elsewhere.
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
class Node : protected SlottedPage {
 public:
  explicit Node(const Page& page) : SlottedPage(page) {}

  using SlottedPage::count, SlottedPage::page, SlottedPage::shape, SlottedPage::used_bytes;
  PageKind kind() const { return page().kind; }
  int level() const { return page().level & (kMaxHeight - 1); }
  bool is_leaf() const { return level() == 0; }

  // What an entry adds to used_bytes(): one that is here, or one that keeps what it can of the
  // prefix.
  size_t SizeOf(int i) const { return sizeof(Slot) + slot(i).cell_size(); }
  size_t SizeOf(const Entry& entry) const {
    const size_t rest_size = entry.key.size() - SharedPrefixSize(entry.key, prefix());
    return sizeof(Slot) + Slot(0, rest_size, ValueCode(entry), 0).cell_size();
  }

  std::string_view StoredKey(int i, KeyBuffer& buffer) const {
    const std::string_view shared = prefix();
    const Slot own = slot(i);
    CopyBlocks(buffer.data(), shared.data(), shared.size());
    own.CopyRest(buffer.data() + shared.size(), cell(own));
    return {buffer.data(), shared.size() + own.rest_size()};
  }

  // True only if a leaf's keys are all below this one. It may miss that, but is quick.
  bool EndsBelow(std::string_view key) const {
    if (key.size() > kMaxShortKey || !HasPrefixOf(key)) return false;
    key.remove_prefix(prefix().size());
    const Slot last = slot(count() - 1);
    if (const uint32_t head = LeadingBytes(key); head != last.head()) return head > last.head();
    return key.size() > kHeadSize && key.substr(kHeadSize) > suffix(last);
  }

  std::string_view StoredValue(int i) const { return value(slot(i)); }
  std::string_view Value(const PageSource& pages, int i) const {
    const Slot own = slot(i);
    if (!own.in_extent()) [[likely]] {
      return {suffix(own).end(), own.value_code()};
    }
    return pages.ReadExtent(Load<ExtentRef>(suffix(own).end()));
  }

  // Fills `items` with make_item(key, value) for a leaf's entries i, i + step and so on, and
  // returns how many it made. It stops at an entry that has an extent, or once `keys` has no more
  // room.
  template <typename Item, typename MakeItem>
  [[gnu::always_inline]] int DecodeRun(int i, int step, std::span<Item> items, std::span<char> keys,
                                       MakeItem make_item) const {
    const std::string_view shared = prefix();
    const char* next_slot = slots() + i * sizeof(Slot);
    const char* const keys_full = keys.data() + keys.size() - sizeof(KeyBuffer);
    char* key = keys.data();
    Item* item = items.data();
    for (const Item* const end = item + items.size(); item != end && key <= keys_full; ++item) {
      const Slot own(Load<uint64_t>(next_slot));
      const size_t key_size = shared.size() + own.rest_size();
      if (own.in_extent() || key_size > kMaxShortKey) [[unlikely]] {
        break;
      }
      const char* const bytes = cell(own);
      CopyBlocks(key, shared.data(), shared.size());
      own.CopyRest(key + shared.size(), bytes);
      *item = make_item({key, key_size}, {bytes + own.suffix_size(), own.value_code()});
      key += key_size;
      next_slot += step * ptrdiff_t{sizeof(Slot)};
    }
    return static_cast<int>(item - items.data());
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

  // The count and weight of what lies under entries [begin, end), or all, together with `ref`.
  Subtree Total(int begin, int end, PageRef ref = {}) const;
  Subtree Total(PageRef ref = {}) const { return Total(0, count(), ref); }

 protected:
  bool HasPrefixOf(std::string_view key) const {
    const size_t size = prefix().size();
    if (size >= sizeof(uint64_t) || key.size() < sizeof(uint64_t)) return key.starts_with(prefix());
    return WordsStartAlike(key.data(), prefix().data(), size);
  }
};

// Whether the page's sizes add up, its cells lie in its heap and its hints are those of its slots.
bool LayoutIsSound(const Page& page);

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
  return ExpectNode(page, ref, kind, page.level);
}

inline Node ReadChild(const PageSource& pages, Node parent, int i) {
  return ReadNode(pages, parent.Child(i).ref, parent.kind(), parent.level() - 1);
}

// For a node that is about to be taken apart. Reading skips the checksum of a page that has been
// verified lately, so this checks it in just that case.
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
