#include "engine/inspect/survey.h"

#include <algorithm>
#include <functional>
#include <set>
#include <span>

#include "absl/strings/str_cat.h"
#include "engine/inspect/heavy_keys.h"
#include "engine/inspect/tree_reader.h"
#include "engine/txn/checks.h"

namespace ortet::internal {
namespace {

using pager::PageNumber;

class Surveyor final : TreeReader {
 public:
  Surveyor(const SnapshotSource& source, bool with_owners) : TreeReader(source), source_(source) {
    summary_.uses.resize(source.page_count());
    if (with_owners) summary_.owners.resize(source.page_count(), FileSummary::kNoOwner);
  }

  FileSummary Run() && {
    ReadTrees(CatalogRoot::From(source_.root()));
    source_.ListPagerPages(source_.state(), std::bind_front(&Surveyor::ClaimForPager, this),
                           faults());
    // Pages behind damage are bound to seem ownerless.
    if (faults().empty()) FindLeaks();
    for (const PageUse use : summary_.uses) ++summary_.census[use];
    summary_.faults = std::move(faults());
    return std::move(summary_);
  }

 private:
  void ReadTrees(const CatalogRoot& root) {
    std::set<uint32_t> tree_ids;
    for (const StoredObject& stored : ReadCatalog(root.tree)) {
      const uint32_t id = stored.entry.tree_id;
      if (id > root.last_tree_id || !tree_ids.insert(id).second) {
        faults().push_back({.scope = Fault::Scope::kCatalog,
                            .message = absl::StrCat(Quote(stored.name), " has no id of its own"),
                            .keys = KeyRange::Only(stored.name)});
      }
      object_ = &summary_.objects.emplace_back();
      object_->info = stored.info();
      ReadObject(stored);
    }
    object_ = nullptr;
  }

  std::span<PageUse> Uses(PageNumber first, uint64_t count) {
    return std::span(summary_.uses).subspan(pager::Number(first), count);
  }

  bool Claim(PageNumber first, uint64_t count, PageUse use) {
    const auto taken = [](PageUse each) { return each != PageUse::kUnvisited; };
    if (std::ranges::any_of(Uses(first, count), taken)) return false;
    Mark(first, count, use);
    if (object_ != nullptr && !summary_.owners.empty()) {
      std::fill_n(&summary_.owners[pager::Number(first)], count, summary_.objects.size() - 1);
    }
    return true;
  }

  void Mark(PageNumber first, uint64_t count, PageUse use) {
    for (PageUse& each : Uses(first, count)) {
      if (object_ != nullptr) {
        object_->census[each] -= each != PageUse::kUnvisited;
        ++object_->census[use];
      }
      each = use;
    }
  }

  void ClaimForPager(pager::PageRun run, PageUse use) {
    Fault clash{.pages = 0};
    for (PageUse& each : Uses(PageNumber{run.first}, run.count)) {
      if (each == PageUse::kUnvisited) {
        each = use;
      } else if (clash.pages++ == 0) {
        clash.page = &each - summary_.uses.data();
        clash.message =
            absl::StrCat("page ", *clash.page, " has two uses: ", std::string(ToString(each)),
                         " and ", std::string(ToString(use)));
      }
    }
    if (clash.page) faults().push_back(std::move(clash));
  }

  void FindLeaks() {
    const auto leaked = std::ranges::find(summary_.uses, PageUse::kUnvisited);
    if (leaked == summary_.uses.end()) return;
    const auto page = static_cast<uint32_t>(leaked - summary_.uses.begin());
    faults().push_back(
        {.message = absl::StrCat("page ", page, " is neither live, pending nor free"),
         .page = page,
         .pages = static_cast<uint64_t>(std::count(leaked, summary_.uses.end(), *leaked))});
  }

  bool ClaimNode(PageNumber page) override { return Claim(page, 1, PageUse::kLeaf); }
  bool ClaimExtent(const pager::ExtentRef& extent) override {
    return Claim(extent.first, extent.pages(), PageUse::kOverflow);
  }
  void OnUnreadable(PageNumber first, uint64_t count) override {
    Mark(first, count, PageUse::kDamaged);
  }

  bool OnNode(btree::Node node, const btree::NodePlace& place) override {
    Mark(node.page().number, 1, UseOf(node));
    const auto count_in = [used = node.used_bytes()](PageCensus& census) {
      ++census.nodes_by_fill[used * census.nodes_by_fill.size() / kPageBytes];
      census.node_bytes += used;
    };
    count_in(summary_.census);
    if (object_ != nullptr) {
      count_in(object_->census);
      if (place.depth == 0) object_->depth = node.level() + 1;
    }
    return TreeReader::OnNode(node, place);
  }

  bool OnKey(std::string_view key, uint64_t weight) override {
    TreeReader::OnKey(key, weight);
    if (weight > 1) OfferKey(object_->heaviest, key, weight);
    return true;
  }

  const SnapshotSource& source_;
  FileSummary summary_;
  ObjectSummary* object_ = nullptr;
};

}  // namespace

FileSummary Survey(const SnapshotSource& source, bool with_owners) {
  FileSummary summary = Surveyor(source, with_owners).Run();
  if (!summary.faults.empty()) source.DistrustPages();
  return summary;
}

}  // namespace ortet::internal
