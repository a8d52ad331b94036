#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "engine/txn_state.h"
#include "ortet/cursor.h"

namespace ortet::internal {

// The items of one batch write, in the order in which the tree holds them. Rows with equal keys
// keep their order.
template <typename Item>
class SortedBatch {
 public:
  SortedBatch(TxnState& state, std::span<const Item> items) : items_(items) {
    // A view that the transaction has lent would not outlive the batch's first change.
    const bool borrowed = state.write_state().has_lent_views;
    const auto below = [](const Item& a, const Item& b) { return Order(a) < Order(b); };
    if (!borrowed && std::ranges::is_sorted(items, below)) return;
    sorted_.assign(items.begin(), items.end());
    if (borrowed) {
      for (Item& item : sorted_) Own(item);
    }
    std::ranges::stable_sort(sorted_, below);
    items_ = sorted_;
  }

  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  static std::string_view Order(std::string_view key) { return key; }
  static std::string_view Order(const Row& row) { return row.key; }
  static auto Order(const Pair& pair) { return std::pair(pair.key, pair.id); }
  static auto Order(const BytesPair& pair) { return std::pair(pair.key, pair.id); }

  void Own(std::string_view& view) { view = copies_.emplace_back(view); }
  void Own(Row& row) { Own(row.key), Own(row.value); }
  void Own(Pair& pair) { Own(pair.key); }
  void Own(BytesPair& pair) { Own(pair.key), Own(pair.id); }

  std::span<const Item> items_;
  std::vector<Item> sorted_;
  std::deque<std::string> copies_;
};

// Calls `apply(editor, item)` for each item, and returns how many times that changed something.
// `check(item)` is called for all of them first.
template <typename Item, typename Check, typename Apply>
absl::StatusOr<uint64_t> WriteBatch(const ObjectHandle& handle, std::span<const Item> items,
                                    Check check, Apply apply) {
  return Guard([&] {
    TxnState& state = TxnState::Of(handle);
    std::ranges::for_each(items, check);
    const SortedBatch<Item> batch(state, items);
    return state.Write([&](Editor& editor) {
      uint64_t changes = 0;
      for (const Item& item : batch) {
        changes += apply(editor, item) ? 1 : 0;
        editor.EndOperation();
      }
      return changes;
    });
  });
}

}  // namespace ortet::internal
