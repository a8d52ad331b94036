// Cursors walk a range of a table or an index in order, in either direction:
//
//   auto rows = table.Scan(ortet::KeyRange::Prefix("user/"));
//   while (rows.Next()) Use(rows.key(), rows.value());
//   return rows.status();
//
// All have Next(), Skip(count) and status(). The accessors need a Next() that returned true. A key
// or id is valid until the cursor moves; a value, as long as one from Get. After a write in the
// same transaction, a cursor continues from its last item, so erasing while iterating skips
// nothing.
//
// Seek repositions a cursor, either way, within its range: the following Next() moves to the
// target or, if that is absent, to the first item beyond it in the cursor's direction.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ortet/detail/handle.h"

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

struct Row {
  std::string_view key;
  std::string_view value;
};

// An index's key with one of its ids.
struct Pair {
  std::string_view key;
  uint64_t id = 0;
};

struct BytesPair {
  std::string_view key;
  std::string_view id;
};

// A table's rows.
class RowCursor : public internal::BatchCursor<Row> {
 public:
  std::string_view key() const { return item().key; }
  std::string_view value() const { return item().value; }

  void Seek(std::string_view key);
};

// The integer ids of one index key.
class IdCursor : public internal::BatchCursor<uint64_t> {
 public:
  uint64_t id() const { return item(); }

  // Cheapest for a target a little ahead; packed blocks in between are not decoded.
  void Seek(uint64_t id);

  // Moves over as many ids as are at hand and returns them, valid until the cursor moves again.
  // Empty at the end or on an error.
  std::span<const uint64_t> NextBatch();

  // For each of the key's ids in [first, first + 64 * bits.size()), sets bit (id - first) % 64 of
  // word (id - first) / 64; dense ids go a word at a time. Leaves a forward cursor as Seek to the
  // end of that window would. After this and the next, id() needs another Next().
  void MarkWindow(uint64_t first, std::span<uint64_t> bits);

  // Moves those of `ids` that the key has to the front, and returns how many they are. Quickest if
  // they are in order. The next Next() is unaffected.
  size_t KeepMembers(std::span<uint64_t> ids);
};

// An index's distinct keys.
class KeyCursor : public internal::BatchCursor<internal::KeyItem> {
 public:
  std::string_view key() const { return item().key; }

  // How many ids the key had when the cursor reached it.
  uint64_t count() const { return item().count; }

  void Seek(std::string_view key);
};

// An index's (key, id) pairs, ordered by key and then by id.
class PairCursor : public internal::BatchCursor<internal::PairItem> {
 public:
  std::string_view key() const { return item().key; }
  uint64_t id() const { return item().id; }                      // With integer ids.
  std::string_view id_bytes() const { return item().id_bytes; }  // With byte-string ids.

  void Seek(std::string_view key, uint64_t id);
  void Seek(std::string_view key, std::string_view id);
};

}  // namespace ortet
