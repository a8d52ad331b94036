// Tables, indexes and cursors.
#include <algorithm>
#include <array>
#include <span>

#include "engine/c_api/handles.h"

using namespace ortet::c_api;

namespace {

ortet_item ItemOf(const ortet::RowCursor& row) { return {ToC(row.key()), ToC(row.value()), 0}; }
ortet_item ItemOf(const ortet::KeyCursor& key) { return {ToC(key.key()), {}, key.count()}; }
ortet_item ItemOf(const Pairs& pair) { return {ToC(pair.key()), ToC(pair.id_bytes()), pair.id()}; }

void Seek(auto& cursor, std::string_view key) { cursor.Seek(key); }

void Seek(Pairs& pairs, std::string_view key) {
  const bool forward = pairs.direction == ortet::Direction::kForward;
  if (Must(pairs.index.Describe()).id == ortet::IdType::kInteger) {
    return pairs.Seek(key, forward ? 0 : UINT64_MAX);
  }
  // No byte string is the highest, so ask which one this key has.
  ortet::PairCursor first = pairs.index.Scan(ortet::KeyRange::Only(key), pairs.direction);
  pairs.Seek(key, first.Next() ? first.id_bytes() : "");
  Must(first.status());
}

template <typename Action>
int Move(ortet_cursor* cursor, Action action) {
  return Call([&] {
    std::visit(
        [&](auto& items) {
          action(items);
          Must(items.status());
        },
        Given(cursor)->cursor);
  });
}

}  // namespace

int ortet_table_get(const ortet_table* table, ortet_bytes key, ortet_bytes* value) {
  return Call([&] {
    // Read in place: copying what Get has just stored, in wider pieces, would stall.
    const auto found = Given(table)->read.Get(View(key));
    Must(found.status());
    *Given(value) = found->has_value() ? ToC(**found) : ortet_bytes{};
    return found->has_value();
  });
}

int ortet_table_get_many(const ortet_table* table, const ortet_bytes* keys, size_t count,
                         ortet_bytes* values) {
  return Call([&] {
    constexpr size_t kBatch = 64;
    std::array<std::string_view, kBatch> views;
    std::array<std::optional<std::string_view>, kBatch> found;
    for (size_t done = 0; done < count; done += kBatch) {
      const size_t size = std::min(kBatch, count - done);
      std::ranges::transform(std::span(Given(keys) + done, size), views.begin(), View);
      Must(Given(table)->read.GetMany({views.data(), size}, {found.data(), size}));
      std::ranges::transform(std::span(found).first(size), Given(values) + done,
                             [](const auto& value) { return value ? ToC(*value) : ortet_bytes{}; });
    }
  });
}

int ortet_table_put(ortet_table* table, ortet_bytes key, ortet_bytes value) {
  return Call([&] { Must(Given(table)->write().Put(View(key), View(value))); });
}

int ortet_table_erase(ortet_table* table, ortet_bytes key) {
  return Call([&] { return Must(Given(table)->write().Erase(View(key))); });
}

int ortet_table_count(const ortet_table* table, const ortet_range* range, uint64_t* rows) {
  return Call([&] { *Given(rows) = Must(Given(table)->read.Count(RangeOf(range))); });
}

int ortet_table_scan(const ortet_table* table, const ortet_range* range, bool backward,
                     ortet_cursor** cursor) {
  return Create(cursor,
                [&] { return Given(table)->read.Scan(RangeOf(range), DirectionOf(backward)); });
}

void ortet_table_free(ortet_table* table) { delete table; }

int ortet_index_add(ortet_index* index, ortet_bytes key, uint64_t id) {
  return Call([&] { Must(Given(index)->write().Add(View(key), id)); });
}

int ortet_index_remove(ortet_index* index, ortet_bytes key, uint64_t id) {
  return Call([&] { return Must(Given(index)->write().Remove(View(key), id)); });
}

int ortet_index_contains(const ortet_index* index, ortet_bytes key, uint64_t id) {
  return Call([&] { return Must(Given(index)->read.Contains(View(key), id)); });
}

int ortet_index_add_bytes(ortet_index* index, ortet_bytes key, ortet_bytes id) {
  return Call([&] { Must(Given(index)->write().Add(View(key), View(id))); });
}

int ortet_index_remove_bytes(ortet_index* index, ortet_bytes key, ortet_bytes id) {
  return Call([&] { return Must(Given(index)->write().Remove(View(key), View(id))); });
}

int ortet_index_contains_bytes(const ortet_index* index, ortet_bytes key, ortet_bytes id) {
  return Call([&] { return Must(Given(index)->read.Contains(View(key), View(id))); });
}

int ortet_index_count(const ortet_index* index, const ortet_range* range, uint64_t* pairs) {
  return Call([&] { *Given(pairs) = Must(Given(index)->read.CountPairs(RangeOf(range))); });
}

int ortet_index_scan(const ortet_index* index, const ortet_range* range, bool backward,
                     ortet_cursor** cursor) {
  return Create(cursor, [&] {
    const ortet::ReadIndex& read = Given(index)->read;
    const ortet::Direction direction = DirectionOf(backward);
    return Pairs{read.Scan(RangeOf(range), direction), read, direction};
  });
}

int ortet_index_keys(const ortet_index* index, const ortet_range* range, bool backward,
                     ortet_cursor** cursor) {
  return Create(cursor,
                [&] { return Given(index)->read.Keys(RangeOf(range), DirectionOf(backward)); });
}

void ortet_index_free(ortet_index* index) { delete index; }

int ortet_cursor_next(ortet_cursor* cursor, ortet_item* item) {
  return Call([&] {
    return std::visit(
        [&next = *Given(item)](auto& items) {
          if (!items.Next()) {
            Must(items.status());
            return false;
          }
          next = ItemOf(items);
          return true;
        },
        Given(cursor)->cursor);
  });
}

int ortet_cursor_seek(ortet_cursor* cursor, ortet_bytes key) {
  return Move(cursor, [&](auto& items) { Seek(items, View(key)); });
}

int ortet_cursor_skip(ortet_cursor* cursor, uint64_t count) {
  return Move(cursor, [&](auto& items) { items.Skip(count); });
}

void ortet_cursor_free(ortet_cursor* cursor) { delete cursor; }
