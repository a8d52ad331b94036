// What the public classes hold of the engine's state.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "ortet/schema.h"

namespace ortet::internal {

class Engine;
class TxnState;
class CursorState;
struct OpenObject;

// Names one transaction. A TxnState is reused but never freed, so a handle that outlives its
// transaction finds another generation there and reports an error.
struct TxnHandle {
  TxnState* state = nullptr;
  uint64_t generation = 0;
};

// Names one table or index in a transaction, without allocating.
struct ObjectHandle {
  TxnHandle txn;
  OpenObject* object = nullptr;
};

// The library's way to the private members of its public classes.
class Access {
 public:
  template <typename Public, typename Handle>
  static Public Make(Handle&& handle) {
    return Public(std::forward<Handle>(handle));
  }

  // Of a transaction, a table or an index.
  static const auto& HandleOf(const auto& owner) { return owner.handle_; }
  static auto& StateOf(auto& cursor) { return cursor.state_; }
  static const auto& EngineOf(const auto& database) { return database.engine_; }
};

template <typename Id>
inline constexpr IdType kIdTypeOf =
    std::is_same_v<Id, uint64_t> ? IdType::kInteger : IdType::kBytes;

// What a KeyCursor and a PairCursor step through.
struct KeyItem {
  std::string_view key;
  uint64_t count = 0;
};

struct PairItem {
  std::string_view key;
  std::string_view id_bytes;
  uint64_t id = 0;
};

struct RecycleCursor {
  void operator()(CursorState* state) const;
};

// The inline half of a cursor: it steps through a batch of items that the engine has decoded.
template <typename Item>
class BatchCursor {
 public:
  BatchCursor() = default;
  BatchCursor(BatchCursor&& other) noexcept { *this = std::move(other); }
  BatchCursor& operator=(BatchCursor&& other) noexcept {
    next_ = std::exchange(other.next_, nullptr);
    end_ = std::exchange(other.end_, nullptr);
    txn_version_ = other.txn_version_;
    version_ = other.version_;
    state_ = std::move(other.state_);
    return *this;
  }

  // Moves to the next item; the first call moves to the first. False at the end or on an error,
  // so check status() after the loop.
  bool Next() {
    if (next_ != end_ && txn_version_->load(std::memory_order_relaxed) == version_) [[likely]] {
      ++next_;
      return true;
    }
    return Refill();
  }

  // Passes over `count` items in O(log n), reading none of them.
  void Skip(uint64_t count);

  absl::Status status() const;

 protected:
  const Item& item() const { return next_[-1]; }

  // Tells the engine's scan which item was read last and whether the transaction has written since,
  // and then calls `action` with that scan.
  template <typename Action>
  void Use(Action action);

  bool Refill();

  friend class Access;

  const Item* next_ = nullptr;
  const Item* end_ = nullptr;
  // Changes at each write, and when the transaction ends.
  const std::atomic<uint64_t>* txn_version_ = nullptr;
  uint64_t version_ = 0;
  std::unique_ptr<CursorState, RecycleCursor> state_;
};

}  // namespace ortet::internal
