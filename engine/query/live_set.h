// Reads a set of ids whose transaction writes between one id and the next. Streams read ahead, and
// so go stale; this looks each id up just before it gives it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/query/id_filter.h"
#include "engine/query/plan.h"

namespace ortet::query {

template <typename Id>
class LiveSet {
 public:
  // Starts beyond `passed`. Borrows the plan and its list of ids, if it has one.
  LiveSet(Plan& plan, const std::optional<SortedIds<Id>>& list, Direction direction, Id passed);

  // Null at the end. Valid until the next call.
  const Id* Next();

 private:
  enum class Start : bool { kAt, kBeyond };

  struct InDirection {
    template <typename T>
    bool operator()(const T& left, const T& right) const {
      return direction == Direction::kForward ? left < right : right < left;
    }

    Direction direction;
  };

  // Each part has no id before the first that it is listed with, and none at all if it is absent.
  // A removal leaves that true.
  template <typename Part>
  using Hints = std::set<std::pair<Id, Part>, InDirection>;

  struct Node {
    Node(Plan& of, InDirection order) : plan(&of), keys(order), united(order) {}

    Plan* plan;
    std::vector<Node> operands;
    Hints<std::string> keys;  // Of an index.
    Hints<Node*> united;      // Of a union.
  };

  void Build(Node& node);
  void ListKeys(Node& index);

  // The position itself if the search starts at it and it is a member. Otherwise a later id, before
  // which there is no member, or nothing if none is left. Since no node is ever asked about more
  // than the position, none passes over an id that a later write could make a result.
  std::optional<Id> Bound(Node& node, Start start);
  std::optional<Id> BoundOfKey(const ReadIndex& index, const std::string& key, Start start) const;
  std::optional<Id> BoundOfList(Start start) const;
  template <typename Part, typename BoundOfPart>
  std::optional<Id> FirstBound(Hints<Part>& hints, BoundOfPart bound_of);

  const std::optional<SortedIds<Id>>& list_;
  InDirection precedes_;
  Id position_;
  Node root_;
};

}  // namespace ortet::query
