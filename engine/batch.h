#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "engine/txn_state.h"
#include "ortet/cursor.h"

namespace ortet::internal {

// The items of one batch write.
template <typename Item>
class Batch {
 public:
  Batch(TxnState& state, std::span<const Item> items) : items_(items) {
    // A view that the transaction has lent would not outlive the batch's first change.
    if (!state.write_state().has_lent_views) return;
    for (Item& item : Copy()) Own(item);
  }

  // Into the order in which the tree holds them. Puts and adds leave that to the backlog.
  void Sort() {
    const auto order = [](const Item& item) { return Order(item); };
    if (!std::ranges::is_sorted(items_, {}, order)) std::ranges::sort(Copy(), {}, order);
  }

  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  static std::string_view Order(std::string_view key) { return key; }
  static auto Order(const Pair& pair) { return std::pair(pair.key, pair.id); }
  static auto Order(const BytesPair& pair) { return std::pair(pair.key, pair.id); }

  std::span<Item> Copy() {
    if (copy_.empty()) copy_.assign(items_.begin(), items_.end());
    items_ = copy_;
    return copy_;
  }

  void Own(std::string_view& view) { view = owned_.emplace_back(view); }
  void Own(Row& row) { Own(row.key), Own(row.value); }
  void Own(Pair& pair) { Own(pair.key); }
  void Own(BytesPair& pair) { Own(pair.key), Own(pair.id); }

  std::span<const Item> items_;
  std::vector<Item> copy_;
  std::deque<std::string> owned_;
};

// Calls `check(item)` for all the items, and then `apply(editor, item)` for each. If that erases
// the item and returns whether it was there, the result is how many were.
template <typename Item, typename Check, typename Apply>
absl::StatusOr<uint64_t> WriteBatch(const ObjectHandle& handle, std::span<const Item> items,
                                    Check check, Apply apply) {
  constexpr bool kErases = !std::is_void_v<std::invoke_result_t<Apply, Editor&, const Item&>>;
  return Guard([&] {
    TxnState& state = TxnState::Of(handle);
    std::ranges::for_each(items, check);
    return state.Write([&](Editor& editor) {
      Batch<Item> batch(state, items);
      if constexpr (kErases) batch.Sort();
      uint64_t erased = 0;
      for (const Item& item : batch) {
        if constexpr (kErases) {
          erased += apply(editor, item) ? 1 : 0;
        } else {
          apply(editor, item);
        }
        editor.EndOperation();
      }
      return erased;
    });
  });
}

}  // namespace ortet::internal
