#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/change/change.h"
#include "engine/txn/open_objects.h"

namespace ortet::internal {

// Hears of each way in which an index can gain pairs, just before it does. It may not read or
// write.
class IndexWatcher {
 public:
  virtual void OnAdd(const Change& add) = 0;

  // Savepoints are named by their depth.
  virtual void OnSavepoint(size_t savepoint) = 0;
  virtual void OnRollBack(size_t savepoint) = 0;

 protected:
  ~IndexWatcher() = default;
};

// A transaction's watchers, each for as long as it lives.
class IndexWatchers {
 public:
  void Add(const OpenObject& index, std::weak_ptr<IndexWatcher> watcher) {
    ForgetDead();
    watches_.push_back({&index, std::move(watcher)});
  }

  [[gnu::always_inline]] void TellOf(const OpenObject& object, const Change& change) {
    if (change.form().adds && change.form().id && !watches_.empty()) TellOfAdd(object, change);
  }

  void TellAll(void (IndexWatcher::*event)(size_t), size_t savepoint) const {
    for (const Watch& watch : watches_) {
      if (const auto watcher = watch.watcher.lock()) (*watcher.*event)(savepoint);
    }
  }

 private:
  struct Watch {
    const OpenObject* index;
    std::weak_ptr<IndexWatcher> watcher;
  };

  [[gnu::noinline]] void TellOfAdd(const OpenObject& index, Change add) {
    ForgetDead();
    for (const Watch& watch : watches_) {
      if (watch.index != &index) continue;
      if (const auto watcher = watch.watcher.lock()) watcher->OnAdd(add);
    }
  }
  void ForgetDead() {
    std::erase_if(watches_, [](const Watch& watch) { return watch.watcher.expired(); });
  }

  std::vector<Watch> watches_;
};

}  // namespace ortet::internal
