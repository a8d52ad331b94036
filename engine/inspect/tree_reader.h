#pragma once

#include <string_view>
#include <vector>

#include "btree/walk/walker.h"
#include "engine/catalog/entry.h"
#include "ortet/check.h"
#include "ortet/inspect.h"

namespace ortet::internal {

struct StoredObject : NamedEntry {
  pager::TxnId listed_at{};  // When the catalog's leaf that holds it was written.

  btree::TreeIdentity identity() const;
};

NodeInfo DescribeNode(btree::Node node);
PageUse UseOf(btree::Node node);

// Walks the catalog and the objects in it. It checks rows against their types, and turns damage
// into faults. A subclass's overrides must call these.
class TreeReader : protected btree::Visitor {
 public:
  explicit TreeReader(const btree::PageReader& pages) : pages_(pages) {}
  virtual ~TreeReader() = default;

  // The entries that can be read, in order of name.
  std::vector<StoredObject> ReadCatalog(const btree::Subtree& root);
  std::vector<StoredObject> ReadCatalogOrphan(btree::Node leaf);

  void ReadObject(const StoredObject& object, btree::RowParts parts = btree::RowParts::kNone);
  void ReadOrphan(const StoredObject& object, btree::Node leaf, std::string_view ids_of = {});

  std::vector<Fault>& faults() { return faults_; }

 protected:
  bool in_catalog() const { return object_ == nullptr; }

  bool OnNode(btree::Node node, const btree::NodePlace& place) override;
  bool OnKey(std::string_view key, uint64_t weight) override;
  void OnValue(std::string_view key, std::string_view value) override;
  void OnId(std::string_view key, std::string_view id) override;

 private:
  void OnDamage(btree::Damage damage) final;
  btree::Walker WalkerFor(const StoredObject* object, btree::RowParts parts);

  const btree::PageReader& pages_;
  const StoredObject* object_ = nullptr;
  pager::TxnId node_birth_{};
  std::vector<StoredObject> listed_;
  std::vector<Fault> faults_;
};

}  // namespace ortet::internal
