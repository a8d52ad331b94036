// Reads a set of ids whose transaction writes between one id and the next. Streams read ahead, and
// so go stale; this looks each id up just before it gives it, and hears of the pairs that are
// added.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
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
  LiveSet(const LiveSet&) = delete;
  LiveSet& operator=(const LiveSet&) = delete;

  // Whether it has lost track of the writes, so that a new one must take over.
  bool stale() const { return stale_; }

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
    Node(Plan& of, Node* within, InDirection order)
        : plan(&of), parent(within), keys(order), united(order) {}

    Plan* plan;
    Node* parent;
    std::vector<Node> operands;
    Hints<std::string> keys;  // Of an index.
    Hints<Node*> united;      // Of a union.
  };

  class Watcher;

  void Build(Node& node);
  void OpenIndex(Node& index);
  void NoteAdded(Node& index, std::string_view key, const Id& id);

  // The position itself if the search starts at it and it is a member. Otherwise a later id, before
  // which there is no member, or nothing if none is left. Since no node is ever asked about more
  // than the position, none passes over an id that a later write could make a result.
  std::optional<Id> Bound(Node& node, Start start);
  std::optional<Id> BoundOfKey(const Object& index, const std::string& key, Start start) const;
  std::optional<Id> BoundOfList(Start start) const;
  template <typename Part, typename BoundOfPart>
  std::optional<Id> FirstBound(Hints<Part>& hints, BoundOfPart bound_of);

  const std::optional<SortedIds<Id>>& list_;
  InDirection precedes_;
  Id position_;
  Node root_;
  std::map<const internal::OpenObject*, std::shared_ptr<Watcher>> watchers_;
  // How many more hints may be added. It starts above the number that listing the keys again would
  // make, so that both memory and the average cost of an add stay bounded.
  size_t spare_hints_ = 1024;
  bool stale_ = false;
};

}  // namespace ortet::query
