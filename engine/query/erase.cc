#include "engine/guard.h"
#include "engine/query/erase_check.h"
#include "engine/query/selection.h"
#include "engine/txn_state.h"
#include "ortet/query.h"

namespace ortet {
namespace {

using query::Must;

RowCursor KeysOf(const ReadTable& table, const KeyRange& range) { return table.Scan(range); }
KeyCursor KeysOf(const ReadIndex& index, const KeyRange& range) { return index.Keys(range); }

template <typename Target>
uint64_t EraseSelected(Target target, query::Selection& selection) {
  uint64_t erased = 0;
  for (const KeyRange& range : selection.ranges()) {
    if (selection.exact()) {
      erased += Must(target.EraseRange(range));
      continue;
    }
    auto keys = KeysOf(target, range);
    while (keys.Next()) {
      if (selection.Matches(keys.key())) erased += Must(target.Erase(keys.key()));
    }
    Must(keys.status());
  }
  return erased;
}

template <typename Target>
uint64_t EraseMatches(Target target, const std::vector<Condition>& conditions) {
  query::Selection selection(target, conditions);
  query::CheckSameColumns(target, conditions);
  // Must throws no Refusal, so any error from here on fails the transaction.
  return internal::TxnState::Of(selection.handle()).FailOnError([&](internal::Editor&) {
    return EraseSelected(target, selection);
  });
}

}  // namespace

absl::StatusOr<uint64_t> EraseWhere(WriteTable table, const std::vector<Condition>& conditions) {
  return internal::Guard([&] { return EraseMatches(table, conditions); });
}

absl::StatusOr<uint64_t> EraseWhere(WriteIndex index, const std::vector<Condition>& conditions) {
  return internal::Guard([&] { return EraseMatches(index, conditions); });
}

}  // namespace ortet
