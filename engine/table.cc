#include "ortet/table.h"

#include "btree/search.h"
#include "engine/access.h"
#include "engine/batch.h"
#include "engine/checks.h"
#include "engine/scan/open.h"

namespace ortet {

using internal::Editor;
using internal::Reading;
using internal::TxnState;
using internal::Writing;

absl::StatusOr<std::optional<std::string_view>> ReadTable::Get(std::string_view key) const {
  std::string_view value;
  try {
    TxnState& state = TxnState::Of(handle_);
    value = btree::Find(state.TreeOf(*handle_.object), key);
    if (value.data() == nullptr) return std::nullopt;
    value = state.Lend(value);
  } catch (...) {
    return TxnState::CaughtStatusIn(handle_.txn);
  }
  return absl::StatusOr<std::optional<std::string_view>>(absl::in_place, value);
}

absl::Status ReadTable::GetMany(std::span<const std::string_view> keys,
                                std::span<std::optional<std::string_view>> values) const {
  return Reading(handle_, [&](TxnState& state, const btree::Tree& tree) {
    if (keys.size() != values.size()) internal::Refuse("GetMany needs as many values as keys");
    btree::FindMany(tree, keys, values);
    if (!state.tracks_views()) return;
    for (auto& value : values) {
      if (value) value = state.Lend(*value);
    }
  });
}

RowCursor ReadTable::Scan(const KeyRange& range, Direction direction) const {
  return internal::OpenRows(handle_, range, direction);
}

absl::StatusOr<uint64_t> ReadTable::Count(const KeyRange& range) const {
  return internal::Total(handle_, range, &btree::Subtree::count);
}

absl::StatusOr<uint64_t> ReadTable::Rank(std::string_view key) const {
  return Count(KeyRange::Before(key));
}

absl::StatusOr<ObjectInfo> ReadTable::Describe() const { return internal::Describe(handle_); }

absl::Status WriteTable::Put(std::string_view key, std::string_view value) {
  return Writing(handle_, [&](Editor& editor) {
    CheckRow(*handle_.object, key, value);
    editor.Put(*handle_.object, key, value);
  });
}

absl::StatusOr<bool> WriteTable::Erase(std::string_view key) {
  return Writing(handle_, [&](Editor& editor) { return editor.Erase(*handle_.object, key); });
}

absl::Status WriteTable::Append(std::string_view key, std::string_view value) {
  return Writing(handle_, [&](Editor& editor) {
    CheckRow(*handle_.object, key, value);
    if (!editor.Append(*handle_.object, key, value)) {
      internal::Refuse("an appended key must be above every key in the table");
    }
  });
}

absl::Status WriteTable::PutMany(std::span<const Row> rows) {
  const auto check = [&](const Row& row) { CheckRow(*handle_.object, row.key, row.value); };
  const auto put = [&](Editor& editor, const Row& row) {
    editor.Put(*handle_.object, row.key, row.value);
  };
  return WriteBatch(handle_, rows, check, put).status();
}

absl::StatusOr<uint64_t> WriteTable::EraseMany(std::span<const std::string_view> keys) {
  return WriteBatch(
      handle_, keys, [](std::string_view) {},
      [&](Editor& editor, std::string_view key) { return editor.Erase(*handle_.object, key); });
}

absl::StatusOr<uint64_t> WriteTable::EraseRange(const KeyRange& range) {
  return Writing(handle_,
                 [&](Editor& editor) { return editor.EraseRange(*handle_.object, range); });
}

}  // namespace ortet
