#include "ortet/table.h"

#include "engine/object/object.h"

namespace ortet {

using internal::Change;
using internal::Guard;
using internal::Object;

// Without Guard, whose result would be built twice.
absl::StatusOr<std::optional<std::string_view>> ReadTable::Get(std::string_view key) const try {
  const std::string_view value = Object(handle_).Get(key);
  if (value.data() == nullptr) return std::nullopt;
  return absl::StatusOr<std::optional<std::string_view>>(absl::in_place, value);
} catch (...) {
  return internal::CaughtError().status();
}

absl::Status ReadTable::GetMany(std::span<const std::string_view> keys,
                                std::span<std::optional<std::string_view>> values) const {
  return Guard([&] { Object(handle_).GetMany(keys, values); });
}

RowCursor ReadTable::Scan(const KeyRange& range, Direction direction) const {
  return Object(handle_).Rows(range, direction);
}

absl::StatusOr<uint64_t> ReadTable::Count(const KeyRange& range) const {
  return Guard([&] { return Object(handle_).CountKeys(range); });
}

absl::StatusOr<uint64_t> ReadTable::Rank(std::string_view key) const {
  return Count(KeyRange::Before(key));
}

absl::StatusOr<ObjectInfo> ReadTable::Describe() const {
  return Guard([&] { return Object(handle_).Describe(); });
}

absl::Status WriteTable::Put(std::string_view key, std::string_view value) {
  return Guard([&] { Object(handle_).Apply(Change::Put(key, value)); });
}

absl::StatusOr<bool> WriteTable::Erase(std::string_view key) {
  return Guard([&] { return Object(handle_).Apply(Change::Erase(key)) != 0; });
}

absl::Status WriteTable::Append(std::string_view key, std::string_view value) {
  return Guard([&] { Object(handle_).Append(Change::Put(key, value)); });
}

absl::Status WriteTable::PutMany(std::span<const Row> rows) {
  const auto put = [](const Row& row) { return Change::Put(row.key, row.value); };
  return Guard([&] { Object(handle_).ApplyAll(rows, put); });
}

absl::StatusOr<uint64_t> WriteTable::EraseMany(std::span<const std::string_view> keys) {
  const auto erase = [](std::string_view key) { return Change::Erase(key); };
  return Guard([&] { return Object(handle_).ApplyAll(keys, erase); });
}

absl::StatusOr<uint64_t> WriteTable::EraseRange(const KeyRange& range) {
  return Guard([&] { return Object(handle_).Apply(Change::EraseRange(range)); });
}

}  // namespace ortet
