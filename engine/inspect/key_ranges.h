#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "ortet/cursor.h"

namespace ortet::internal {

// A set of keys, as ranges that do not overlap.
class KeyRanges {
 public:
  bool empty() const { return ends_.empty(); }

  bool Contains(std::string_view key) const {
    const auto next = ends_.upper_bound(key);
    if (next == ends_.begin()) return false;
    const std::optional<std::string>& end = std::prev(next)->second;
    return !end || key < *end;
  }

  void Add(const KeyRange& range) {
    if (range.empty()) return;
    Remove(range);
    ends_.emplace(range.begin, range.end);
  }

  void Remove(const KeyRange& range) {
    if (range.empty()) return;
    SplitAt(range.begin);
    if (range.end) SplitAt(*range.end);
    ends_.erase(ends_.lower_bound(range.begin),
                range.end ? ends_.lower_bound(*range.end) : ends_.end());
  }

 private:
  void SplitAt(const std::string& key) {
    if (!Contains(key) || ends_.contains(key)) return;
    auto& end = std::prev(ends_.upper_bound(key))->second;
    ends_.emplace(key, std::exchange(end, key));
  }

  std::map<std::string, std::optional<std::string>, std::less<>> ends_;  // By begin.
};

}  // namespace ortet::internal
