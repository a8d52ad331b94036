#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/query/plan.h"

namespace ortet::query {

// Turns a plan into an IntegerStream or a ByteStream.
template <typename Stream>
class StreamOpener {
  using Id = typename Stream::Id;
  using Pointer = typename Stream::Pointer;

 public:
  explicit StreamOpener(const internal::Slice<Id>& slice) : slice_(slice) {}

  // The stream will be asked for about `visits` ids.
  Pointer Open(Plan& plan, uint64_t visits = UINT64_MAX) {
    if (plan.count == 0) return Stream::OfList({}, slice_.direction);
    if (plan.kind == Plan::Kind::kList) return Stream::OfList(*slice_.among, slice_.direction);
    if (plan.kind == Plan::Kind::kIndex) return OpenIndex(plan, visits);
    std::vector<Pointer> operands;
    operands.reserve(plan.operands.size());
    for (Plan& operand : plan.operands) {
      operands.push_back(Open(operand, std::min(visits, plan.count)));
    }
    return plan.kind == Plan::Kind::kUnion ? Stream::UnionOf(std::move(operands))
                                           : Stream::IntersectionOf(std::move(operands));
  }

 private:
  // A cursor takes about as much memory as a thousand ids do.
  static constexpr uint64_t kIdsWorthACursor = 1024;
  static constexpr uint64_t kFewKeys = 4;
  static constexpr uint64_t kFewCursors = 64;
  static constexpr uint64_t kIdsPerSeek = 32;

  // Ids are in order only within a key. Large keys are merged as they are read; the ids of small
  // ones are read at once, a run of keys at a time, and sorted.
  [[gnu::noinline]] Pointer OpenIndex(Plan& plan, uint64_t visits) {
    const Object& index = *plan.expression->index;
    Selection& selection = *plan.selection;
    std::vector<Pointer> streams;
    std::vector<Id> loose;
    for (const KeyRange& range : selection.ranges()) {
      std::optional<std::string> run;
      const auto end_run = [&](std::optional<std::string> end) {
        PairCursor pairs = index.Pairs({*std::exchange(run, std::nullopt), std::move(end)});
        while (pairs.Next()) loose.emplace_back(internal::IdOf<Id>(pairs));
        CheckCursor(pairs);
      };
      KeyCursor keys = index.Keys(range);
      while (keys.Next()) {
        const bool matches = selection.Matches(keys.key());
        const bool spares_cursors = plan.keys > kFewKeys || cursors_ >= kFewCursors;
        if (matches && spares_cursors && keys.count() < kIdsWorthACursor) {
          if (!run) run = keys.key();
          continue;
        }
        if (run) end_run(std::string(keys.key()));
        if (!matches) continue;
        const bool seeks = keys.count() / kIdsPerSeek > visits;
        ++cursors_;
        streams.push_back(Stream::OfKey(index, keys.key(), slice_.direction, seeks));
      }
      CheckCursor(keys);
      if (run) end_run(range.end);
    }
    if (!loose.empty() || streams.empty()) {
      streams.push_back(Stream::OfList(std::move(loose), slice_.direction));
    }
    return streams.size() == 1 ? std::move(streams[0]) : Stream::UnionOf(std::move(streams));
  }

  const internal::Slice<Id>& slice_;
  uint64_t cursors_ = 0;
};

}  // namespace ortet::query
