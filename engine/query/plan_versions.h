#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/query/plan.h"
#include "engine/txn/txn_state.h"

namespace ortet::query {

// The version of the transaction of each index that a plan reads. They need not be the same one.
class PlanVersions {
 public:
  explicit PlanVersions(const Plan& plan) {
    Collect(plan);
    const auto object = [](const Seen& seen) { return seen.index.object; };
    std::ranges::sort(seen_, {}, object);
    const auto repeats = std::ranges::unique(seen_, {}, object);
    seen_.erase(repeats.begin(), repeats.end());
    for (const Seen& seen : seen_) several_ |= seen.index.txn.state != seen_[0].index.txn.state;
    Update();
  }

  // Returns whether a transaction has written since the last call. Throws if one has ended or
  // failed, or if an index has been dropped.
  bool Update() {
    bool written = false;
    for (Seen& seen : seen_) {
      const uint64_t now =
          internal::TxnState::Of(seen.index).version().load(std::memory_order_relaxed);
      written |= std::exchange(seen.version, now) != now;
    }
    return written;
  }

  // While the counter has this value, Update has nothing to say. With several transactions no one
  // counter tells, so the value is one that it has passed. Both need a plan that reads an index.
  const std::atomic<uint64_t>& counter() const { return seen_[0].index.txn.state->version(); }
  uint64_t unchanged_value() const { return seen_[0].version - (several_ ? 1 : 0); }

 private:
  struct Seen {
    internal::ObjectHandle index;
    uint64_t version = 0;
  };

  void Collect(const Plan& plan) {
    if (plan.selection) seen_.push_back({plan.selection->source().handle()});
    for (const Plan& operand : plan.operands) Collect(operand);
  }

  std::vector<Seen> seen_;
  bool several_ = false;
};

}  // namespace ortet::query
