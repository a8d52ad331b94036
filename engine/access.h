// The engine's way into the public classes.
#pragma once

#include <utility>

#include "engine/txn_state.h"
#include "ortet/database.h"

namespace ortet::internal {

class Access {
 public:
  template <typename Public, typename Handle>
  static Public Make(Handle&& handle) {
    return Public(std::forward<Handle>(handle));
  }

  static const TxnHandle& HandleOf(const ReadTxn& txn) { return txn.handle_; }
  static const std::shared_ptr<Engine>& EngineOf(const Database& database) {
    return database.engine_;
  }

  template <typename Item>
  static void Attach(BatchCursor<Item>& cursor, CursorState* state) {
    cursor.state_.reset(state);
  }
};

// A Guard for a call in a transaction.
template <typename Action>
auto GuardIn(const TxnHandle& txn, Action action) {
  return Guard(std::move(action), [&] { return TxnState::CaughtStatusIn(txn); });
}

// Calls `action(state, tree)`, and returns its result or the error.
template <typename Action>
auto Reading(const ObjectHandle& handle, Action action) {
  return GuardIn(handle.txn, [&] {
    TxnState& state = TxnState::Of(handle);
    return action(state, state.TreeOf(*handle.object));
  });
}

// Calls `action(editor)` as one write, and returns its result or the error.
template <typename Handle, typename Action>
auto Writing(const Handle& handle, Action action) {
  return Guard([&] { return TxnState::Of(handle).Write(action); });
}

inline absl::StatusOr<ObjectInfo> Describe(const ObjectHandle& handle) {
  return GuardIn(handle.txn, [&] { return TxnState::Of(handle).Describe(*handle.object); });
}

inline absl::StatusOr<uint64_t> Total(const ObjectHandle& handle, const KeyRange& range,
                                      uint64_t btree::Subtree::* measure) {
  return Reading(handle, [&](TxnState&, const btree::Tree& tree) {
    return btree::TotalInRange(tree, range.begin, range.end).*measure;
  });
}

}  // namespace ortet::internal
