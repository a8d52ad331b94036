#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "ortet/cursor.h"

namespace ortet::internal {

// The items of one batch write: keys, rows or pairs. They are copied only if they have to change.
template <typename Item>
class Batch {
 public:
  explicit Batch(std::span<const Item> items) : items_(items) {}

  std::span<const Item> items() const { return items_; }

  // For items that may be views into the database, which would not outlive the first change.
  void CopyBytes() {
    for (Item& item : Copy()) {
      Own(KeyOf(item));
      if constexpr (std::is_same_v<Item, Row>) Own(item.value);
      if constexpr (std::is_same_v<Item, BytesPair>) Own(item.id);
    }
  }

  // Into the order in which the tree holds them. Puts and adds leave that to the backlog.
  void Sort() {
    const auto order = [](const Item& item) {
      if constexpr (requires { item.id; }) {
        return std::pair(item.key, item.id);
      } else {
        return KeyOf(item);
      }
    };
    if (!std::ranges::is_sorted(items_, {}, order)) std::ranges::sort(Copy(), {}, order);
  }

 private:
  static auto& KeyOf(auto& item) {
    if constexpr (requires { item.key; }) {
      return item.key;
    } else {
      return item;
    }
  }

  std::span<Item> Copy() {
    if (copy_.empty()) copy_.assign_range(items_);
    items_ = copy_;
    return copy_;
  }

  void Own(std::string_view& view) { view = owned_.emplace_back(view); }

  std::span<const Item> items_;
  std::vector<Item> copy_;
  std::deque<std::string> owned_;
};

}  // namespace ortet::internal
