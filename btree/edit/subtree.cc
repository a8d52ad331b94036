#include "btree/edit/subtree.h"

#include "btree/edit/tree_invariants.h"
#include "btree/node/mutable_node.h"
#include "btree/read/read_ahead.h"
#include "pager/os/disk_activity.h"

namespace ortet::btree {
namespace {

void ReleaseNode(PageStore& store, PageRef ref, Node node) {
  if (!node.is_leaf())
    ReadChildrenAhead(store, node, 0, node.count(), pager::PagesAreBeingEvicted());
  for (int i = 0; i < node.count(); ++i) ReleaseEntry(store, node, i);
  store.Free(ref, node.page());
}

PageRef SealNode(PageStore& store, PageRef ref) {
  MutableNode node(MakeWritable(store, ref, *store.Peek(ref)));
  assert(LayoutIsSound(node.page()));
  assert(AgreesWithChildren(store, node));
  if (!node.is_leaf() || node.kind() == PageKind::kIndex) {
    for (int i = 0; i < node.count(); ++i) {
      if (node.is_leaf() && !node.HasNestedTree(i)) continue;
      const auto child = Load<PageRef>(node.RefAddress(i));
      if (child.dirty()) Store(node.RefAddress(i), SealNode(store, child));
    }
  }
  node.ClearFreeSpace();
  return store.Seal(ref);
}

}  // namespace

Page& MakeWritable(PageStore& store, PageRef& ref, const Page& page) {
  if (Page* writable = store.Writable(ref)) return *writable;
  const PageRef original = ref;
  Page& copy = store.Allocate(ref);
  std::memcpy(&copy, &page, sizeof page);
  store.Free(original, copy);
  return copy;
}

void ReleaseEntry(PageStore& store, Node node, int i) {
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
  assert(RootAgrees(store, tree));
  if (tree.count != 0 && tree.ref.dirty()) tree.ref = SealNode(store, tree.ref);
}

void WriteTree(PageStore& store, Subtree& tree) {
  SealTree(store, tree);
  store.WriteSealed();
}

}  // namespace ortet::btree
