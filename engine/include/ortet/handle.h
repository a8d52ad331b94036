// What the public classes hold of the engine's state. Nothing here is for programs to use.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"

namespace ortet::internal {

class Access;
class Engine;
class TxnState;
class CursorState;

// Names one transaction. A TxnState is reused but never freed, so a handle that outlives its
// transaction finds another generation there and reports an error.
struct TxnHandle {
  TxnState* state = nullptr;
  uint64_t generation = 0;
};

// Names one table or index in a transaction, without allocating.
struct ObjectHandle {
  TxnHandle txn;
  uint32_t slot = 0;
};

struct RecycleCursor {
  void operator()(CursorState* state) const;
};

// The inline half of a cursor: it steps through a batch of items that the engine has decoded.
template <typename Item>
class BatchCursor {
 public:
  // Moves to the next item; the first call moves to the first. False at the end or on an error,
  // so check status() after the loop.
  bool Next() {
    if (next_ != end_ && *txn_version_ == version_) [[likely]] {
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

 private:
  friend class Access;

  bool Refill();

  const Item* next_ = nullptr;
  const Item* end_ = nullptr;
  const uint64_t* txn_version_ = nullptr;  // Changes at each write, and when the transaction ends.
  uint64_t version_ = 0;
  std::unique_ptr<CursorState, RecycleCursor> state_;
};

}  // namespace ortet::internal
