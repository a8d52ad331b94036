#include <algorithm>

#include "absl/strings/str_cat.h"
#include "btree/ids/byte_set.h"
#include "btree/ids/id_block.h"
#include "btree/read/search.h"
#include "engine/base/errors.h"
#include "engine/inspect/survey.h"
#include "engine/inspect/tree_reader.h"
#include "ortet/inspect.h"

namespace ortet {
namespace internal {
namespace {

using btree::Node;
using pager::PageKind;

std::optional<Overflow> OverflowOf(const std::optional<pager::ExtentRef>& extent) {
  if (!extent) return std::nullopt;
  return Overflow{pager::Number(extent->first), extent->size};
}

// `id_kind` is that of the ids in the node, if it has any.
PageEntry DecodeEntry(Node node, int i, PageKind id_kind) {
  PageEntry entry;
  btree::KeyBuffer buffer;
  if (node.is_leaf() || i > 0) entry.key = node.StoredKey(i, buffer).substr(0, btree::kMaxShortKey);
  entry.key_overflow = OverflowOf(node.KeyExtent(i));
  entry.rows = node.Total(i, i + 1).weight;

  const std::string_view value = node.StoredValue(i);
  if (!node.is_leaf() || node.HasNestedTree(i)) {
    const btree::Subtree child = node.is_leaf() ? btree::NestedTree::Root(value) : node.Child(i);
    entry.child = pager::Number(child.ref.page);
  } else if (!btree::IsWeighted(node.kind())) {
    entry.value_overflow = OverflowOf(node.ValueExtent(i));
    if (!entry.value_overflow) entry.value = value;
  } else if (id_kind == PageKind::kIdBlocks) {
    btree::IdBlock(value).AppendTo(entry.ids);
  } else {
    std::vector<std::string_view> ids;
    btree::ReadInlineByteIds(value, ids);
    entry.byte_ids.assign(ids.begin(), ids.end());
  }
  return entry;
}

void DecodeNode(Node node, const std::vector<StoredObject>& objects, PageContent& content) {
  PageKind id_kind = node.kind();
  if (node.kind() == PageKind::kIndex && node.is_leaf()) id_kind = btree::GuessIdKind(node);
  for (const StoredObject& object : objects) {
    if (object.entry.tree_id != node.page().tree) continue;
    content.owner = object.info();
    if (node.kind() == PageKind::kIndex) id_kind = object.identity().id_kind;
  }
  for (int i = 0; i < node.count(); ++i) content.entries.push_back(DecodeEntry(node, i, id_kind));
  content.node = DescribeNode(node);
}

PageContent ReadPage(const btree::PageReader& pages, uint64_t number,
                     const std::vector<StoredObject>& objects) {
  if (number >= pages.page_count()) {
    Refuse(absl::StrCat("there is no page ", number, ": the file has ", pages.page_count()),
           absl::StatusCode::kOutOfRange);
  }
  const auto position = static_cast<pager::PageNumber>(number);
  pager::Page page;
  pages.Read(position, {&page, 1});
  PageContent content;
  content.bytes = btree::BytesOf(page);
  const auto problem = btree::DamageFrom([&] {
    const Node node = btree::VerifyAlone(position, page);
    DecodeNode(node, objects, content);
    content.use = UseOf(node);
  });
  if (problem) content.problem = problem->what();
  return content;
}

// Whether a lookup of one of the node's keys passes through this very version of it.
bool IsOnItsPath(const btree::Tree& tree, Node node) {
  const int last = node.count() - 1;
  if (tree.root.count == 0 || (last == 0 && !node.is_leaf())) return false;
  btree::KeyBuffer buffer;
  btree::Path path;
  const auto damage = btree::DamageFrom([&] {
    btree::Descend(tree, btree::WholeKey(*tree.pages, node.StoredKey(last, buffer)), path);
  });
  return !damage && node.level() < path.height &&
         path.steps[node.level()].page->checksum == node.page().checksum;
}

bool IsLive(const SnapshotSource& source, const std::vector<StoredObject>& objects,
            const PageContent& content) {
  if (!content.node || content.use == PageUse::kIds) return false;
  const auto page = btree::Load<pager::Page>(content.bytes.data());
  btree::Tree tree{&source.mapped(), page.kind, CatalogRoot::From(source.root()).tree};
  for (const StoredObject& object : objects) {
    if (object.entry.tree_id == page.tree) tree.root = object.entry.tree;
  }
  return IsOnItsPath(tree, Node(page));
}

PageContent ReadPageInUse(const SnapshotSource& source, uint64_t number) {
  TreeReader catalog(source);
  const std::vector<StoredObject> objects =
      catalog.ReadCatalog(CatalogRoot::From(source.root()).tree);
  PageContent content = ReadPage(source, number, objects);
  std::vector<Fault>& faults = catalog.faults();
  bool placed = false;
  const auto note_use = [&](pager::PageRun run, PageUse use) {
    if (number - run.first >= run.count) return;
    content.use = use;
    placed = true;
  };
  source.ListPagerPages(source.state(), note_use, faults);

  // Nothing in an overflow tells it from a damaged page, nor in a node of ids from a stale one.
  if (!placed && !IsLive(source, objects, content)) {
    FileSummary summary = Survey(source, false);
    content.use = summary.uses[number];
    if (content.use == PageUse::kDamaged || content.use == PageUse::kUnvisited) {
      faults = std::move(summary.faults);
    }
  }
  if (content.use != PageUse::kDamaged || content.problem.empty()) {
    const auto own = std::ranges::find(faults, number, &Fault::page);
    content.problem = own != faults.end() ? own->message : faults.empty() ? "" : faults[0].message;
  }
  return content;
}

PageContent ReadLoosePage(const std::filesystem::path& path, uint64_t number, std::string problem) {
  const FileSource file(path);
  if (number >= file.page_count() && !problem.empty()) {
    throw pager::Error(absl::StatusCode::kDataLoss, problem);  // It may have been cut off.
  }
  PageContent content = ReadPage(file, number, {});
  content.use = PageUse::kUnvisited;
  content.problem = std::move(problem);
  return content;
}

}  // namespace
}  // namespace internal

absl::StatusOr<PageContent> InspectPage(const std::filesystem::path& path, uint64_t number) {
  return internal::Guard([&] {
    PageContent content;
    const auto damage = btree::DamageFrom([&] {
      const internal::SnapshotSource source(internal::OpenToInspect(path));
      // The file may be longer than its latest commit.
      content = number < source.page_count() ? internal::ReadPageInUse(source, number)
                                             : internal::ReadLoosePage(path, number, "");
    });
    return damage ? internal::ReadLoosePage(path, number, damage->what()) : content;
  });
}

}  // namespace ortet
