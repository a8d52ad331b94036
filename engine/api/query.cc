// The parts of building a query that would otherwise be compiled again in every program.
#include "ortet/query.h"

#include <algorithm>
#include <ranges>

namespace ortet {

TypedCondition<std::string_view> Like(std::string_view pattern) {
  return internal::Compare(Op::kLike, pattern);
}

TypedCondition<std::string_view> ILike(std::string_view pattern) {
  return internal::Compare(Op::kILike, pattern);
}

RowQuery<> Select(const ReadTable& table) { return RowQuery<>(table); }

namespace internal {

Condition ConditionOf(Op op, std::span<Datum> columns) {
  Condition condition{op, {}};
  condition.constants.emplace_back(std::from_range, columns | std::views::as_rvalue);
  return condition;
}

template <IdKind Id>
void Slice<Id>::KeepAmong(std::vector<Id> ids) {
  if (among) {
    std::vector<Id> earlier = *among;
    std::ranges::sort(earlier);
    std::erase_if(ids, [&](const Id& id) { return !std::ranges::binary_search(earlier, id); });
  }
  among = std::make_shared<const std::vector<Id>>(std::move(ids));
}

template struct Slice<uint64_t>;
template struct Slice<std::string>;

template <typename Source, IdKind Id>
KeySpec<Source, Id>::KeySpec(const Source& source) : source(source) {}
template <typename Source, IdKind Id>
KeySpec<Source, Id>::KeySpec(const KeySpec&) = default;
template <typename Source, IdKind Id>
KeySpec<Source, Id>::KeySpec(KeySpec&&) noexcept = default;
template <typename Source, IdKind Id>
KeySpec<Source, Id>::~KeySpec() = default;

template struct KeySpec<ReadTable, uint64_t>;
template struct KeySpec<ReadIndex, uint64_t>;
template struct KeySpec<ReadIndex, std::string>;

}  // namespace internal
}  // namespace ortet
