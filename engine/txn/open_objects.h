#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "btree/edit/writer.h"
#include "engine/catalog/catalog.h"
#include "engine/txn/backlog.h"
#include "pager/read/snapshot.h"

namespace ortet::internal {

// The part of an OpenObject that a rollback restores.
struct ObjectState : NamedEntry {
  bool exists = false;
  bool changed = false;  // The catalog's entry is out of date.
};

// A table, index or sequence as one transaction sees it.
struct OpenObject : ObjectState {
  size_t position = 0;    // Among the transaction's objects.
  uint64_t saved_at = 0;  // See OpenObjects::WillChange.

  // TreeEditor's.
  uint64_t writer_epoch = 0;
  std::unique_ptr<btree::Writer> writer;
  size_t appended_bytes = 0;  // Since its pages were last written.

  // Since the object was last read, or changed in another way: how many adds and scattered puts it
  // has had, and those that wait in the backlog. `entry.tree` lacks the latter.
  size_t scattered_writes = 0;
  Backlog::Tickets gathered;
};

// The objects that a transaction has opened in its catalog. Their addresses are stable.
class OpenObjects {
 public:
  struct Savepoint {
    size_t saved;
    bool outermost;
  };

  // Forgets all objects, but keeps the memory of a few. `catalog` must outlast their use.
  void Reset(const Catalog& catalog);

  // The same for a snapshot, but the few opened in the last one stay if it was of this commit.
  void Reset(const pager::CommitPages& commit) {
    if (commit.serial() == commit_serial_ && size_ <= kFew) return;
    Reset(commit_catalog_ = Catalog(commit, commit.root()));
    commit_serial_ = commit.serial();
  }

  btree::Tree TreeOf(const OpenObject& object) const { return object.entry.TreeIn(*pages_); }

  // Null if the catalog has no such name.
  OpenObject* Find(std::string_view name);

  // A new object, which does not exist until it is given a name and listed.
  OpenObject& Add();

  // An object exists, and Find finds it by its name, only between these two.
  void List(OpenObject& object);
  void Unlist(OpenObject& object);

  std::span<const std::unique_ptr<OpenObject>> opened() const { return {objects_.data(), size_}; }

  std::vector<ObjectInfo> DescribeAll() const;

  // Call before changing an object's state. The first call after a savepoint keeps a copy of it.
  void WillChange(OpenObject& object) {
    if (object.saved_at < latest_savepoint_) [[unlikely]] {
      saved_.push_back({&object, static_cast<const ObjectState&>(object)});
      object.saved_at = latest_savepoint_;
    }
  }
  Savepoint SetSavepoint();
  void RollBackTo(Savepoint savepoint);
  void Release(Savepoint savepoint);

 private:
  // So many are found by comparing names; most transactions never need the map.
  static constexpr size_t kFew = 8;

  struct Saved {
    OpenObject* object;
    ObjectState state;
  };

  OpenObject* FindOpened(std::string_view name) const;

  const pager::PageSource* pages_ = nullptr;
  const Catalog* catalog_ = nullptr;
  uint64_t commit_serial_ = 0;
  size_t size_ = 0;
  std::vector<std::unique_ptr<OpenObject>> objects_;
  absl::flat_hash_map<std::string, OpenObject*> later_objects_;
  Catalog commit_catalog_;

  uint64_t savepoints_made_ = 0;
  uint64_t latest_savepoint_ = 0;  // Zero while there is none.
  std::vector<Saved> saved_;
};

}  // namespace ortet::internal
