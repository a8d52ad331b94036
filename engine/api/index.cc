#include "ortet/index.h"

#include "engine/object/object.h"

namespace ortet {

using internal::Change;
using internal::Guard;
using internal::Object;

constexpr auto kAddPair = [](const auto& pair) { return Change::Add(pair.key, pair.id); };
constexpr auto kRemovePair = [](const auto& pair) { return Change::Remove(pair.key, pair.id); };

absl::StatusOr<bool> ReadIndex::Contains(std::string_view key, uint64_t id) const {
  return Guard([&] { return Object(handle_).Contains(key, id); });
}
absl::StatusOr<bool> ReadIndex::Contains(std::string_view key, std::string_view id) const {
  return Guard([&] { return Object(handle_).Contains(key, id); });
}

IdCursor ReadIndex::Ids(std::string_view key, Direction direction) const {
  return Object(handle_).Ids(key, direction);
}
KeyCursor ReadIndex::Keys(const KeyRange& range, Direction direction) const {
  return Object(handle_).Keys(range, direction);
}
PairCursor ReadIndex::Scan(const KeyRange& range, Direction direction) const {
  return Object(handle_).Pairs(range, direction);
}

absl::StatusOr<uint64_t> ReadIndex::Count(std::string_view key) const {
  return Guard([&] { return Object(handle_).CountIds(key); });
}
absl::StatusOr<uint64_t> ReadIndex::CountKeys(const KeyRange& range) const {
  return Guard([&] { return Object(handle_).CountKeys(range); });
}
absl::StatusOr<uint64_t> ReadIndex::CountPairs(const KeyRange& range) const {
  return Guard([&] { return Object(handle_).Count(range); });
}

absl::StatusOr<uint64_t> ReadIndex::Rank(std::string_view key) const {
  return CountKeys(KeyRange::Before(key));
}
absl::StatusOr<uint64_t> ReadIndex::Rank(std::string_view key, uint64_t id) const {
  return Guard([&] { return Object(handle_).Rank(key, id); });
}
absl::StatusOr<uint64_t> ReadIndex::Rank(std::string_view key, std::string_view id) const {
  return Guard([&] { return Object(handle_).Rank(key, id); });
}

absl::StatusOr<ObjectInfo> ReadIndex::Describe() const {
  return Guard([&] { return Object(handle_).Describe(); });
}

absl::Status WriteIndex::Add(std::string_view key, uint64_t id) {
  return Guard([&] { Object(handle_).Apply(Change::Add(key, id)); });
}
absl::Status WriteIndex::Add(std::string_view key, std::string_view id) {
  return Guard([&] { Object(handle_).Apply(Change::Add(key, id)); });
}

absl::StatusOr<bool> WriteIndex::Remove(std::string_view key, uint64_t id) {
  return Guard([&] { return Object(handle_).Apply(Change::Remove(key, id)) != 0; });
}
absl::StatusOr<bool> WriteIndex::Remove(std::string_view key, std::string_view id) {
  return Guard([&] { return Object(handle_).Apply(Change::Remove(key, id)) != 0; });
}

absl::Status WriteIndex::Append(std::string_view key, uint64_t id) {
  return Guard([&] { Object(handle_).Append(Change::Add(key, id)); });
}
absl::Status WriteIndex::Append(std::string_view key, std::string_view id) {
  return Guard([&] { Object(handle_).Append(Change::Add(key, id)); });
}

absl::Status WriteIndex::AddMany(std::span<const Pair> pairs) {
  return Guard([&] { Object(handle_).ApplyAll(pairs, kAddPair); });
}
absl::Status WriteIndex::AddMany(std::span<const BytesPair> pairs) {
  return Guard([&] { Object(handle_).ApplyAll(pairs, kAddPair); });
}

absl::StatusOr<uint64_t> WriteIndex::RemoveMany(std::span<const Pair> pairs) {
  return Guard([&] { return Object(handle_).ApplyAll(pairs, kRemovePair); });
}
absl::StatusOr<uint64_t> WriteIndex::RemoveMany(std::span<const BytesPair> pairs) {
  return Guard([&] { return Object(handle_).ApplyAll(pairs, kRemovePair); });
}

absl::StatusOr<uint64_t> WriteIndex::Erase(std::string_view key) {
  return EraseRange(KeyRange::Only(key));
}
absl::StatusOr<uint64_t> WriteIndex::EraseRange(const KeyRange& range) {
  return Guard([&] { return Object(handle_).Apply(Change::EraseRange(range)); });
}

}  // namespace ortet
