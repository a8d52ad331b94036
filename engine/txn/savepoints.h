#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "engine/base/errors.h"
#include "engine/txn/editor.h"

namespace ortet::internal {

// A transaction's savepoints, each named by a serial number that is never used again. This is the
// only stack of them: the editor and the pager keep none.
class Savepoints {
 public:
  explicit Savepoints(Editor& editor) : editor_(editor) {}

  uint64_t Set() {
    editor_.watchers().TellAll(&IndexWatcher::OnSavepoint, stack_.size());
    return stack_.emplace_back(++last_serial_, editor_.SetSavepoint()).serial;
  }

  // Refuses a savepoint that has ended.
  size_t DepthOf(uint64_t serial) const {
    const auto found = std::ranges::lower_bound(stack_, serial, {}, &Entry::serial);
    if (found == stack_.end() || found->serial != serial) Refuse("the savepoint has ended");
    return found - stack_.begin();
  }

  // Both end all deeper savepoints. Releasing depth 0 ends them all, if there are any.
  void RollBackTo(size_t depth) {
    editor_.watchers().TellAll(&IndexWatcher::OnRollBack, depth);
    stack_.resize(depth + 1);
    editor_.RollBackTo(stack_.back().savepoint);
  }
  void Release(size_t depth) {
    if (depth < stack_.size()) editor_.Release(stack_[depth].savepoint);
    stack_.resize(depth);
  }

 private:
  struct Entry {
    uint64_t serial;
    Editor::Savepoint savepoint;
  };

  Editor& editor_;
  std::vector<Entry> stack_;
  uint64_t last_serial_ = 0;
};

}  // namespace ortet::internal
