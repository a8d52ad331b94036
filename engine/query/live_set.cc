#include "engine/query/live_set.h"

#include <cstdint>
#include <type_traits>

namespace ortet::query {

template <typename Id>
LiveSet<Id>::LiveSet(Plan& plan, const std::optional<SortedIds<Id>>& list, Direction direction,
                     Id passed)
    : list_(list), precedes_{direction}, position_(std::move(passed)), root_(plan, precedes_) {
  Build(root_);
}

template <typename Id>
void LiveSet<Id>::Build(Node& node) {
  if (node.plan->kind == Plan::Kind::kIndex) return ListKeys(node);
  node.operands.reserve(node.plan->operands.size());
  for (Plan& plan : node.plan->operands) {
    Node& operand = node.operands.emplace_back(plan, precedes_);
    Build(operand);
    if (node.plan->kind == Plan::Kind::kUnion) node.united.emplace(position_, &operand);
  }
}

template <typename Id>
[[gnu::noinline]] void LiveSet<Id>::ListKeys(Node& index) {
  index.plan->selection->ForEachKey(*index.plan->expression->index, [&](const KeyCursor& key) {
    index.keys.emplace(position_, key.key());
  });
}

template <typename Id>
const Id* LiveSet<Id>::Next() {
  std::optional<Id> bound = Bound(root_, Start::kBeyond);
  while (bound && *bound != position_) {
    position_ = *std::move(bound);
    bound = Bound(root_, Start::kAt);
  }
  return bound ? &position_ : nullptr;
}

template <typename Id>
std::optional<Id> LiveSet<Id>::Bound(Node& node, Start start) {
  switch (node.plan->kind) {
    case Plan::Kind::kIndex:
      return FirstBound(node.keys, [&](const std::string& key) {
        return BoundOfKey(*node.plan->expression->index, key, start);
      });
    case Plan::Kind::kList:
      return BoundOfList(start);
    case Plan::Kind::kUnion:
      return FirstBound(node.united, [&](Node* operand) { return Bound(*operand, start); });
    case Plan::Kind::kIntersection:
      for (Node& operand : node.operands) {
        if (std::optional<Id> bound = Bound(operand, start); bound != position_) return bound;
      }
      return position_;
  }
  std::unreachable();
}

template <typename Id>
[[gnu::noinline]] std::optional<Id> LiveSet<Id>::BoundOfKey(const ReadIndex& index,
                                                            const std::string& key,
                                                            Start start) const {
  const auto first = [&](auto& cursor, auto id_of) -> std::optional<Id> {
    while (cursor.Next()) {
      if (start == Start::kAt || (cursor.*id_of)() != position_) return Id((cursor.*id_of)());
    }
    Must(cursor.status());
    return std::nullopt;
  };
  if constexpr (std::is_same_v<Id, uint64_t>) {
    IdCursor ids = index.Ids(key, precedes_.direction);
    ids.Seek(position_);
    return first(ids, &IdCursor::id);
  } else {
    PairCursor pairs = index.Scan(KeyRange::Only(key), precedes_.direction);
    pairs.Seek(key, position_);
    return first(pairs, &PairCursor::id_bytes);
  }
}

template <typename Id>
std::optional<Id> LiveSet<Id>::BoundOfList(Start start) const {
  if (start == Start::kAt && list_->Contains(position_)) return position_;
  const Id* const next = list_->Beyond(position_, precedes_.direction);
  return next != nullptr ? std::optional(*next) : std::nullopt;
}

template <typename Id>
template <typename Part, typename BoundOfPart>
std::optional<Id> LiveSet<Id>::FirstBound(Hints<Part>& hints, BoundOfPart bound_of) {
  while (!hints.empty()) {
    if (precedes_(position_, hints.begin()->first)) return hints.begin()->first;
    auto hint = hints.extract(hints.begin());
    std::optional<Id> bound = bound_of(hint.value().second);
    if (!bound) continue;
    hint.value().first = *bound;
    hints.insert(std::move(hint));
    if (*bound == position_) return bound;
  }
  return std::nullopt;
}

template class LiveSet<uint64_t>;
template class LiveSet<std::string>;

}  // namespace ortet::query
