#pragma once

#include <cstring>
#include <string_view>

#include "btree/node/node.h"

namespace ortet::btree {

// Changes to a writable node that need no other page. They move no live cell and overwrite only
// the value being set, so their arguments may point into the node.
class MutableNode : public Node {
 public:
  explicit MutableNode(Page& page) : Node(page) {}

  // Makes the page a node. The Packer passes the slots of the cells that it has put in the heap.
  static void Format(Page& page, PageKind kind, int level, uint32_t tree,
                     std::string_view prefix = {}, std::span<const uint64_t> slots = {},
                     size_t heap_start = kHeapEnd) {
    page.tree = tree;
    page.kind = kind;
    page.level = level;
    MutableNode node(page);
    node.SetField(kPrefixSizeOffset, prefix.size());
    node.SetField(kDeadBytesOffset, 0);
    std::memset(node.data() + kPrefixOffset, 0, SlotsOffset(prefix.size()) - kPrefixOffset);
    prefix.copy(node.data() + kPrefixOffset, prefix.size());
    if (!slots.empty()) std::memcpy(node.SlotAddress(0), slots.data(), slots.size_bytes());
    node.SetSize(static_cast<int>(slots.size()), heap_start);
  }

  // False if there is no room, or if the node must choose its prefix afresh.
  bool TryInsert(int i, const Entry& entry) {
    const int slot_count = count();
    const int first_keyed = is_leaf() ? 0 : 1;
    // Between two keys that share the prefix, a key shares it too.
    if (i == slot_count || i <= first_keyed) {
      if (slot_count <= first_keyed || !HasPrefixOf(entry.key)) return false;
    }
    return entry.key.size() >= prefix().size() && TryAdd(i, entry);  // Unless the page is forged.
  }

  // The same for a key that is known to have the prefix.
  [[gnu::always_inline]] bool TryAdd(int i, const Entry& entry) {
    const int slot_count = count();
    assert(UnlessDamaged(i >= 0 && i <= slot_count && entry.key.starts_with(prefix())));
    assert(entry.key.size() <= kLongKeySize && entry.value.size() < Slot::kInExtent);
    std::string_view rest = entry.key;
    rest.remove_prefix(prefix().size());
    const Slot slot(LeadingBytes(rest), rest.size(), ValueCode(entry), 0);
    if (slots_end() + sizeof(Slot) + slot.cell_size() > heap_start()) return false;

    const size_t offset = heap_start() - slot.cell_size();
    char* const address = SlotAddress(i);
    Copy(data() + offset, {rest.end() - slot.suffix_size(), rest.end()});
    Copy(data() + offset + slot.suffix_size(), entry.value);
    if (i < slot_count) {
      std::memmove(address + sizeof(Slot), address, (slot_count - i) * sizeof(Slot));
    }
    Store(address, slot.At(offset).bits());
    SetField(kCountOffset, slot_count + 1);
    SetField(kHeapStartOffset, offset);
    // A slot added at the end changes a hint only if it ends a block or starts a new size of them.
    if (i < slot_count || (i + 1) % kBlockSlots == 0 || i == kMaxSlotsInShortBlocks) {
      MakeHints(data() + kHintsOffset);
    }
    return true;
  }

  // False if there is no room.
  bool TrySetValue(int i, const Entry& entry) {
    assert(UnlessDamaged(i >= 0 && i < count()));
    const Slot old = slot(i);
    size_t offset = old.offset();
    if (entry.value.size() <= old.value_size()) {
      AddDeadBytes(old.value_size() - entry.value.size());
    } else {
      const size_t cell_size = old.suffix_size() + entry.value.size();
      const size_t reused = offset == heap_start() ? old.cell_size() : 0;
      if (slots_end() + cell_size > heap_start() + reused) return false;
      offset = heap_start() + reused - cell_size;
      Copy(data() + offset, suffix(old));
      SetField(kHeapStartOffset, offset);
      AddDeadBytes(old.cell_size() - reused);
    }
    Copy(data() + offset + old.suffix_size(), entry.value);
    SetSlot(i, Slot(old.head(), old.rest_size(), ValueCode(entry), offset));
    return true;
  }

  void Erase(int begin, int end) {
    assert(UnlessDamaged(begin >= 0 && begin <= end && end <= count()));
    for (int i = begin; i < end; ++i) AddDeadBytes(slot(i).cell_size());
    std::memmove(SlotAddress(begin), SlotAddress(end), (count() - end) * sizeof(Slot));
    SetSize(count() - (end - begin), heap_start());
  }

  // For the child that has become an inner node's first.
  void DropFirstKey() {
    assert(!is_leaf() && count() != 0);
    const Slot old = slot(0);
    AddDeadBytes(old.suffix_size());
    SetSlot(0, Slot(0, 0, old.value_code(), old.offset() + old.suffix_size()));
  }

  // For changes that keep a value's size.
  char* ValueAddress(int i) { return const_cast<char*>(StoredValue(i).data()); }
  char* ChildCountAddress(int i) { return ValueAddress(i) + offsetof(Subtree, count); }

  // Where entry `i` keeps the PageRef of its child, or in a leaf that of its nested tree.
  char* RefAddress(int i) { return ValueAddress(i) + (is_leaf() ? offsetof(NestedTree, root) : 0); }

  void SetKeyExtent(int i, const ExtentRef& ref) { Store(ValueAddress(i) - sizeof ref, ref); }
  void SetValueExtent(int i, const ExtentRef& ref) { Store(ValueAddress(i), ref); }
  void SetChild(int i, const Subtree& child) {
    assert(!is_leaf());
    std::memcpy(ValueAddress(i), &child, ChildSize(kind()));
  }

  // The sums wrap, so a loss is given as its negative.
  void AddToChild(int i, uint64_t count, uint64_t weight) {
    char* const child = ValueAddress(i);
    if (IsWeighted(kind())) AddTo(child + offsetof(Subtree, weight), weight);
    AddTo(child + offsetof(Subtree, count), count);
  }

  // Keeps what the memory held before out of the file.
  void ClearFreeSpace() {
    std::memset(data() + slots_end(), 0, heap_start() - slots_end());
    std::memset(data() + kHeapEnd, 0, pager::kPageSize - kHeapEnd);
  }

 protected:
  char* data() { return const_cast<char*>(bytes()); }
  void SetSlot(int i, Slot slot) { Store(SlotAddress(i), slot.bits()); }

  // Call once the slots are in place.
  void SetSize(int count, size_t heap_start) {
    SetField(kCountOffset, count);
    SetField(kHeapStartOffset, heap_start);
    MakeHints(data() + kHintsOffset);
  }

  char* SlotAddress(int i) { return const_cast<char*>(slots()) + i * sizeof(Slot); }
  void SetField(size_t offset, size_t value) {
    Store(data() + offset, static_cast<uint16_t>(value));
  }
  void AddDeadBytes(size_t size) { SetField(kDeadBytesOffset, dead_bytes() + size); }
};

}  // namespace ortet::btree
