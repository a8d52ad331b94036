#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/inspect/key_ranges.h"
#include "engine/inspect/tree_reader.h"
#include "engine/object/object.h"

namespace ortet::internal {

// A table, index or sequence in the new file.
class Destination {
 public:
  // `name` is asked for when the object is first needed.
  Destination(WriteTxn& txn, const CatalogEntry& entry, std::function<std::string()> name)
      : txn_(txn), entry_(entry), name_(std::move(name)) {}

  const Object& Open();

 private:
  WriteTxn& txn_;
  const CatalogEntry& entry_;
  std::function<std::string()> name_;
  std::optional<Object> object_;
};

// Walks trees of the damaged file, and writes the rows that it meets.
class RowCopier final : public TreeReader {
 public:
  explicit RowCopier(const btree::PageReader& pages)
      : TreeReader(pages), reached_(pages.page_count()) {}

  // Both return what could not be read.
  std::vector<Fault> CopyTree(const StoredObject& object, Destination& to);

  // Takes only keys in `wanted`, and replaces no row. Widens `span` to the leaf's keys.
  std::vector<Fault> CopyLeaf(const StoredObject& object, btree::Node leaf, const KeyRanges& wanted,
                              Destination& to, std::optional<KeyRange>& span);

  // A leaf of a tree of ids, taken to belong to `key`.
  void CopyIds(const StoredObject& index, btree::Node leaf, std::string_view key, Destination& to);

  // The faults since the last call, without those that cost no row.
  std::vector<Fault> TakeLosses();

  uint64_t rows_copied() const { return rows_copied_; }

  // The pages that have been read as part of some tree.
  const std::vector<bool>& reached() const { return reached_; }

 private:
  bool ClaimNode(pager::PageNumber page) override { return !reached_[pager::Number(page)]; }
  bool OnNode(btree::Node node, const btree::NodePlace& place) override;
  bool OnKey(std::string_view key, uint64_t weight) override;
  void OnValue(std::string_view key, std::string_view value) override;
  void OnIds(std::string_view key, std::span<const uint64_t> ids) override;
  void OnId(std::string_view key, std::string_view id) override;

  std::vector<bool> reached_;
  uint64_t rows_copied_ = 0;
  Destination* to_ = nullptr;

  // While copying one leaf.
  const KeyRanges* wanted_ = nullptr;
  std::optional<KeyRange> span_;
};

}  // namespace ortet::internal
