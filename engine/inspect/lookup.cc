// Outline and Trace: the two calls that look at one named tree.
#include <set>

#include "btree/byte_set.h"
#include "btree/integer_set.h"
#include "btree/search.h"
#include "engine/checks.h"
#include "engine/guard.h"
#include "engine/inspect/source.h"
#include "engine/inspect/tree_reader.h"
#include "ortet/inspect.h"

namespace ortet {
namespace internal {
namespace {

Object& FindTree(Objects& objects, std::string_view name) {
  Object* const object = objects.Find(name);
  if (object == nullptr) RefuseAbsent(name);
  if (object->entry.kind == ObjectKind::kSequence) RefuseKind(*object, ObjectKind::kTable);
  return *object;
}

class Outliner final : public TreeReader {
 public:
  Outliner(const btree::PageReader& pages, uint64_t max_depth,
           const std::function<void(const OutlineNode&)>& visit)
      : TreeReader(pages), max_depth_(max_depth), visit_(visit), seen_(pages.page_count()) {}

 private:
  bool ClaimNode(pager::PageNumber page) override {
    const auto number = pager::Number(page);
    return !seen_[number] && (seen_[number] = true);
  }

  bool OnNode(btree::Node node, const btree::NodePlace& place) override {
    btree::KeyBuffer buffer;
    const std::string_view from = node.is_leaf() ? node.StoredKey(0, buffer) : place.low;
    visit_({DescribeNode(node), place.depth, from.substr(0, btree::kMaxShortKey), place.ids_of});
    const bool has_subtrees = !node.is_leaf() || node.kind() == pager::PageKind::kIndex;
    return has_subtrees && static_cast<uint64_t>(place.depth) < max_depth_;
  }

  uint64_t max_depth_;
  const std::function<void(const OutlineNode&)>& visit_;
  std::vector<bool> seen_;
};

// Sees each page that the real search reads, and lists it once.
class Recorder final : public pager::ForwardingSource {
 public:
  Recorder(const SnapshotSource& source, LookupTrace& trace)
      : ForwardingSource(source.mapped()), trace_(trace) {}

  std::string_view ReadExtent(const pager::ExtentRef& ref) const override {
    const std::string_view bytes = source_.ConfirmExtent(ref);
    if (listed_.insert(ref.first).second) {
      trace_.steps.emplace_back(Overflow{pager::Number(ref.first), ref.size});
    }
    return bytes;
  }

 private:
  const pager::Page& Verify(pager::PageRef ref, pager::Validator validate) const override {
    btree::ConfirmIfTrusted(source_, ref);
    const pager::Page& page = source_.Read(ref, validate);
    if (listed_.insert(ref.page).second) trace_.steps.emplace_back(DescribeNode(btree::Node(page)));
    return page;
  }

  LookupTrace& trace_;
  mutable std::set<pager::PageNumber> listed_;
};

uint64_t LookUp(Objects& objects, std::string_view name, std::string_view key, const TracedId& id) {
  const Object& object = FindTree(objects, name);
  const auto* const integer = std::get_if<uint64_t>(&id);
  const auto* const bytes = std::get_if<std::string_view>(&id);
  if (id.index() != 0 && object.entry.kind != ObjectKind::kIndex) {
    RefuseKind(object, ObjectKind::kIndex);
  }
  if (integer != nullptr) CheckIdType<uint64_t>(object);
  if (bytes != nullptr) CheckIdType<std::string_view>(object);

  const std::string_view value = btree::Find(objects.TreeOf(object), key);
  if (value.data() == nullptr) return 0;
  if (integer != nullptr) return btree::IntegerSet(objects.pages(), value).Contains(*integer);
  if (bytes != nullptr) return btree::ByteSet(objects.pages(), value).Contains(*bytes);
  return btree::WeightOf(object.entry.page_kind(), value);
}

}  // namespace
}  // namespace internal

absl::StatusOr<std::vector<Fault>> Outline(const Database& database,
                                           std::optional<std::string_view> name, uint64_t max_depth,
                                           const std::function<void(const OutlineNode&)>& visit) {
  return internal::Guard([&] {
    const internal::SnapshotSource source(database);
    const btree::Subtree catalog = internal::CatalogRoot::From(source.root()).tree;
    internal::Outliner outliner(source, max_depth, visit);
    if (name) {
      internal::Objects objects;
      objects.Reset(source.mapped(), catalog);
      outliner.ReadObject({std::string(*name), internal::FindTree(objects, *name).entry});
    } else {
      outliner.ReadCatalog(catalog);
    }
    return std::move(outliner.faults());
  });
}

absl::StatusOr<LookupTrace> Trace(const Database& database, std::string_view name,
                                  std::string_view key, const TracedId& id) {
  return internal::Guard([&] {
    const internal::SnapshotSource source(database);
    LookupTrace trace;
    const internal::Recorder recorder(source, trace);
    internal::Objects objects;
    objects.Reset(recorder, internal::CatalogRoot::From(source.root()).tree);
    const auto damage =
        btree::DamageFrom([&] { trace.rows = internal::LookUp(objects, name, key, id); });
    if (damage) trace.status = absl::DataLossError(*damage);
    return trace;
  });
}

}  // namespace ortet
