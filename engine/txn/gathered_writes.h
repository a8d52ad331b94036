#pragma once

#include <set>

#include "engine/change/change.h"
#include "engine/txn/backlog.h"
#include "engine/txn/tree_editor.h"
#include "pager/draft/transaction.h"

namespace ortet::internal {

// A long run of adds, or of puts that jump about in a tree, with no read of the object between
// them, waits in the backlog. It is then applied in key order, which touches each leaf once.
class GatheredWrites {
 public:
  // Pages that no later write is expected to change are better written as they are finished: they
  // are still in the CPU's cache, and the disk works meanwhile.
  enum class Pages : bool { kKept, kWritten };

  GatheredWrites(pager::Transaction& txn, TreeEditor& trees) : txn_(txn), trees_(trees) {}
  GatheredWrites(const GatheredWrites&) = delete;
  GatheredWrites& operator=(const GatheredWrites&) = delete;
  ~GatheredWrites() { DiscardAll(); }

  // Gathers the change and returns true. Otherwise applies the object's earlier gathered changes
  // and returns false.
  [[gnu::always_inline]] bool TryGather(OpenObject& object, const Change& change) {
    if (change.form().adds && object.scattered_writes < kGatherAfter) return false;
    const uint64_t number = change.number;
    const std::string_view value = change.form().number ? btree::BytesOf(number) : change.bytes;
    if (!change.form().adds || !Backlog::Takes(change.key, value)) {
      Apply(object);
      return false;
    }
    if (object.gathered.empty()) [[unlikely]] {
      waiting_.insert(&object);
    }
    backlog_.Add(object.gathered, change.key, value);
    return true;
  }

  // Brings the object's tree up to date. Views into other objects stay valid.
  void Apply(OpenObject& object, Pages pages = Pages::kKept) {
    if (object.scattered_writes != 0) [[unlikely]] {
      ApplyGathered(object, pages);
    }
  }
  void ApplyAll(Pages pages);

  void Discard(OpenObject& object);
  void DiscardAll();

  bool over_budget() const {
    return txn_.dirty_bytes() + backlog_.bytes() > txn_.budget_bytes() || backlog_.full();
  }

 private:
  // Fewer writes than this gain nothing from sorting, and a read is likely to follow them.
  static constexpr size_t kGatherAfter = 128;

  struct OpenedEarlier {
    static bool operator()(const OpenObject* a, const OpenObject* b) {
      return a->position < b->position;
    }
  };
  class Pass;

  void ApplyGathered(OpenObject& object, Pages pages);

  pager::Transaction& txn_;
  TreeEditor& trees_;
  Backlog backlog_;
  std::set<OpenObject*, OpenedEarlier> waiting_;  // Those with rows in the backlog.
};

}  // namespace ortet::internal
