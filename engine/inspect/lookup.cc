// Outline and Trace: the two calls that look at one named tree.
#include <set>

#include "btree/ids/byte_set.h"
#include "btree/ids/integer_set.h"
#include "btree/read/search.h"
#include "engine/base/errors.h"
#include "engine/inspect/source.h"
#include "engine/inspect/tree_reader.h"
#include "engine/txn/checks.h"
#include "ortet/inspect.h"

namespace ortet {
namespace internal {
namespace {

StoredObject FindTree(const Catalog& catalog, std::string_view name) {
  StoredObject object{{std::string(name), {}}};
  if (!catalog.Find(name, object.entry)) RefuseAbsent(name);
  if (object.entry.kind == ObjectKind::kSequence) RefuseKind(object, ObjectKind::kTable);
  return object;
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

uint64_t LookUp(const Catalog& catalog, std::string_view name, std::string_view key,
                const TracedId& id) {
  const StoredObject object = FindTree(catalog, name);
  const auto* const integer = std::get_if<uint64_t>(&id);
  const auto* const bytes = std::get_if<std::string_view>(&id);
  if (id.index() != 0 && object.entry.kind != ObjectKind::kIndex) {
    RefuseKind(object, ObjectKind::kIndex);
  }
  if (integer != nullptr) CheckIdType(object, IdType::kInteger);
  if (bytes != nullptr) CheckIdType(object, IdType::kBytes);

  const std::string_view value = btree::Find(object.entry.TreeIn(catalog.pages()), key);
  if (value.data() == nullptr) return 0;
  if (integer != nullptr) return btree::IntegerSet(catalog.pages(), value).Contains(*integer);
  if (bytes != nullptr) return btree::ByteSet(catalog.pages(), value).Contains(*bytes);
  return btree::WeightOf(object.entry.page_kind(), value);
}

}  // namespace
}  // namespace internal

absl::StatusOr<std::vector<Fault>> Outline(const Database& database,
                                           std::optional<std::string_view> name, uint64_t max_depth,
                                           const std::function<void(const OutlineNode&)>& visit) {
  return internal::Guard([&] {
    const internal::SnapshotSource source(database);
    const internal::Catalog catalog(source.mapped(), source.root());
    internal::Outliner outliner(source, max_depth, visit);
    if (name) {
      outliner.ReadObject(internal::FindTree(catalog, *name));
    } else {
      outliner.ReadCatalog(catalog.root().tree);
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
    const internal::Catalog catalog(recorder, source.root());
    const auto damage =
        btree::DamageFrom([&] { trace.rows = internal::LookUp(catalog, name, key, id); });
    if (damage) trace.status = damage->status();
    return trace;
  });
}

}  // namespace ortet
