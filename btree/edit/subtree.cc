#include "btree/edit/subtree.h"

#include <vector>

#include "btree/node/mutable_node.h"
#include "pager/os/disk_activity.h"

namespace ortet::btree {
namespace {

void ReleaseNode(PageStore& store, PageRef ref, Node node) {
  if (!node.is_leaf()) ReadChildrenAhead(store, node);
  for (int i = 0; i < node.count(); ++i) ReleaseSlot(store, node, i);
  store.Free(ref, node.page());
}

PageRef SealNode(PageStore& store, PageRef ref) {
  MutableNode node(MakeWritable(store, ref, *store.Peek(ref)));
  if (!node.is_leaf() || node.kind() == PageKind::kIndex) {
    for (int i = 0; i < node.count(); ++i) {
      if (node.is_leaf() && !node.HasNestedTree(i)) continue;
      char* const stored = node.ValueAddress(i) + (node.is_leaf() ? offsetof(NestedTree, root) : 0);
      if (const auto child = Load<PageRef>(stored); child.dirty()) {
        Store(stored, SealNode(store, child));
      }
    }
  }
  node.ClearFreeSpace();
  return store.Seal(ref);
}

}  // namespace

void ReadChildrenAhead(const PageSource& pages, Node node, int begin) {
  std::vector<pager::PageNumber> cold;
  // A caller that comes back for the later children has asked for them already.
  const bool evicted = begin == 0 && pager::PagesAreBeingEvicted();
  for (int i = begin; i < node.count(); ++i) {
    const PageRef ref = node.Child(i).ref;
    if (pages.IsCold(ref, evicted)) cold.push_back(ref.page);
  }
  if (!cold.empty()) pages.ReadAhead(cold);
}

Page& MakeWritable(PageStore& store, PageRef& ref, const Page& page) {
  if (Page* writable = store.Writable(ref)) return *writable;
  const PageRef original = ref;
  Page& copy = store.Allocate(ref);
  std::memcpy(&copy, &page, sizeof page);
  store.Free(original, copy);
  return copy;
}

void ReleaseSlot(PageStore& store, Node node, int i) {
  if (const auto extent = node.KeyExtent(i)) store.FreeExtent(*extent);
  if (!node.is_leaf()) {
    ReleaseNode(store, node.Child(i).ref, ReadConfirmedChild(store, node, i));
  } else if (const auto extent = node.ValueExtent(i)) {
    store.FreeExtent(*extent);
  } else if (node.HasNestedTree(i)) {
    const std::string_view value = node.StoredValue(i);
    ReleaseTree(store, NestedTree::Kind(value), NestedTree::Root(value));
  }
}

void ReleaseTree(PageStore& store, PageKind kind, const Subtree& tree) {
  if (tree.count == 0) return;
  ConfirmIfTrusted(store, tree.ref);
  ReleaseNode(store, tree.ref, ReadRoot(store, tree.ref, kind));
}

void SealTree(PageStore& store, Subtree& tree) {
  if (tree.count != 0 && tree.ref.dirty()) tree.ref = SealNode(store, tree.ref);
}

void WriteTree(PageStore& store, Subtree& tree) {
  SealTree(store, tree);
  store.WriteSealed();
}

}  // namespace ortet::btree
