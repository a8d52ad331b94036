// The engine's half of a cursor. A scan always knows its target: the item that it would yield next,
// in terms that survive a write. Its place in the tree is a cache of that. A Scan class has:
//
//   void Open(...)                      starts at the near end
//   std::span<const Item> Fill(...)     the next batch; empty at the end
//   void Passed(const Item&)            the target is now just beyond this item
//   void Retarget()                     the next Fill starts from the target
//   void Unposition()                   the same, and the tree may have changed
//   void PassMore(tree, const Item&, n) as Passed, for the item n beyond this one
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "engine/base/pool.h"
#include "engine/scan/open.h"
#include "engine/txn/txn_state.h"

namespace ortet::internal {

template <typename Scan>
class PooledScan : public CursorState {
 public:
  void Recycle() final {
    key_copies.Clear();
    Pool<Scan>::Give(static_cast<Scan*>(this));
  }

 private:
  friend Scan;

  PooledScan() = default;
  ~PooledScan() = default;
};

template <typename Item>
class EntryScan;

template <typename Item>
using ScanFor = std::conditional_t<
    std::is_same_v<Item, uint64_t>, class IdScan,
    std::conditional_t<std::is_same_v<Item, PairItem>, class PairScan, EntryScan<Item>>>;

template <typename Public, typename Scan, typename... Arguments>
Public OpenCursor(const ObjectHandle& handle, const Arguments&... arguments) {
  Public cursor;
  Scan* scan = nullptr;
  try {
    scan = Pool<Scan>::Take();
    Access::StateOf(cursor).reset(scan);
    scan->handle = handle;
    scan->error.reset();
    scan->Open(arguments...);
  } catch (const std::bad_alloc&) {
    if (scan != nullptr) scan->error = CaughtError();
  }
  return cursor;
}

// The rank that is `n` beyond `rank`, or the furthest of `total` that there is.
inline uint64_t RankBeyond(uint64_t rank, uint64_t n, uint64_t total, bool backward) {
  if (rank >= total) btree::ThrowMalformed("a tree holds more than it counts");
  return backward ? rank - std::min(n, rank) : rank + std::min(n, total - 1 - rank);
}

template <typename Item>
template <typename Action>
void BatchCursor<Item>::Use(Action action) {
  const Item* const next = std::exchange(next_, nullptr);
  const Item* const end = std::exchange(end_, nullptr);
  if (state_ == nullptr || state_->error) return;
  auto& scan = static_cast<ScanFor<Item>&>(*state_);
  try {
    TxnState& txn = TxnState::Of(scan.handle);
    const uint64_t version = txn.version().load(std::memory_order_relaxed);
    if (next != nullptr) scan.Passed(next[-1]);
    if (version != version_) {
      scan.Unposition();
    } else if (next != end) {
      scan.Retarget();
    }
    txn_version_ = &txn.version();
    version_ = version;
    txn.Read(scan.handle.object, [&] { action(scan, txn, txn.TreeOf(*scan.handle.object)); });
  } catch (...) {
    scan.error = CaughtError();
  }
}

// Frees the last batch's copies, and points this batch, which its scan owns, at new ones.
template <typename Item>
[[gnu::cold]] void CopyKeys(std::span<const Item> batch, ViewCopies& copies) {
  copies.Clear();
  for (Item& item : std::span(const_cast<Item*>(batch.data()), batch.size())) {
    if constexpr (requires { item.key; }) item.key = copies.Copy(item.key);
    if constexpr (requires { item.id_bytes; }) item.id_bytes = copies.Copy(item.id_bytes);
  }
}

template <typename Item>
bool BatchCursor<Item>::Refill() {
  Use([this](auto& scan, TxnState& txn, const btree::Tree& tree) {
    const std::span<const Item> batch = scan.Fill(txn, tree);
    if (ViewCopies::wanted()) [[unlikely]] {
      CopyKeys(batch, scan.key_copies);
    }
    if (batch.empty()) return;
    next_ = batch.data() + 1;
    end_ = batch.data() + batch.size();
  });
  return next_ != nullptr;
}

template <typename Item>
void BatchCursor<Item>::Skip(uint64_t count) {
  if (count == 0 || !Next()) return;
  const uint64_t more = count - 1;
  if (more <= static_cast<uint64_t>(end_ - next_)) {
    next_ += more;
    return;
  }
  const Item& first = item();
  Use([&](auto& scan, TxnState&, const btree::Tree& tree) { scan.PassMore(tree, first, more); });
}

template <typename Item>
absl::Status BatchCursor<Item>::status() const {
  return Guard([this] { CheckCursor(*this); });
}

}  // namespace ortet::internal
