#include "btree/node/node.h"

#include <cstring>

namespace ortet::btree {
namespace {

bool IsSealed(const Subtree& tree) { return (tree.ref.checksum & 1) != 0 && tree.count != 0; }

// Every page passes through here once, so it is written for the compiler to vectorise: in 32 bits,
// without branches, and with each fault as a negative number.
bool CellsFillTheHeap(SlottedPage node) {
  const int prefix_size = static_cast<int>(node.prefix().size());
  const int heap_start = static_cast<int>(node.heap_start());
  const char* const slots = node.slots();
  const int count = node.count();
  int heap_size = static_cast<int>(node.dead_bytes());
  int faults = 0;
  for (int i = 0; i < count; ++i) {
    const Slot slot(Load<uint32_t>(slots + i * sizeof(Slot)));
    const int offset = static_cast<int>(slot.offset());
    const int rest_size = static_cast<int>(slot.rest_size());
    const int code = static_cast<int>(slot.value_code());
    const int key_size = prefix_size + rest_size;
    const int cell_size = std::max(rest_size - int{kHeadSize}, 0) +
                          (code == int{Slot::kInExtent} ? int{sizeof(ExtentRef)} : code);
    faults |= (offset - heap_start) | (int{SlottedPage::kHeapEnd} - offset - cell_size) |
              (key_size == int{kLongKeySize} ? 0 : int{kMaxShortKey} - key_size);
    heap_size += cell_size;
  }
  return faults >= 0 && heap_start + heap_size == int{SlottedPage::kHeapEnd};
}

bool HeadsNeverFall(SlottedPage node) {
  const char* const heads = node.slots() + kHeadSize;
  const auto head = [&](int i) { return Load<uint32_t>(heads + i * sizeof(Slot)); };
  int faults = 0;
  for (int i = 1, count = node.count(); i < count; ++i) faults |= head(i) < head(i - 1) ? -1 : 0;
  return faults == 0;
}

bool IdSetIsSound(Node node, int i) {
  const std::string_view value = node.StoredValue(i);
  if (node.ValueExtent(i) || value.empty()) return false;
  if (!NestedTree::Is(value)) return true;
  return node.kind() == PageKind::kIndex && value.size() == sizeof(NestedTree) &&
         IsSealed(NestedTree::Root(value)) &&
         (NestedTree::Kind(value) == PageKind::kIdBlocks ||
          NestedTree::Kind(value) == PageKind::kByteIds);
}

// References are changed in place, so one that overlapped another cell could be forged.
bool ReferencesAreSound(Node node) {
  const SlottedPage page(node.page());
  // A search counts on every key being above an inner node's first slot.
  if (!node.is_leaf() && page.slot(0).bits() >> Slot::kRestShift != 0) return false;
  std::array<char, pager::kPageSize> taken{};
  for (int i = 0; i < node.count(); ++i) {
    const Slot slot = page.slot(i);
    char* cell = taken.data() + slot.offset();
    if (std::memchr(cell, 1, slot.cell_size()) != nullptr) return false;
    std::memset(cell, 1, slot.cell_size());
    const bool sound = node.is_leaf()
                           ? IdSetIsSound(node, i)
                           : slot.value_code() == ChildSize(node.kind()) && IsSealed(node.Child(i));
    if (!sound) return false;
  }
  return true;
}

}  // namespace

Subtree Node::Total(int begin, int end, PageRef ref) const {
  const uint64_t entries = end - begin;
  if (is_leaf() && !IsWeighted(kind())) return {ref, entries, entries};
  Subtree total{ref};
  for (int i = begin; i < end; ++i) {
    total.Add(is_leaf() ? Subtree{{}, 1, WeightOf(kind(), StoredValue(i))} : Child(i));
  }
  return total;
}

bool LayoutIsSound(const Page& page) {
  const SlottedPage node(page);
  if (node.count() == 0 || node.Field(SlottedPage::kCountOffset) > kMaxField ||
      node.Field(SlottedPage::kPrefixSizeOffset) > kMaxPrefix ||
      node.heap_start() > SlottedPage::kHeapEnd || node.slots_end() > node.heap_start()) {
    return false;
  }
  SlottedPage::Hints hints;
  node.MakeHints(hints.data());
  return CellsFillTheHeap(node) && std::memcmp(hints.data(), node.hints(), hints.size()) == 0;
}

void ValidateNode(const Page& page) {
  const Node node(page);
  if (page.kind < PageKind::kRows || page.kind > PageKind::kByteIds || page.level >= kMaxHeight) {
    pager::ThrowDamage(page.number, "it is not a tree node");
  }
  if (!LayoutIsSound(page) || !HeadsNeverFall(page)) {
    pager::ThrowDamage(page.number, "its slots do not fit together");
  }
  if ((!node.is_leaf() || IsWeighted(page.kind)) && !ReferencesAreSound(node)) {
    pager::ThrowDamage(page.number, "it holds a malformed reference");
  }
}

void ThrowMisplacedNode(PageRef ref) {
  pager::ThrowDamage(ref.page, "its kind or level is not what its parent expects");
}

}  // namespace ortet::btree
