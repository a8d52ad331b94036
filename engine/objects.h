#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "btree/writer.h"
#include "engine/backlog.h"
#include "engine/catalog.h"
#include "pager/snapshot.h"

namespace ortet::internal {

// A table, index or sequence as one transaction sees it.
struct ObjectState {
  std::string name;
  CatalogEntry entry;
  bool exists = false;
  bool changed = false;  // The catalog's entry is out of date.
};

struct Object : ObjectState {
  size_t position = 0;    // Among the transaction's objects.
  uint64_t saved_at = 0;  // The savepoint for which its earlier state has been kept.
  uint64_t writer_epoch = 0;
  std::unique_ptr<btree::Writer> writer;

  // Since the object was last read, or changed in another way: how many adds and scattered puts it
  // has had, and those that wait in the backlog. `entry.tree` lacks the latter.
  size_t scattered_writes = 0;
  Backlog::Tickets deferred;

  size_t appended_bytes = 0;  // Since its pages were last written.
};

// The catalog, and the objects that a transaction has opened in it. Their addresses are stable.
class Objects {
 public:
  // Forgets all objects, but keeps the memory of a few.
  void Reset(const btree::PageSource& pages, const btree::Subtree& catalog);

  // The same for a snapshot, but the few opened in the last one stay if it was of this commit.
  void Reset(const pager::CommitPages& commit) {
    if (commit.serial() == commit_serial_ && size_ <= kFew) return;
    Reset(commit, CatalogRoot::From(commit.root()).tree);
    commit_serial_ = commit.serial();
  }

  const btree::PageSource& pages() const { return *catalog_.pages; }
  const btree::Tree& catalog() const { return catalog_; }
  void set_catalog(const btree::Subtree& root) { catalog_.root = root; }

  btree::Tree TreeOf(const Object& object) const {
    return {catalog_.pages, object.entry.page_kind(), object.entry.tree};
  }

  // Null if the catalog has no such name.
  Object* Find(std::string_view name);

  // A new object, which does not exist until it is given a name and listed.
  Object& Add();

  // These keep Find in step with an object's name and existence.
  void List(Object& object);
  void Unlist(const Object& object);

  std::span<const std::unique_ptr<Object>> opened() const { return {objects_.data(), size_}; }

  std::vector<ObjectInfo> DescribeAll() const;

 private:
  // So many are found by comparing names; most transactions never need the map.
  static constexpr size_t kFew = 8;

  Object* FindOpened(std::string_view name) const;

  btree::Tree catalog_;
  uint64_t commit_serial_ = 0;
  size_t size_ = 0;
  std::vector<std::unique_ptr<Object>> objects_;
  absl::flat_hash_map<std::string, Object*> later_objects_;
};

}  // namespace ortet::internal
