#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ortet {

// The keys from `begin` up to, but not including, `end`, compared as unsigned bytes. It owns its
// bytes. The default holds every key; one whose end is not above its begin holds none.
struct KeyRange {
  std::string begin;
  std::optional<std::string> end;  // Unset: no upper bound.

  static KeyRange From(std::string_view key) { return {std::string(key), std::nullopt}; }
  static KeyRange Before(std::string_view key) { return {{}, std::string(key)}; }
  static KeyRange Between(std::string_view low, std::string_view high) {
    return {std::string(low), std::string(high)};
  }
  static KeyRange After(std::string_view key) { return {std::string(key) + '\0', std::nullopt}; }
  static KeyRange Only(std::string_view key) { return {std::string(key), std::string(key) + '\0'}; }

  // The keys that start with these bytes.
  static KeyRange Prefix(std::string_view prefix);

  // The tuple keys whose leading columns are these encoded ones. Prefix would be wrong: the bytes
  // of ("a") are a prefix of those of ("a\0b").
  static KeyRange TuplePrefix(std::string_view columns) {
    return {std::string(columns), std::string(columns) + '\xFF'};
  }

  // The keys in both ranges.
  KeyRange Intersect(const KeyRange& other) const;

  bool empty() const { return end && *end <= begin; }
  bool Contains(std::string_view key) const { return key >= begin && (!end || key < *end); }

  friend bool operator==(const KeyRange&, const KeyRange&) = default;
};

enum class Direction : bool { kForward, kBackward };

}  // namespace ortet
