#include "engine/query/live_set.h"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "engine/txn/index_watcher.h"
#include "engine/txn/txn_state.h"

namespace ortet::query {

template <typename Id>
class LiveSet<Id>::Watcher final : public internal::IndexWatcher {
 public:
  explicit Watcher(LiveSet& set) : set_(set) {}

  void Serve(Node& index) { nodes_.push_back(&index); }
  void OnRead() { first_unread_savepoint_ = SIZE_MAX; }

  void OnAdd(const internal::Change& add) override {
    const Id id(std::get<internal::IdView<Id>>(std::pair(add.number, add.bytes)));
    if (set_.stale_ || !set_.precedes_(set_.position_, id)) return;
    for (Node* index : nodes_) set_.NoteAdded(*index, add.key, id);
  }

  void OnSavepoint(size_t savepoint) override {
    first_unread_savepoint_ = std::min(first_unread_savepoint_, savepoint);
  }

  // It may bring back pairs that a read has found absent.
  void OnRollBack(size_t savepoint) override {
    if (savepoint < first_unread_savepoint_) set_.stale_ = true;
  }

 private:
  LiveSet& set_;
  std::vector<Node*> nodes_;
  size_t first_unread_savepoint_ = SIZE_MAX;  // This and deeper ones were set since the last read.
};

template <typename Id>
LiveSet<Id>::LiveSet(Plan& plan, const std::optional<SortedIds<Id>>& list, Direction direction,
                     Id passed)
    : list_(list),
      precedes_{direction},
      position_(std::move(passed)),
      root_(plan, nullptr, precedes_) {
  Build(root_);
}

template <typename Id>
void LiveSet<Id>::Build(Node& node) {
  if (node.plan->kind == Plan::Kind::kIndex) return OpenIndex(node);
  node.operands.reserve(node.plan->operands.size());
  for (Plan& plan : node.plan->operands) {
    Node& operand = node.operands.emplace_back(plan, &node, precedes_);
    Build(operand);
    if (node.plan->kind == Plan::Kind::kUnion) node.united.emplace(position_, &operand);
  }
}

template <typename Id>
[[gnu::noinline]] void LiveSet<Id>::OpenIndex(Node& index) {
  Selection& selection = *index.plan->selection;
  selection.ForEachKey([&](const KeyCursor& key) { index.keys.emplace(position_, key.key()); });
  spare_hints_ += 1 + selection.ranges().size() + index.keys.size();

  internal::TxnState& txn = internal::TxnState::Of(selection.source().handle());
  if (!txn.writes()) return;
  std::shared_ptr<Watcher>& watcher = watchers_[selection.source().handle().object];
  if (!watcher) {
    watcher = std::make_shared<Watcher>(*this);
    txn.write_state().editor.watchers().Add(*selection.source().handle().object, watcher);
  }
  watcher->Serve(index);
}

template <typename Id>
void LiveSet<Id>::NoteAdded(Node& index, std::string_view key, const Id& id) {
  if (!index.plan->selection->Contains(key)) return;
  if (spare_hints_ == 0) {
    stale_ = true;
    return;
  }
  --spare_hints_;
  index.keys.emplace(id, key);
  for (Node* node = &index; node->parent != nullptr; node = node->parent) {
    if (node->parent->plan->kind == Plan::Kind::kUnion) node->parent->united.emplace(id, node);
  }
}

template <typename Id>
const Id* LiveSet<Id>::Next() {
  for (const auto& [index, watcher] : watchers_) watcher->OnRead();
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
[[gnu::noinline]] std::optional<Id> LiveSet<Id>::BoundOfKey(const Object& index,
                                                            const std::string& key,
                                                            Start start) const {
  const auto first = [&](auto& cursor, auto id_of) -> std::optional<Id> {
    while (cursor.Next()) {
      if (start == Start::kAt || (cursor.*id_of)() != position_) return Id((cursor.*id_of)());
    }
    CheckCursor(cursor);
    return std::nullopt;
  };
  if constexpr (std::is_same_v<Id, uint64_t>) {
    IdCursor ids = index.Ids(key, precedes_.direction);
    ids.Seek(position_);
    return first(ids, &IdCursor::id);
  } else {
    PairCursor pairs = index.Pairs(KeyRange::Only(key), precedes_.direction);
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
