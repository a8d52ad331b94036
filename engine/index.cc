#include "ortet/index.h"

#include "btree/search.h"
#include "engine/access.h"
#include "engine/batch.h"
#include "engine/checks.h"
#include "engine/id_sets.h"
#include "engine/scan/open.h"

namespace ortet {
namespace {

using internal::Editor;
using internal::ObjectHandle;
using internal::Reading;
using internal::SetOf;
using internal::TxnState;
using internal::Writing;

template <typename Id>
absl::StatusOr<bool> ContainsPair(const ObjectHandle& index, std::string_view key, Id id) {
  return Reading(index, [&](TxnState&, const btree::Tree& tree) {
    internal::CheckIdType<Id>(*index.object);
    return SetOf<Id>(*tree.pages, btree::Find(tree, key)).Contains(id);
  });
}

template <typename Id>
absl::StatusOr<uint64_t> RankOfPair(const ObjectHandle& index, std::string_view key, Id id) {
  return Reading(index, [&](TxnState&, const btree::Tree& tree) {
    internal::CheckIdType<Id>(*index.object);
    return internal::PairRank(tree, key, id);
  });
}

template <typename Id>
absl::Status AddPair(const ObjectHandle& index, std::string_view key, Id id) {
  return Writing(index, [&](Editor& editor) {
    CheckPair(*index.object, key, id);
    editor.Add(*index.object, key, id);
  });
}

template <typename Id>
absl::StatusOr<bool> RemovePair(const ObjectHandle& index, std::string_view key, Id id) {
  return Writing(index, [&](Editor& editor) {
    internal::CheckIdType<Id>(*index.object);
    return editor.Remove(*index.object, key, id);
  });
}

template <typename Id>
bool IsAboveAll(btree::Writer& index, std::string_view key, Id id) {
  if (!index.Seek(key)) return index.AtEnd();
  return index.AtLast() && SetOf<Id>(index.store(), index.Value()).AllBelow(id);
}

template <typename Id>
absl::Status AppendPair(const ObjectHandle& index, std::string_view key, Id id) {
  return Writing(index, [&](Editor& editor) {
    CheckPair(*index.object, key, id);
    editor.Edit(*index.object, [&](btree::Writer& writer) {
      if (IsAboveAll(writer, key, id)) return false;
      internal::Refuse("an appended pair must be above every pair in the index");
    });
    editor.Add(*index.object, key, id);
  });
}

template <typename Item>
absl::Status AddPairs(const ObjectHandle& index, std::span<const Item> pairs) {
  const auto check = [&](const Item& pair) { CheckPair(*index.object, pair.key, pair.id); };
  const auto add = [&](Editor& editor, const Item& pair) {
    editor.Add(*index.object, pair.key, pair.id);
  };
  return WriteBatch(index, pairs, check, add).status();
}

template <typename Item>
absl::StatusOr<uint64_t> RemovePairs(const ObjectHandle& index, std::span<const Item> pairs) {
  const auto check = [&](const Item&) { internal::CheckIdType<decltype(Item::id)>(*index.object); };
  const auto remove = [&](Editor& editor, const Item& pair) {
    return editor.Remove(*index.object, pair.key, pair.id);
  };
  return WriteBatch(index, pairs, check, remove);
}

}  // namespace

absl::StatusOr<bool> ReadIndex::Contains(std::string_view key, uint64_t id) const {
  return ContainsPair(handle_, key, id);
}
absl::StatusOr<bool> ReadIndex::Contains(std::string_view key, std::string_view id) const {
  return ContainsPair(handle_, key, id);
}

IdCursor ReadIndex::Ids(std::string_view key, Direction direction) const {
  return internal::OpenIds(handle_, key, direction);
}
KeyCursor ReadIndex::Keys(const KeyRange& range, Direction direction) const {
  return internal::OpenKeys(handle_, range, direction);
}
PairCursor ReadIndex::Scan(const KeyRange& range, Direction direction) const {
  return internal::OpenPairs(handle_, range, direction);
}

absl::StatusOr<uint64_t> ReadIndex::Count(std::string_view key) const {
  return Reading(handle_, [&](TxnState&, const btree::Tree& tree) -> uint64_t {
    const std::string_view ids = btree::Find(tree, key);
    return ids.empty() ? 0 : btree::WeightOf(tree.kind, ids);
  });
}
absl::StatusOr<uint64_t> ReadIndex::CountKeys(const KeyRange& range) const {
  return internal::Total(handle_, range, &btree::Subtree::count);
}
absl::StatusOr<uint64_t> ReadIndex::CountPairs(const KeyRange& range) const {
  return internal::Total(handle_, range, &btree::Subtree::weight);
}

absl::StatusOr<uint64_t> ReadIndex::Rank(std::string_view key) const {
  return CountKeys(KeyRange::Before(key));
}
absl::StatusOr<uint64_t> ReadIndex::Rank(std::string_view key, uint64_t id) const {
  return RankOfPair(handle_, key, id);
}
absl::StatusOr<uint64_t> ReadIndex::Rank(std::string_view key, std::string_view id) const {
  return RankOfPair(handle_, key, id);
}

absl::StatusOr<ObjectInfo> ReadIndex::Describe() const { return internal::Describe(handle_); }

absl::Status WriteIndex::Add(std::string_view key, uint64_t id) {
  return AddPair(handle_, key, id);
}
absl::Status WriteIndex::Add(std::string_view key, std::string_view id) {
  return AddPair(handle_, key, id);
}

absl::StatusOr<bool> WriteIndex::Remove(std::string_view key, uint64_t id) {
  return RemovePair(handle_, key, id);
}
absl::StatusOr<bool> WriteIndex::Remove(std::string_view key, std::string_view id) {
  return RemovePair(handle_, key, id);
}

absl::Status WriteIndex::Append(std::string_view key, uint64_t id) {
  return AppendPair(handle_, key, id);
}
absl::Status WriteIndex::Append(std::string_view key, std::string_view id) {
  return AppendPair(handle_, key, id);
}

absl::Status WriteIndex::AddMany(std::span<const Pair> pairs) { return AddPairs(handle_, pairs); }
absl::Status WriteIndex::AddMany(std::span<const BytesPair> pairs) {
  return AddPairs(handle_, pairs);
}

absl::StatusOr<uint64_t> WriteIndex::RemoveMany(std::span<const Pair> pairs) {
  return RemovePairs(handle_, pairs);
}
absl::StatusOr<uint64_t> WriteIndex::RemoveMany(std::span<const BytesPair> pairs) {
  return RemovePairs(handle_, pairs);
}

absl::StatusOr<uint64_t> WriteIndex::Erase(std::string_view key) {
  return EraseRange(KeyRange::Only(key));
}
absl::StatusOr<uint64_t> WriteIndex::EraseRange(const KeyRange& range) {
  return Writing(handle_,
                 [&](Editor& editor) { return editor.EraseRange(*handle_.object, range); });
}

}  // namespace ortet
