#pragma once

#include <cstring>
#include <string_view>

#include "btree/node.h"
#include "btree/search_key.h"

namespace ortet::btree {

// Changes to a writable node that need no other page. They move no live cell and overwrite only
// the value being set, so their arguments may point into the node.
class MutableNode : public Node {
 public:
  explicit MutableNode(Page& page) : Node(page) {}

  // Makes the page a node with no slots.
  static MutableNode Format(Page& page, PageKind kind, int level, uint32_t tree,
                            std::string_view prefix = {}) {
    page.tree = tree;
    page.kind = kind;
    page.level = level;
    MutableNode node(page);
    node.SetSize(0, kHeapEnd);
    node.SetField(kPrefixSizeOffset, prefix.size());
    node.SetField(kDeadBytesOffset, 0);
    std::memset(node.data() + kPrefixOffset, 0, SlotsOffset(prefix.size()) - kPrefixOffset);
    prefix.copy(node.data() + kPrefixOffset, prefix.size());
    return node;
  }

  char* data() { return const_cast<char*>(bytes()); }

  void SetSlot(int i, Slot slot) { Store(SlotAddress(i), slot.bits()); }

  void SetSize(int count, size_t heap_start) {
    SetField(kCountOffset, count);
    SetField(kHeapStartOffset, heap_start);
  }

  // False if there is no room, or if the node must choose its prefix afresh.
  bool TryInsert(int i, const Entry& entry) {
    const int slot_count = count();
    const size_t prefix_size = prefix().size();
    const SearchKey key(entry.key);
    if (slot_count <= (is_leaf() ? 0 : 1) || key.ComparePrefix(prefix()) != 0) return false;
    const Slot slot(key.HeadAt(prefix_size), key.size() - prefix_size, entry.value_code(), 0);
    if (slots_end() + sizeof(Slot) + slot.cell_size() > heap_start()) return false;

    const size_t offset = heap_start() - slot.cell_size();
    char* const address = SlotAddress(i);
    Copy(data() + offset, entry.key.substr(key.size() - slot.suffix_size()));
    Copy(data() + offset + slot.suffix_size(), entry.value);
    if (i < slot_count) {
      std::memmove(address + sizeof(Slot), address, (slot_count - i) * sizeof(Slot));
    }
    Store(address, slot.At(offset).bits());
    SetSize(slot_count + 1, offset);
    return true;
  }

  // False if there is no room.
  bool TrySetValue(int i, const Entry& entry) {
    const Slot old = slot(i);
    size_t offset = old.offset();
    if (entry.value.size() <= old.value_size()) {
      AddDeadBytes(old.value_size() - entry.value.size());
    } else {
      const size_t cell_size = old.suffix_size() + entry.value.size();
      if (slots_end() + cell_size > heap_start()) return false;
      offset = heap_start() - cell_size;
      Copy(data() + offset, {cell(old), old.suffix_size()});
      SetField(kHeapStartOffset, offset);
      AddDeadBytes(old.cell_size());
    }
    Copy(data() + offset + old.suffix_size(), entry.value);
    SetSlot(i, Slot(old.head(), old.rest_size(), entry.value_code(), offset));
    return true;
  }

  void Erase(int begin, int end) {
    for (int i = begin; i < end; ++i) AddDeadBytes(slot(i).cell_size());
    std::memmove(SlotAddress(begin), SlotAddress(end), (count() - end) * sizeof(Slot));
    SetField(kCountOffset, count() - (end - begin));
  }

  // For the child that has become an inner node's first.
  void DropFirstKey() {
    const Slot old = slot(0);
    AddDeadBytes(old.suffix_size());
    SetSlot(0, Slot(0, 0, old.value_code(), old.offset() + old.suffix_size()));
  }

  char* ValueAddress(int i) { return const_cast<char*>(StoredValue(i).data()); }

  void SetChild(int i, const Subtree& child) {
    std::memcpy(ValueAddress(i), &child, ChildSize(kind()));
  }
  void SetChildRef(int i, PageRef ref) { Store(ValueAddress(i), ref); }

  void AddToChild(int i, int64_t count, int64_t weight) {
    const auto add = [child = ValueAddress(i)](size_t offset, int64_t amount) {
      Store(child + offset, Load<uint64_t>(child + offset) + amount);
    };
    if (IsWeighted(kind())) add(offsetof(Subtree, weight), weight);
    add(offsetof(Subtree, count), count);
  }

  // Keeps what the memory held before out of the file.
  void ClearFreeSpace() {
    std::memset(data() + slots_end(), 0, heap_start() - slots_end());
    std::memset(data() + kHeapEnd, 0, pager::kPageSize - kHeapEnd);
  }

  // memmove, without the call for the short runs that most cells are.
  static void Copy(char* to, std::string_view from) {
    const size_t size = from.size();
    if (size > 16) {
      std::memmove(to, from.data(), size);
    } else if (size >= 8) {
      CopyEnds<uint64_t>(to, from);
    } else if (size >= 4) {
      CopyEnds<uint32_t>(to, from);
    } else if (size >= 2) {
      CopyEnds<uint16_t>(to, from);
    } else if (size == 1) {
      *to = from[0];
    }
  }

 private:
  template <typename Word>
  static void CopyEnds(char* to, std::string_view from) {
    const size_t tail = from.size() - sizeof(Word);
    const auto first = Load<Word>(from.data());
    const auto last = Load<Word>(from.data() + tail);
    Store(to, first);
    Store(to + tail, last);
  }

  char* SlotAddress(int i) { return const_cast<char*>(slots()) + i * sizeof(Slot); }
  void SetField(size_t offset, size_t value) {
    Store(data() + offset, static_cast<uint16_t>(value));
  }
  void AddDeadBytes(size_t size) { SetField(kDeadBytesOffset, dead_bytes() + size); }
};

}  // namespace ortet::btree
