// What every query can do. A query is a value that reads nothing until it is run, and may be run
// any number of times while its transaction lasts.
//
//   for (const auto& row : query) {
//     if (!row.ok()) return row.status();
//     Use(row->key, row->value);
//   }
//
// As a range it yields absl::StatusOr<Item>: an error is one last element, so it cannot pass for
// the end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ortet/query_run.h"
#include "ortet/status_macros.h"

namespace ortet {
namespace internal {

// A visitor returns nothing, or a status.
template <typename Visit, typename... Arguments>
absl::Status CallVisitor(Visit& visit, const Arguments&... arguments) {
  if constexpr (std::is_void_v<decltype(visit(arguments...))>) {
    visit(arguments...);
    return absl::OkStatus();
  } else {
    return StatusOf(visit(arguments...));
  }
}

}  // namespace internal

// `Query` is the derived class, whose Read makes an Item of the run's current result.
template <typename Query, typename Run, typename Item>
class Results {
  using Id = typename Run::Id;

 public:
  // Each of these returns a new query. In whatever order they are called, the offset applies after
  // the filters, and the limit after the offset. Filters add up; an offset or a limit replaces an
  // earlier one.
  [[nodiscard]] Query Reverse() const& { return Copy().Reverse(); }
  [[nodiscard]] Query Reverse() && {
    spec_.slice.direction = Direction::kBackward;
    return Move();
  }

  [[nodiscard]] Query Offset(uint64_t count) const& { return Copy().Offset(count); }
  [[nodiscard]] Query Offset(uint64_t count) && {
    spec_.slice.offset = count;
    return Move();
  }

  [[nodiscard]] Query Limit(uint64_t count) const& { return Copy().Limit(count); }
  [[nodiscard]] Query Limit(uint64_t count) && {
    spec_.slice.limit = count;
    return Move();
  }

  // Keeps only results with one of these ids, given in any order; with none, nothing. A table's
  // ids are the last column of its key.
  [[nodiscard]] Query Among(std::vector<Id> ids) const& { return Copy().Among(std::move(ids)); }
  [[nodiscard]] Query Among(std::vector<Id> ids) && {
    if (spec_.slice.among) {
      std::vector<Id> earlier = *spec_.slice.among;
      std::sort(earlier.begin(), earlier.end());
      std::erase_if(ids, [&](const Id& id) {
        return !std::binary_search(earlier.begin(), earlier.end(), id);
      });
    }
    spec_.slice.among = std::make_shared<const std::vector<Id>>(std::move(ids));
    return Move();
  }

  // How many results there are. Counting ranges of keys reads no rows.
  absl::StatusOr<uint64_t> Count() const { return Run::Count(spec_); }

  // How the query would run, with the counts that decide it: a line for each step.
  absl::StatusOr<std::string> Explain() const { return Run::Explain(spec_); }

  // Calls `visit` with each Item. If it returns an absl::Status, an error stops the query.
  template <typename Visit>
  absl::Status ForEach(Visit visit) const {
    Run run(spec_);
    for (Item item{}; run.Next();) {
      ORTET_RETURN_IF_ERROR(Query::Read(run, item));
      ORTET_RETURN_IF_ERROR(internal::CallVisitor(visit, item));
    }
    return run.status();
  }

  // Not for raw keys, which are views that last only until the next result.
  absl::StatusOr<std::vector<Item>> ToVector() const
    requires(Query::kOwnsItems)
  {
    std::vector<Item> items;
    ORTET_RETURN_IF_ERROR(ForEach([&](const Item& item) { items.push_back(item); }));
    return items;
  }

  absl::StatusOr<std::optional<Item>> First() const
    requires(Query::kOwnsItems)
  {
    const Iterator first = begin();
    if (first == end()) return std::optional<Item>();
    if (!first->ok()) return first->status();
    return std::optional<Item>(**first);
  }

  class Iterator {
   public:
    using value_type = absl::StatusOr<Item>;
    using difference_type = std::ptrdiff_t;

    const value_type& operator*() const& { return item_; }
    value_type operator*() const&& { return item_; }
    const value_type* operator->() const { return &item_; }
    bool operator==(std::default_sentinel_t) const { return ended_; }

    void operator++(int) { ++*this; }
    Iterator& operator++() {
      if (item_.ok() && run_.Next()) [[likely]] {
        if (absl::Status status = Query::Read(run_, *item_); !status.ok()) item_ = status;
      } else if (item_.ok() && !run_.status().ok()) {
        item_ = run_.status();
      } else {
        ended_ = true;
      }
      return *this;
    }

   private:
    friend class Results;

    explicit Iterator(const typename Run::Spec& spec) : run_(spec) { ++*this; }

    Run run_;
    value_type item_{absl::in_place};
    bool ended_ = false;
  };

  Iterator begin() const { return Iterator(spec_); }
  std::default_sentinel_t end() const { return {}; }

 protected:
  Query Copy() const { return static_cast<const Query&>(*this); }
  Query Move() { return static_cast<Query&&>(*this); }

  typename Run::Spec spec_;

 private:
  friend Query;

  explicit Results(typename Run::Spec spec) : spec_(std::move(spec)) {}
};

}  // namespace ortet
