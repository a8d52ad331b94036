#include <numeric>

#include "engine/base/errors.h"
#include "engine/inspect/heavy_keys.h"
#include "engine/inspect/survey.h"
#include "engine/inspect/tree_reader.h"
#include "ortet/inspect.h"

namespace ortet {
namespace internal {
namespace {

void Probe(const btree::Tree& tree, ObjectSummary& object) {
  if (tree.root.count == 0) return;
  object.depth = btree::ReadRoot(*tree.pages, tree.root.ref, tree.kind).level() + 1;
  if (object.info.kind == ObjectKind::kIndex) {
    object.heaviest_exact = FindHeavyKeys(tree, object.heaviest);
  }
}

FileSummary Glance(const SnapshotSource& source) {
  FileSummary summary;
  TreeReader reader(source);
  const std::vector<StoredObject> objects =
      reader.ReadCatalog(CatalogRoot::From(source.root()).tree);
  summary.faults = std::move(reader.faults());
  for (const StoredObject& stored : objects) {
    ObjectSummary& object = summary.objects.emplace_back();
    object.info = stored.info();
    const btree::Tree tree = stored.entry.TreeIn(source.mapped());
    if (const auto damage = btree::DamageFrom([&] { Probe(tree, object); })) {
      object.heaviest_exact = false;
      summary.faults.push_back(
          {.scope = Fault::Scope::kObject, .message = damage->what(), .object = object.info});
    }
  }
  source.ListPagerPages(
      source.state(), [&](pager::PageRun run, PageUse use) { summary.census[use] += run.count; },
      summary.faults);
  summary.census[PageUse::kUnvisited] =
      source.page_count() - std::min(summary.census.total_pages(), source.page_count());
  return summary;
}

}  // namespace
}  // namespace internal

std::string_view ToString(PageUse use) {
  constexpr std::array<std::string_view, kPageUses> kNames = {
      "unknown", "header", "log",  "free_list", "free",     "pending",
      "catalog", "inner",  "leaf", "ids",       "overflow", "damaged"};
  return kNames[static_cast<size_t>(use)];
}

uint64_t PageCensus::total_pages() const { return std::reduce(pages.begin(), pages.end()); }

double PageCensus::fill() const {
  const uint64_t nodes = std::reduce(nodes_by_fill.begin(), nodes_by_fill.end());
  return nodes == 0 ? 0 : static_cast<double>(node_bytes) / (nodes * kPageBytes);
}

absl::StatusOr<FileSummary> Summarize(const Database& database, Detail detail,
                                      const ProgressCallback& progress) {
  // First, or our own snapshot would be the oldest.
  const absl::StatusOr<DatabaseStats> stats = database.Stats();
  if (!stats.ok()) return stats.status();
  return internal::Guard([&] {
    const internal::SnapshotSource source(database, progress);
    FileSummary summary = detail == Detail::kQuick
                              ? internal::Glance(source)
                              : internal::Survey(source, detail == Detail::kMap);
    summary.stats = *stats;
    return summary;
  });
}

}  // namespace ortet
