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
  if (pairs.index.Describe().id == ortet::IdType::kInteger) {
    return pairs.Seek(key, forward ? 0 : UINT64_MAX);
  }
  // No byte string is the highest, so ask which one this key has.
  ortet::PairCursor first = pairs.index.Pairs(ortet::KeyRange::Only(key), pairs.direction);
  pairs.Seek(key, first.Next() ? first.id_bytes() : "");
  CheckCursor(first);
}

template <typename Action>
int Move(ortet_cursor* cursor, Action action) {
  return Call([&] {
    std::visit(
        [&](auto& items) {
          action(items);
          CheckCursor(items);
        },
        Given(cursor)->cursor);
  });
}

}  // namespace

int ortet_table_get(const ortet_table* table, ortet_bytes key, ortet_bytes* value) {
  return Call([&] {
    const std::string_view found = Given(table)->Get(View(key));
    *Given(value) = ToC(found);
    return found.data() != nullptr;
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
      Given(table)->GetMany({views.data(), size}, {found.data(), size});
      std::ranges::transform(std::span(found).first(size), Given(values) + done,
                             [](const auto& value) { return value ? ToC(*value) : ortet_bytes{}; });
    }
  });
}

int ortet_table_put(ortet_table* table, ortet_bytes key, ortet_bytes value) {
  return Call([&] { Given(table)->Apply(Change::Put(View(key), View(value))); });
}

int ortet_table_erase(ortet_table* table, ortet_bytes key) {
  return Call([&] { return Given(table)->Apply(Change::Erase(View(key))) != 0; });
}

int ortet_table_count(const ortet_table* table, const ortet_range* range, uint64_t* rows) {
  return Call([&] { *Given(rows) = Given(table)->Count(RangeOf(range)); });
}

int ortet_table_scan(const ortet_table* table, const ortet_range* range, bool backward,
                     ortet_cursor** cursor) {
  return Create(cursor, [&] { return Given(table)->Rows(RangeOf(range), DirectionOf(backward)); });
}

void ortet_table_free(ortet_table* table) { delete table; }

int ortet_index_add(ortet_index* index, ortet_bytes key, uint64_t id) {
  return Call([&] { Given(index)->Apply(Change::Add(View(key), id)); });
}

int ortet_index_remove(ortet_index* index, ortet_bytes key, uint64_t id) {
  return Call([&] { return Given(index)->Apply(Change::Remove(View(key), id)) != 0; });
}

int ortet_index_contains(const ortet_index* index, ortet_bytes key, uint64_t id) {
  return Call([&] { return Given(index)->Contains(View(key), id); });
}

int ortet_index_add_bytes(ortet_index* index, ortet_bytes key, ortet_bytes id) {
  return Call([&] { Given(index)->Apply(Change::Add(View(key), View(id))); });
}

int ortet_index_remove_bytes(ortet_index* index, ortet_bytes key, ortet_bytes id) {
  return Call([&] { return Given(index)->Apply(Change::Remove(View(key), View(id))) != 0; });
}

int ortet_index_contains_bytes(const ortet_index* index, ortet_bytes key, ortet_bytes id) {
  return Call([&] { return Given(index)->Contains(View(key), View(id)); });
}

int ortet_index_count(const ortet_index* index, const ortet_range* range, uint64_t* pairs) {
  return Call([&] { *Given(pairs) = Given(index)->Count(RangeOf(range)); });
}

int ortet_index_scan(const ortet_index* index, const ortet_range* range, bool backward,
                     ortet_cursor** cursor) {
  return Create(cursor, [&] {
    const ortet::Direction direction = DirectionOf(backward);
    return Pairs{Given(index)->Pairs(RangeOf(range), direction), *index, direction};
  });
}

int ortet_index_keys(const ortet_index* index, const ortet_range* range, bool backward,
                     ortet_cursor** cursor) {
  return Create(cursor, [&] { return Given(index)->Keys(RangeOf(range), DirectionOf(backward)); });
}

void ortet_index_free(ortet_index* index) { delete index; }

int ortet_cursor_next(ortet_cursor* cursor, ortet_item* item) {
  return Call([&] {
    return std::visit(
        [&next = *Given(item)](auto& items) {
          if (!items.Next()) {
            CheckCursor(items);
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
